//! Runs the stages on a stack of their own, and gathers what they report.

use crate::session::Session;
use crate::stack::{self, StackRoom};

/// A build's log, and what it made unless it failed.
#[derive(Debug)]
pub struct Outcome<T> {
    pub product: Option<T>,
    pub log: String,
}

/// Runs `work` where deep recursion is safe whatever the caller's stack, and turns a panic into a failed build.
pub(super) fn guarded<T: Send>(work: impl Fn(&mut Session) -> Option<T> + Sync) -> Outcome<T> {
    let attempt = |levels: usize| {
        on_new_stack(stack::bytes_for(levels), || {
            let mut session = Session { stack: StackRoom::new(levels), ..Session::default() };
            let product = work(&mut session).filter(|_| !session.diagnostics.has_errors());
            (!session.stack.has_run_out()).then(|| Outcome { product, log: session.log() })
        })
    };
    let outcome = stack::LEVELS.into_iter().find_map(|levels| attempt(levels).transpose());
    let outcome = outcome.unwrap_or_else(|| Err("internal compiler error: no stack is large enough".into()));
    outcome.unwrap_or_else(|reason| Outcome { product: None, log: format!("error: {reason}\n") })
}

fn on_new_stack<T: Send>(bytes: usize, run: impl FnOnce() -> T + Send) -> Result<T, String> {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().name("ferrocl-build".into()).stack_size(bytes);
        let thread = builder.spawn_scoped(scope, run).map_err(|error| {
            format!("cannot start the compiler's thread with a stack of {} MiB: {error}", bytes >> 20)
        })?;
        thread.join().map_err(|panic| {
            let reason = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            format!("internal compiler error: {}", reason.unwrap_or("no reason given"))
        })
    })
}
