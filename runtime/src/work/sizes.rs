//! The sizes of a launch. Generated code trusts them, so they are checked on the only way to it.

use clc_backend::{KernelCode, MAX_GROUP_SIZE, Range, Resources};

/// As the application gives them, padded to three dimensions.
pub struct LaunchSizes {
    pub dimensions: u32,
    pub offset: [u64; 3],
    pub global: [u64; 3],
    pub group: Option<[u64; 3]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SizeError {
    /// There are no work-items, or too many to count.
    GlobalSize,
    /// The last id would not fit.
    Offset,
    GroupIsNot {
        required: [u64; 3],
    },
    GroupTooLong {
        group: [u64; 3],
    },
    GroupTooLarge {
        group: [u64; 3],
        most: usize,
    },
    GroupDoesNotDivide {
        group: [u64; 3],
    },
}

fn require(holds: bool, error: SizeError) -> Result<(), SizeError> {
    if holds { Ok(()) } else { Err(error) }
}

impl LaunchSizes {
    /// Leaves the group out.
    #[inline]
    pub fn check_range(&self) -> Result<(), SizeError> {
        let items = self.global.iter().try_fold(1u64, |items, &size| items.checked_mul(size));
        require(items.is_some_and(|items| items > 0), SizeError::GlobalSize)?;
        require((0..3).all(|axis| self.offset[axis].checked_add(self.global[axis]).is_some()), SizeError::Offset)
    }

    #[inline]
    pub(super) fn check(&self, code: &KernelCode, resources: &Resources) -> Result<Range, SizeError> {
        let &Self { dimensions, offset, global, group } = self;
        self.check_range()?;
        let required = code.kernel().required_group_size.map(|size| size.map(u64::from));
        if let Some(required) = required {
            require(group.is_none_or(|group| group == required), SizeError::GroupIsNot { required })?;
        }
        let group = group.or(required);
        if let Some(group) = group {
            let most = resources.max_group_size;
            require(group.iter().all(|&size| size <= MAX_GROUP_SIZE as u64), SizeError::GroupTooLong { group })?;
            require(group.iter().product::<u64>() <= most as u64, SizeError::GroupTooLarge { group, most })?;
            let allows_rest = code.kernel().allows_partial_groups && !group.contains(&0);
            let divides = allows_rest || (0..3).all(|axis| global[axis].is_multiple_of(group[axis]));
            require(divides, SizeError::GroupDoesNotDivide { group })?;
        }
        let local_size = group.unwrap_or_else(|| code.choose_group_size(global));
        Ok(Range { global_size: global, global_offset: offset, local_size, dimensions })
    }
}
