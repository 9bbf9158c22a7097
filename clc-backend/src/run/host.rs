//! What a running kernel can ask of the runtime.

use std::ops::Range;

use clc_ir::HostCall;

use super::fault::Fault;

/// What the runtime knows of some bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    Usable,
    /// They lay at this offset of shared memory that has been freed.
    Freed {
        offset: u64,
        history: String,
    },
    Unknown,
}

/// The runtime's side of `Op::HostCall`.
pub trait Host: Sync {
    /// `constants` is the kernel's own constant data, which holds every string literal.
    fn call(&self, call: &HostCall, cells: &[u64], constants: &[u8]) -> i32;

    /// Checked code has been kept from a bad access or barrier, so the launch should fail.
    fn fail(&self);

    /// Checked code has found something at a place that has had no report.
    fn found(&self, fault: &Fault);

    /// The address of a byte for each of a buffer argument's, or 0 if all of those count as set. Such a byte is 0, or has
    /// the bits of `UNSET_BYTE`.
    fn taints_of(&self, _argument: usize) -> u64 {
        0
    }

    /// `may_be_anywhere` says that the kernel can know of any of the host's memory.
    fn standing_of(&self, _address: u64, _bytes: u32, _may_be_anywhere: bool) -> Standing {
        Standing::Unknown
    }

    /// An address's offset in the shared memory that has it, and words on where that was allocated.
    fn allocation_at(&self, _address: u64) -> Option<(u64, String)> {
        None
    }

    /// Whether checked code should find out which bytes of each buffer it uses.
    fn wants_footprints(&self) -> bool {
        false
    }

    /// The offsets of a buffer argument that the launch has read, and those that it has written, in rising order.
    fn footprint(&self, _argument: usize, _runs: [Vec<Range<usize>>; 2]) {}

    /// A candidate has been measured against the kernel's best code so far. `describe` gives a line on the outcome.
    fn measured(&self, _describe: &dyn Fn() -> String) {}

    /// Runs `work`, which takes locks and may compile, in the standard floating-point state, and so that no `fork` can
    /// catch it half done.
    fn uninterrupted(&self, work: &mut dyn FnMut()) {
        work();
    }
}
