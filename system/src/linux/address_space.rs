//! Living under a limit on the address space, where what threads reserve and never touch counts too.

use super::pages::page_bytes;

/// What glibc's `malloc` maps, for a moment, to give a thread an arena of its own. It keeps half.
const ARENA_BYTES: u64 = 128 << 20;

/// `None` if there is no limit.
fn spare_bytes() -> Option<u64> {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: `limit` is writable.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    let limit = Some(limit.rlim_cur).filter(|&limit| limit != libc::RLIM_INFINITY)?;
    let pages =
        std::fs::read_to_string("/proc/self/statm").ok().and_then(|sizes| sizes.split(' ').next()?.parse().ok());
    Some(limit.saturating_sub(pages.unwrap_or(0u64) * page_bytes() as u64))
}

/// How many of the `wanted` threads to start: their stacks get a quarter of the spare space at most. If their arenas
/// would take more than another quarter, the process gets only as many as fit in that, and threads share them.
pub fn threads_that_fit(wanted: usize, stack_bytes: usize) -> usize {
    let Some(share) = spare_bytes().map(|spare| spare / 4) else { return wanted };
    let threads = wanted.min((share / stack_bytes.max(1) as u64) as usize).max(1);
    if threads as u64 * ARENA_BYTES > share {
        // SAFETY: `mallopt` has no precondition.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, (share / ARENA_BYTES).max(1) as libc::c_int) };
    }
    threads
}

/// Call it before a compiler starts its thread.
pub fn ready_for_compiler_thread() {
    threads_that_fit(1, 0);
}
