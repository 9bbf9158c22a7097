//! The smallest useful kernel, bound by memory.

use ferrocl_client::{Result, Session};

use super::{Findings, timed};

pub const COUNT: usize = 1 << 23;
const ROUNDS: usize = 20;
const SOURCE: &str = "kernel void add(global const float *a, global const float *b, global float *sum) {
    size_t i = get_global_id(0);
    sum[i] = a[i] + b[i];
}";

pub(super) fn run(session: &Session) -> Result<Findings> {
    let left: Vec<_> = (0..COUNT).map(|i| i as f32).collect();
    let right: Vec<_> = left.iter().map(|x| x.sqrt()).collect();
    let (a, b, sums) = (session.buffer(&left)?, session.buffer(&right)?, session.zeroed::<f32>(COUNT)?);
    session.finish()?;
    let (kernel, build_time) = timed(|| {
        let kernel = session.kernel(SOURCE, "add")?;
        session.run(&kernel, 1024, &[&a, &b, &sums]).map(|()| kernel)
    })?;
    let ((), elapsed) = timed(|| (0..ROUNDS).try_for_each(|_| session.run(&kernel, COUNT, &[&a, &b, &sums])))?;
    let sums = session.read(&sums)?;
    let equal = (0..COUNT).filter(|&i| sums[i] == left[i] + right[i]).count();
    Ok(Findings {
        build_time,
        speed: format!("{:.1} GB/s", (3 * a.bytes() * ROUNDS) as f64 / elapsed.as_secs_f64() / 1e9),
        check: format!("{equal} of {COUNT} sums equal the host's"),
        is_right: equal == COUNT,
    })
}
