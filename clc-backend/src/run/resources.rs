//! What a kernel needs, and the limits on that.

use clc_ir::Module;

use crate::analysis::Survey;
use crate::base::{CompileError, MAX_GROUP_SIZE, Settings};

/// For each work-item.
const MAX_PRIVATE_BYTES: usize = 16 << 20;
/// For each work-group: its variables and arguments together.
pub const LOCAL_MEMORY_BYTES: usize = 256 << 10;
/// For a whole group, whose private memory is alive at once if it has barriers.
const GROUP_PRIVATE_BYTES: usize = 64 << 20;

/// What the kernel's size queries report.
#[derive(Clone, Copy, Debug)]
pub struct Resources {
    /// Of `local` variables, without `local` arguments.
    pub local_bytes: usize,
    pub private_bytes: usize,
    pub max_group_size: usize,
    pub preferred_group_multiple: usize,
}

impl Resources {
    /// Of kernel number `index`, which may be past a limit.
    pub fn of(module: &Module, index: usize, settings: Settings) -> Self {
        Self::surveyed(&Survey::of(module, &module.kernels[index]), settings)
    }

    pub(super) fn surveyed(&Survey { local_bytes, private_bytes, interests, .. }: &Survey, settings: Settings) -> Self {
        let max_group_size = 1 << (GROUP_PRIVATE_BYTES / private_bytes.max(1)).clamp(1, MAX_GROUP_SIZE).ilog2();
        let register = interests.sub_group.map_or(settings.backend.target().register_bits as usize / 32, usize::from);
        Self { local_bytes, private_bytes, max_group_size, preferred_group_multiple: register.min(max_group_size) }
    }

    pub(super) fn check_limits(&self, kernel: &str) -> Result<(), CompileError> {
        let needs = [
            ("private", self.private_bytes, "work-item", MAX_PRIVATE_BYTES),
            ("local", self.local_bytes, "work-group", LOCAL_MEMORY_BYTES),
        ];
        match needs.into_iter().find(|&(_, bytes, _, limit)| bytes > limit) {
            Some((space, bytes, owner, limit)) => Err(CompileError(format!(
                "the {space} variables of kernel '{kernel}' are too large: {bytes} bytes for each {owner}, and the limit is {limit}"
            ))),
            None => Ok(()),
        }
    }
}
