//! What only Linux has: `fork`, limits on the address space, and masks of processors for each thread.

mod losses;
mod process;
mod system;

use super::*;

/// Lets the address space grow by only so much from now on. `None` lifts the limit.
fn limit_address_space(spare_mib: Option<u64>) {
    let status = || std::fs::read_to_string("/proc/self/status").unwrap();
    let size_now =
        || status().split("VmSize:").nth(1).unwrap().split_whitespace().next().unwrap().parse::<u64>().unwrap() << 10;
    let limit = |spare: u64| size_now() + (spare << 20);
    let mut limits = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the limits are a live value.
    unsafe {
        libc::getrlimit(libc::RLIMIT_AS, &mut limits);
        limits.rlim_cur = spare_mib.map_or(limits.rlim_max, limit);
        assert_eq!(libc::setrlimit(libc::RLIMIT_AS, &limits), 0);
    }
}
