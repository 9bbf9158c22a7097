//! Prints the hysteresis loop of magnetic particles, with the `opencl3` crate.
//!
//!     ferrocl run -- cargo run --bin particles

use std::error::Error;
use std::ptr::null_mut;

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_DEFAULT, Device, get_all_devices};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

const PARTICLES: usize = 16384;
const STEPS: i32 = 50;
const MOMENT_SCALE: f64 = 65536.0;

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::new(*get_all_devices(CL_DEVICE_TYPE_DEFAULT)?.first().ok_or("no OpenCL device")?);
    let context = Context::from_device(&device)?;
    let queue = CommandQueue::create_default_with_properties(&context, 0, 0)?;
    let program = Program::create_and_build_from_source(&context, include_str!("../../../particles.cl"), "")?;
    let (prepare, relax) = (Kernel::create(&program, "prepare")?, Kernel::create(&program, "relax")?);

    // SAFETY: there is no host pointer.
    let particles = unsafe { Buffer::<[u32; 3]>::create(&context, CL_MEM_READ_WRITE, PARTICLES, null_mut()) }?;
    // SAFETY: as above.
    let moments = unsafe { Buffer::<i32>::create(&context, CL_MEM_READ_WRITE, PARTICLES, null_mut()) }?;
    let mut host_moments = vec![0; PARTICLES];

    // SAFETY: the arguments match the kernel's, and the buffer has an element for each work-item.
    unsafe {
        let mut launch = ExecuteKernel::new(&prepare);
        launch.set_arg(&particles).set_arg(&0_u32).set_global_work_size(PARTICLES).enqueue_nd_range(&queue)?;
    }
    for field in (-20..=20_i8).map(|step| f32::from(step.abs() - 10) / 10.0) {
        // SAFETY: as above, and the read blocks.
        unsafe {
            let mut launch = ExecuteKernel::new(&relax);
            launch.set_arg(&particles).set_arg(&moments).set_arg(&field).set_arg(&STEPS);
            launch.set_global_work_size(PARTICLES).enqueue_nd_range(&queue)?;
            queue.enqueue_read_buffer(&moments, CL_BLOCKING, 0, &mut host_moments, &[])?;
        }
        let total: i64 = host_moments.iter().copied().map(i64::from).sum();
        println!("{field:+.1} {:+.9}", total as f64 / MOMENT_SCALE / PARTICLES as f64);
    }
    Ok(())
}
