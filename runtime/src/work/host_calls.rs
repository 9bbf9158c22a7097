//! What a running kernel asks of the runtime.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use clc_backend::{Fault, Host, Standing};
use clc_ir::HostCall;
use system::fork_gate;

use super::Failure;
use super::checked_buffers::CheckedBuffers;
use super::launch_findings::LaunchFindings;
use crate::printf::Printer;
use crate::{settings, shared, warn};

/// One launch's side of its host calls. Every launch makes one, so that must cost nothing.
#[derive(Default)]
pub(super) struct HostCalls {
    printer: Printer,
    has_printed: AtomicBool,
    has_failed: AtomicBool,
    findings: LaunchFindings,
    /// Present if unset values or the host's mistakes are checked.
    pub(super) buffers: Option<Box<CheckedBuffers>>,
    /// Present if the kernel may follow pointers to shared memory.
    pub(super) sharing: Option<std::sync::Arc<shared::Epoch>>,
}

impl HostCalls {
    /// Called once, when every work-item is done and before the launch's event completes.
    pub(super) fn finish(&self) -> Result<(), Failure> {
        if self.has_printed.load(Relaxed) {
            self.printer.flush();
        }
        let first_fault = self.findings.report();
        if self.has_failed.load(Relaxed) {
            let repeated = || "a kernel has repeated a fault that was reported".to_owned();
            return Err(Failure::Fault(first_fault.unwrap_or_else(repeated)));
        }
        Ok(())
    }
}

impl Host for HostCalls {
    fn call(&self, call: &HostCall, cells: &[u64], constants: &[u8]) -> i32 {
        match call {
            HostCall::Printf { arguments } => {
                self.has_printed.store(true, Relaxed);
                // The kernel may be flushing denormals, which must not change how one prints.
                system::with_standard_floats(|| self.printer.print(arguments, cells, constants))
            }
            HostCall::Fault | HostCall::Note(_) => -1,
        }
    }

    fn uninterrupted(&self, work: &mut dyn FnMut()) {
        let _no_fork = fork_gate::hold();
        system::with_standard_floats(work);
    }

    fn measured(&self, describe: &dyn Fn() -> String) {
        if settings().reports_measuring {
            warn(describe());
        }
    }

    fn taints_of(&self, argument: usize) -> u64 {
        self.buffers.as_ref().map_or(0, |buffers| buffers.taints_of(argument))
    }

    fn standing_of(&self, address: u64, bytes: u32, may_be_anywhere: bool) -> Standing {
        shared::standing_of(address as usize, bytes as usize, may_be_anywhere || self.sharing.is_some())
    }

    fn allocation_at(&self, address: u64) -> Option<(u64, String)> {
        shared::origin_of(address as usize)
    }

    fn wants_footprints(&self) -> bool {
        self.buffers.as_ref().is_some_and(|buffers| buffers.wants_footprints)
    }

    fn footprint(&self, argument: usize, runs: [Vec<Range<usize>>; 2]) {
        self.buffers.iter().for_each(|buffers| buffers.note_footprint(argument, &runs));
    }

    fn fail(&self) {
        self.has_failed.store(true, Relaxed);
    }

    fn found(&self, fault: &Fault) {
        self.findings.add(fault);
    }
}
