//! One measurement on one driver, in a process of its own. It prints a line `NAME VALUE` for each figure.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Instant;

use ferrocl_conformance::prelude::*;

use super::workload::{Element, Parameter, Values, Workload};
use crate::Outcome;

type Measured<T = ()> = std::result::Result<T, Box<dyn Error>>;

#[derive(clap::Subcommand)]
pub enum Subject {
    /// Build and run time of a kernel, whose outputs go to DUMP
    Kernel { source: PathBuf, dump: PathBuf },
    /// The runtime's fixed costs
    Overhead,
}

pub fn run(subject: &Subject) -> Outcome {
    match subject {
        Subject::Kernel { source, dump } => kernel(source, dump)?,
        Subject::Overhead => overhead()?,
    }
    Ok(true)
}

fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

/// Takes the name of an extension, or of a feature of the language.
fn device_has(name: &str) -> bool {
    let extensions: String = platform().device_info(CL_DEVICE_EXTENSIONS).unwrap_or_default();
    // Each is a version in four bytes, and then a name. A 1.2 device has no such list.
    let features: Vec<[u8; size_of::<cl_name_version>()]> =
        platform().device_info(CL_DEVICE_OPENCL_C_FEATURES).unwrap_or_default();
    extensions.split(' ').any(|own| own == name)
        || features.iter().any(|feature| feature[4..].split(|&byte| byte == 0).next() == Some(name.as_bytes()))
}

/// Prints nothing if the device lacks something that the kernel needs.
fn kernel(path: &Path, dump: &Path) -> Measured {
    let source = std::fs::read_to_string(path)?;
    let workload = Workload::parse(&source)?;
    if !workload.needs.iter().all(|name| device_has(name)) {
        return Ok(());
    }
    let session = session();
    let start = Instant::now();
    let kernel = session.build(&source, &workload.options)?.kernel("run")?;
    let build_ms = milliseconds_since(start);
    let operands = Operands::set(&session, &kernel, &workload)?;

    let launch = || -> Result<f64> {
        let start = Instant::now();
        session.launch(&kernel, workload.grid())?;
        session.finish().map(|()| milliseconds_since(start))
    };
    let mut results = Vec::new();
    let mut launch_and_keep = || -> Result<f64> {
        operands.outputs.iter().try_for_each(|output| session.clear(output))?;
        session.finish()?;
        let elapsed = launch()?;
        for output in &operands.outputs {
            results.extend(session.read(output)?);
        }
        Ok(elapsed)
    };

    let first_ms = launch_and_keep()?;
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < 3 || (times.len() < 101 && milliseconds_since(start) < 250.0) {
        times.push(launch()?);
    }
    launch_and_keep()?;
    std::fs::write(dump, results)?;
    times.sort_by(f64::total_cmp);
    let run_ms = times[times.len() / 2];
    // Code generation that waits for the first launch is part of the build.
    println!("build_ms {}\nrun_ms {run_ms}", build_ms + (first_ms - run_ms).max(0.0));
    Ok(())
}

#[derive(Default)]
struct Operands {
    inputs: Vec<Box<dyn Argument>>,
    outputs: Vec<Buffer<u8>>,
}

impl Operands {
    fn set(session: &Session, kernel: &Kernel, workload: &Workload) -> Result<Self> {
        let (mut operands, mut random) = (Self::default(), Random::new(1));
        for (index, parameter) in (0..).zip(&workload.parameters) {
            let input: Box<dyn Argument> = match *parameter {
                Parameter::Input(ref values) => Box::new(session.buffer(&values.generate(&mut random))?),
                Parameter::Value(element, value) => match element.size() {
                    1 => Box::new(element.encode(value) as u8),
                    2 => Box::new(element.encode(value) as u16),
                    4 => Box::new(element.encode(value) as u32),
                    _ => Box::new(element.encode(value)),
                },
                Parameter::LocalBytes(bytes) => Box::new(Local(bytes)),
                Parameter::Image { width, height } => Box::new(random_image(session, width, height, &mut random)?),
                Parameter::Output(element, count) => {
                    let output = session.zeroed(count * element.size())?;
                    kernel.set_argument(index, &output)?;
                    operands.outputs.push(output);
                    continue;
                }
            };
            kernel.set_argument(index, &*input)?;
            operands.inputs.push(input);
        }
        Ok(operands)
    }
}

fn random_image(session: &Session, width: usize, height: usize, random: &mut Random) -> Result<Handle> {
    let bytes = Values { element: Element::Uchar, count: width * height * 4, low: 0.0, high: 256.0, ascend: false };
    let mut pixels = bytes.generate(random);
    let format = cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_UNORM_INT8 };
    let (flags, host, mut status) = (CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, pixels.as_mut_ptr().cast(), 0);
    let image = cl!(clCreateImage2D(session.context(), flags, &format, width, height, 0, host, &mut status));
    check(status, "clCreateImage2D").map(|()| owned!(image, clReleaseMemObject))
}

/// Repeats `body` in batches of 1000 for 0.3 s, prints the microseconds for each, and returns how often it ran.
fn per_call(session: &Session, name: &str, mut body: impl FnMut(u32) -> Result<()>) -> Result<u32> {
    let (start, mut calls) = (Instant::now(), 0);
    while milliseconds_since(start) < 300.0 {
        (0..1000).try_for_each(&mut body)?;
        session.finish()?;
        calls += 1000;
    }
    println!("{name} {}", milliseconds_since(start) * 1e3 / f64::from(calls));
    Ok(calls)
}

fn overhead() -> Measured {
    let data = [0_f32; 256];
    let start = Instant::now();
    let session = session();
    let kernel = session.kernel("kernel void run(global float *x) { x[get_global_id(0)] += 1.0f; }", "run")?;
    let buffer = session.buffer(&data)?;
    kernel.set_argument(0, &buffer)?;
    let launch = || session.launch(&kernel, data.len());
    let expect_launches = |count: u32| -> Measured {
        let expected = count.min(1 << f32::MANTISSA_DIGITS) as f32;
        if session.read(&buffer)? == [expected; 256] { Ok(()) } else { Err("some launches were lost".into()) }
    };
    launch()?;
    expect_launches(1)?;
    println!(
        "first_result_ms {}\npeak_resident_mib {}",
        milliseconds_since(start),
        memory_mib(|memory| memory.peak_resident)?
    );

    let streamed = per_call(&session, "launch_stream_us", |_| launch())?;
    let awaited = per_call(&session, "launch_and_finish_us", |_| launch().and_then(|()| session.finish()))?;
    expect_launches(1 + streamed + awaited)?;

    let (queue, memory) = (session.queue(), buffer.raw());
    per_call(&session, "write_and_wait_us", |_| {
        let mut event = null_mut();
        ok!(clEnqueueWriteBuffer(queue, memory, CL_FALSE, 0, 80, data.as_ptr().cast(), 0, null(), &mut event));
        ok!(clWaitForEvents(1, &event));
        check(cl!(clReleaseEvent(event)), "clReleaseEvent")
    })?;
    per_call(&session, "map_launch_us", |_| {
        let view =
            cl!(clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_WRITE, 0, 80, 0, null(), null_mut(), null_mut()));
        ok!(clEnqueueUnmapMemObject(queue, memory, view, 0, null(), null_mut()));
        launch()
    })?;
    per_call(&session, "buffer_create_release_us", |_| session.buffer(&data).map(drop))?;
    Ok(simulation_steps(&session)?)
}

/// A loop whose length is an argument, set anew for each launch.
fn simulation_steps(session: &Session) -> Result<()> {
    let source = "kernel void run(global uint *x, uint steps) {
        uint s = x[get_global_id(0)];
        while (steps--) s = (s ^ (s >> 13)) * 2654435761u + 1u;
        x[get_global_id(0)] = s;
    }";
    let (kernel, states) = (session.kernel(source, "run")?, session.zeroed::<u32>(4096)?);
    kernel.set_argument(0, &states)?;
    for (name, items, steps) in [("small_step_us", 64, 8), ("medium_step_us", 4096, 100)] {
        let step = |round: u32| {
            kernel.set_argument(1, &(steps + round % 8))?;
            session.launch(&kernel, items)?;
            session.finish()
        };
        step(0)?;
        per_call(session, name, step)?;
    }
    Ok(())
}
