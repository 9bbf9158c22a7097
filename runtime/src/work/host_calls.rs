//! What a running kernel asks of the runtime.

use clc_backend::Host;
use clc_ir::HostCall;

use super::Failure;
use crate::printf::Printer;

/// One launch's side of its host calls. Every launch makes one, so that must cost nothing.
#[derive(Default)]
pub(super) struct HostCalls {
    printer: Printer,
}

impl HostCalls {
    /// Called once, when every work-item is done and before the launch's event completes.
    pub(super) fn finish(&self) -> Result<(), Failure> {
        self.printer.flush();
        Ok(())
    }
}

impl Host for HostCalls {
    fn call(&self, call: &HostCall, cells: &[u64], constants: &[u8]) -> i32 {
        match call {
            HostCall::Printf { arguments } => self.printer.print(arguments, cells, constants),
        }
    }
}
