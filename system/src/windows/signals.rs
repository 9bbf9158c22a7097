//! Ctrl-Break asks for a report. Ctrl-C needs no handler, as it ends a process by the usual way out.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, SetConsoleCtrlHandler};

use crate::Request;

static IS_WANTED: Mutex<bool> = Mutex::new(false);
static NEWS: Condvar = Condvar::new();

/// It runs on a thread of its own, and says whether it has dealt with the event.
extern "system" fn handle(event: u32) -> i32 {
    if event == CTRL_BREAK_EVENT {
        *IS_WANTED.lock().unwrap_or_else(PoisonError::into_inner) = true;
        NEWS.notify_one();
    }
    (event == CTRL_BREAK_EVENT).into()
}

pub fn catch_signals() {
    // SAFETY: the handler's library is never unloaded.
    unsafe { SetConsoleCtrlHandler(Some(handle), 1) };
}

pub fn serve_request(limit: Duration, mut serve: impl FnMut(Option<Request>)) {
    let wanted = IS_WANTED.lock().unwrap_or_else(PoisonError::into_inner);
    let waited = NEWS.wait_timeout_while(wanted, limit, |is_wanted| !*is_wanted);
    let is_wanted = std::mem::take(&mut *waited.unwrap_or_else(PoisonError::into_inner).0);
    serve(is_wanted.then_some(Request::Show));
}

/// None is ever put off.
pub fn deliver_deferred_signal() {}
