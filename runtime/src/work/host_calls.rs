//! What a running kernel asks of the runtime.

use clc_backend::Host;
use clc_ir::HostCall;

use super::Failure;

/// One launch's side of its host calls. Every launch makes one, so that must cost nothing.
#[derive(Default)]
pub(super) struct HostCalls {}

impl HostCalls {
    /// Called once, when every work-item is done and before the launch's event completes.
    pub(super) fn finish(&self) -> Result<(), Failure> {
        Ok(())
    }
}

impl Host for HostCalls {
    fn call(&self, call: &HostCall, _cells: &[u64], _constants: &[u8]) -> i32 {
        match call {
            HostCall::Printf { .. } => -1,
        }
    }
}
