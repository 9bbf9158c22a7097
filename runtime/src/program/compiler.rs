//! The conditions under which the compilers run.

use system::fork_gate;

/// Every use of the compilers for a program goes through here. They know nothing of `fork`, and fold constants in the
/// floating-point state of the thread that starts theirs. `work` must not call the application.
pub(super) fn in_compiler<T>(work: impl FnOnce() -> T) -> T {
    let _no_fork = fork_gate::hold_in_turn();
    system::ready_for_compiler_thread();
    system::with_standard_floats(work)
}
