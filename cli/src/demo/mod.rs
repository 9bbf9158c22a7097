//! `ferrocl demo`: two workloads through the OpenCL API, each checked against the host.

mod particles;
mod vector_add;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use ferrocl_client::{Session, memory_mib};
use opencl_sys::{CL_DEVICE_MAX_COMPUTE_UNITS, CL_DEVICE_NAME};

use crate::style::{bad, field, good, heading};
use crate::{Result, driver};

/// What a workload found.
struct Findings {
    /// From source to the end of a first, tiny launch of each kernel.
    build_time: Duration,
    speed: String,
    check: String,
    is_right: bool,
}

pub fn run() -> Result<ExitCode> {
    let platform = driver::linked()?;
    heading(&format!("ferrocl {}", env!("CARGO_PKG_VERSION")));
    field("device", platform.device_info::<String>(CL_DEVICE_NAME)?);
    field("threads", platform.device_info::<u32>(CL_DEVICE_MAX_COMPUTE_UNITS)?);
    let memory_before = memory_mib(|memory| memory.resident)?;

    let session = Session::new(platform)?;
    heading(&format!("\nVector add, {} floats", vector_add::COUNT));
    let mut is_right = show(&vector_add::run(&session)?);
    heading(&format!("\nMonte Carlo simulation, {} magnetic particles", particles::COUNT));
    is_right &= show(&particles::run(&session)?);
    drop(session);

    heading("\nAfter releasing everything");
    let (memory_after, peak) = (memory_mib(|memory| memory.resident)?, memory_mib(|memory| memory.peak_resident)?);
    field("memory", format!("{memory_before:.1} MiB before, {peak:.1} MiB at most, {memory_after:.1} MiB after"));
    let live = driver::live_objects(platform)?;
    field("live objects", if live == 0 { good(live) } else { bad(live) });
    Ok(if is_right && live == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn show(findings: &Findings) -> bool {
    field("build time", format!("{:.1} ms", findings.build_time.as_secs_f64() * 1e3));
    field("speed", &findings.speed);
    field("result", format!("{}: {}", if findings.is_right { good("correct") } else { bad("WRONG") }, findings.check));
    findings.is_right
}

fn timed<T>(work: impl FnOnce() -> ferrocl_client::Result<T>) -> ferrocl_client::Result<(T, Duration)> {
    let start = Instant::now();
    work().map(|product| (product, start.elapsed()))
}
