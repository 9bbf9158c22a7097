//! Adds two vectors, with the `ocl` crate.
//!
//!     ferrocl run -- cargo run --bin vector_add

use ocl::ProQue;

const COUNT: i32 = 100_000;
const SOURCE: &str = "kernel void add(global const int *a, global const int *b, global int *sum) {
    size_t i = get_global_id(0);
    sum[i] = a[i] + b[i];
}";

fn main() -> ocl::Result<()> {
    let session = ProQue::builder().src(SOURCE).dims(COUNT).build()?;
    let a = session.buffer_builder().copy_host_slice(&Vec::from_iter(0..COUNT)).build()?;
    let b = session.buffer_builder().fill_val(7).build()?;
    let result = session.create_buffer::<i32>()?;
    let add = session.kernel_builder("add").arg(&a).arg(&b).arg(&result).build()?;
    // SAFETY: each buffer has an element for each work-item.
    unsafe { add.enq() }?;

    let mut sums = vec![0; result.len()];
    result.read(&mut sums).enq()?;
    assert!(sums.into_iter().eq(7..COUNT + 7), "the sums are wrong");
    println!("The sums are correct");
    Ok(())
}
