//! The application's access to a program's variables.

use std::sync::Arc;

use clc_backend::ProgramVariables;
use clc_ir::HostAccess;

use super::Program;
use crate::work::{Failure, Pieces, Plan, Region, RegionLayout, Subject, Transfer, Work};
use crate::{Device, KernelError};

pub struct Variable {
    pub access: HostAccess,
    pub bytes: usize,
    address: usize,
    memory: Arc<ProgramVariables>,
}

impl Program {
    /// An error only if there is no executable for the device.
    pub fn variable(&self, device: &Arc<Device>, name: &str) -> Result<Option<Variable>, KernelError> {
        let build = self.lineage(device).next().map(|index| self.build_for(index)).unwrap_or_default();
        let (kernels, binary) = build.kernels.zip(build.binary).ok_or(KernelError::NotBuilt)?;
        let module = binary.module().map(Arc::as_ref).or(binary.deferred().map(|deferred| deferred.variables()));
        let named = module.into_iter().flat_map(|module| &module.globals).filter_map(|(id, global)| {
            let (access, memory) = (global.host_access.clone()?, kernels.variables.clone().ok()??);
            let rank = [&access.own_name, &access.exported_name].iter().position(|own| own.as_deref() == Some(name))?;
            Some((rank, Variable { access, bytes: global.bytes as usize, address: memory.address_of(id)?, memory }))
        });
        Ok(named.min_by_key(|&(rank, _)| rank).map(|(_, variable)| variable))
    }
}

impl Variable {
    /// `None` unless the other region is one row, and the variable has as many bytes from that offset.
    pub fn transfer(self, offset: usize, other: Region, is_read: bool) -> Option<impl Work> {
        let [bytes, 1, 1] = other.size else { return None };
        offset.checked_add(bytes).filter(|&end| end <= self.bytes)?;
        // SAFETY: the bytes lie in the variable, whose memory the work holds.
        let own = unsafe { Region::of_application(self.address, RegionLayout::at(offset), other.size) }?;
        let transfer = if is_read { Transfer::new(own, other) } else { Transfer::new(other, own) };
        Some(VariableTransfer { transfer, _memory: self.memory })
    }
}

struct VariableTransfer {
    transfer: Transfer,
    _memory: Arc<ProgramVariables>,
}

impl Work for VariableTransfer {
    fn plan(&self) -> Option<Plan> {
        self.transfer.plan()
    }

    fn subject(&self) -> Subject<'_> {
        self.transfer.subject()
    }

    fn run(&self, pieces: Pieces) -> Result<(), Failure> {
        self.transfer.run(pieces)
    }
}
