//! Signals that ask for a report. A handler cannot make one, so it asks a thread, waits, and then does what the signal
//! would have done.
//!
//! The interrupted thread may hold a lock that the report needs. So the handler waits only briefly, and otherwise
//! returns; the signal is sent again once the report is made.

use std::ffi::{c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicU32, AtomicU64};
use std::time::Duration;

use libc::{SA_RESETHAND, SA_RESTART, SA_SIGINFO, SIG_DFL, SIG_IGN, SIGHUP, SIGINT, SIGTERM, SIGUSR2, sigaction};

use crate::fork_gate::Lazy;
use crate::{Request, now};

const SIGNALS: [c_int; 4] = [SIGINT, SIGTERM, SIGHUP, SIGUSR2];
const PATIENCE_NANOSECONDS: u64 = 2_000_000_000;
/// When a signal has been put off for this long, the next one is not.
const DEFERRAL_NANOSECONDS: u64 = 10_000_000_000;

/// What the application had set. It is made before any handler is installed.
static PREVIOUS: Lazy<[sigaction; 4]> = Lazy::new(|| SIGNALS.map(action_of));
/// The process that has a thread to serve requests. A child of `fork` has the handlers, but no such thread.
static SERVER: AtomicI32 = AtomicI32::new(0);
/// A bit for each of `SIGNALS` that has asked.
static WANTED: AtomicU32 = AtomicU32::new(0);
/// How many requests have been made, and how many of those served. Only their difference counts, so they may wrap.
static ASKED: AtomicU32 = AtomicU32::new(0);
static SERVED: AtomicU32 = AtomicU32::new(0);
/// The signal that is put off, or 0, and since when.
static DEFERRED: AtomicI32 = AtomicI32::new(0);
static DEFERRED_SINCE: AtomicU64 = AtomicU64::new(0);
/// The signal that has been sent again, and needs no other report.
static RESENT: AtomicI32 = AtomicI32::new(0);

fn action_of(signal: c_int) -> sigaction {
    // SAFETY: zeros are a valid action, and the call only writes to it.
    unsafe {
        let mut action = std::mem::zeroed();
        sigaction(signal, null(), &mut action);
        action
    }
}

fn own_handler() -> usize {
    handle as *const () as usize
}

/// Call it once a thread serves requests. Signals that are ignored stay so, and `SIGUSR2` is taken only if it is unused.
pub fn catch_signals() {
    let previous = *PREVIOUS;
    DEFERRED.store(0, SeqCst);
    WANTED.store(0, SeqCst);
    if SERVER.swap(std::process::id() as i32, SeqCst) != 0 {
        return;
    }
    for (signal, mut action) in SIGNALS.into_iter().zip(previous) {
        let is_default = action.sa_sigaction == SIG_DFL;
        if is_default || (action.sa_sigaction != SIG_IGN && signal != SIGUSR2) {
            action.sa_flags = action.sa_flags & !SA_RESETHAND | SA_SIGINFO | if is_default { SA_RESTART } else { 0 };
            action.sa_sigaction = own_handler();
            // SAFETY: the handler has the signature that `SA_SIGINFO` asks for, and its library is never unloaded.
            unsafe { sigaction(signal, &action, null_mut()) };
        }
    }
}

/// Not so if the application has since installed a handler that calls ours.
fn ends_process(index: usize) -> bool {
    PREVIOUS[index].sa_sigaction == SIG_DFL && action_of(SIGNALS[index]).sa_sigaction == own_handler()
}

/// Everything that it calls is async-signal-safe.
extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    let Some(index) = SIGNALS.iter().position(|&own| own == signal) else { return };
    // SAFETY: the place of `errno` is valid for as long as the thread.
    let errno = unsafe { *libc::__errno_location() };
    let passes = SERVER.load(SeqCst) != std::process::id() as i32 || is_reported(index);
    // SAFETY: as above.
    unsafe { *libc::__errno_location() = errno };
    if !passes {
        return;
    }
    let (previous, ends_process) = (PREVIOUS[index], ends_process(index));
    // SAFETY: the default action is always valid, and the application's handler is called as its flags say.
    unsafe {
        if ends_process || previous.sa_flags & SA_RESETHAND != 0 {
            libc::signal(signal, SIG_DFL);
        }
        match previous.sa_sigaction {
            SIG_DFL if ends_process => _ = libc::raise(signal),
            SIG_DFL => {}
            handler if previous.sa_flags & SA_SIGINFO != 0 => {
                type WithInfo = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
                std::mem::transmute::<usize, WithInfo>(handler)(signal, info, context);
            }
            handler => std::mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
        }
    }
}

/// Asks for a report. True if the signal may take its course now.
fn is_reported(index: usize) -> bool {
    let (signal, start) = (SIGNALS[index], now());
    let is_overdue = DEFERRED.load(SeqCst) != 0 && start > DEFERRED_SINCE.load(SeqCst) + DEFERRAL_NANOSECONDS;
    if RESENT.compare_exchange(signal, 0, SeqCst, SeqCst).is_ok() || (is_overdue && signal != SIGUSR2) {
        return true;
    }
    WANTED.fetch_or(1 << index, SeqCst);
    let ticket = wake_server();
    if signal == SIGUSR2 {
        return false;
    }
    while (SERVED.load(SeqCst).wrapping_sub(ticket) as i32) < 0 {
        if now() > start + PATIENCE_NANOSECONDS {
            if DEFERRED.load(SeqCst) == 0 {
                DEFERRED_SINCE.store(start, SeqCst);
            }
            DEFERRED.store(signal, SeqCst);
            // It may have finished just now.
            wake_server();
            return false;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    true
}

fn wake_server() -> u32 {
    let ticket = ASKED.fetch_add(1, SeqCst).wrapping_add(1);
    // SAFETY: the word is a static.
    unsafe { libc::syscall(libc::SYS_futex, ASKED.as_ptr(), libc::FUTEX_WAKE | libc::FUTEX_PRIVATE_FLAG, 1) };
    ticket
}

/// Waits for requests and serves them, or serves `None` if the time runs out.
pub fn serve_request(limit: Duration, mut serve: impl FnMut(Option<Request>)) {
    let limit = libc::timespec { tv_sec: limit.as_secs() as i64, tv_nsec: limit.subsec_nanos().into() };
    let (served, wait) = (SERVED.load(SeqCst), libc::FUTEX_WAIT | libc::FUTEX_PRIVATE_FLAG);
    // SAFETY: the word is a static, and the limit outlives the call.
    unsafe { libc::syscall(libc::SYS_futex, ASKED.as_ptr(), wait, served, &limit) };
    // In this order, every request up to `asked` has its bit here or has been served.
    let (asked, wanted) = (ASKED.load(SeqCst), WANTED.swap(0, SeqCst));
    if asked == served && wanted == 0 {
        serve(None);
    }
    for (index, signal) in SIGNALS.into_iter().enumerate().filter(|(index, _)| wanted >> index & 1 != 0) {
        serve(Some(match signal {
            SIGUSR2 => Request::Show,
            _ if ends_process(index) => Request::Ends(signal),
            _ => Request::MayEnd(signal),
        }));
    }
    SERVED.store(asked, SeqCst);
    if WANTED.load(SeqCst) == 0 {
        deliver_deferred_signal();
    }
}

pub fn deliver_deferred_signal() {
    let (signal, process) = (DEFERRED.swap(0, SeqCst), std::process::id() as i32);
    if signal != 0 && SERVER.load(SeqCst) == process {
        RESENT.store(signal, SeqCst);
        // SAFETY: the signal goes to this process, which was sent it before.
        unsafe { libc::kill(process, signal) };
    }
}
