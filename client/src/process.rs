//! What the system says of this process.

use std::io;

/// A figure of /proc/self/status: "VmRSS" for the resident memory now, "VmHWM" for its peak.
pub fn resident_mib(name: &str) -> io::Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let figure = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')?.strip_suffix("kB"));
    let kib = figure.and_then(|figure| figure.trim().parse::<f64>().ok());
    kib.map(|kib| kib / 1024.0).ok_or_else(|| io::Error::other(format!("no {name} in /proc/self/status")))
}
