//! What a running kernel can ask of the runtime.

use clc_ir::HostCall;

use super::fault::Fault;

/// The runtime's side of `Op::HostCall`.
pub trait Host: Sync {
    /// `constants` is the kernel's own constant data, which holds every string literal.
    fn call(&self, call: &HostCall, cells: &[u64], constants: &[u8]) -> i32;

    /// Checked code has found a fault, and the launch should fail. It is described only the first time at each site.
    fn fault(&self, first_at_site: Option<&Fault>);

    /// A candidate has been measured against the kernel's best code so far. `describe` gives a line on the outcome.
    fn measured(&self, _describe: &dyn Fn() -> String) {}

    /// Runs `work`, which takes locks and may compile, in the standard floating-point state, and so that no `fork` can
    /// catch it half done.
    fn uninterrupted(&self, work: &mut dyn FnMut()) {
        work();
    }
}
