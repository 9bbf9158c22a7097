//! What a running kernel can ask of the runtime.

use clc_ir::HostCall;

use super::fault::Fault;

/// The runtime's side of `Op::HostCall`.
pub trait Host: Sync {
    /// `constants` is the kernel's own constant data, which holds every string literal.
    fn call(&self, call: &HostCall, cells: &[u64], constants: &[u8]) -> i32;

    /// Checked code has found a fault, and the launch should fail. It is described only the first time at each site.
    fn fault(&self, first_at_site: Option<&Fault>);

    /// Runs `work`, which takes a lock, so that no `fork` can catch it half done.
    fn uninterrupted(&self, work: &mut dyn FnMut()) {
        work();
    }
}
