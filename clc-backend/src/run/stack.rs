//! The compiler's thread.

use crate::base::CompileError;

/// Only what is touched of this is ever committed.
const COMPILER_STACK_BYTES: usize = 16 << 20;

/// Runs the compiler on a thread of its own, where a deep recursion or a panic harms nobody.
pub(super) fn on_own_stack<T: Send>(work: impl FnOnce() -> Result<T, CompileError> + Send) -> Result<T, CompileError> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(COMPILER_STACK_BYTES).spawn_scoped(scope, work);
        thread
            .map_err(|error| CompileError(format!("the compiler's thread could not start: {error}")))?
            .join()
            .unwrap_or_else(|panic| {
                let message =
                    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                Err(CompileError(format!("internal error in the code generator: {}", message.unwrap_or("no message"))))
            })
    })
}
