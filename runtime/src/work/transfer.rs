//! Copies and fills.

use std::ptr;

use smallvec::SmallVec;

use super::{Failure, Pieces, Plan, Region, Subject, Work};
use crate::mistakes::{Role, Use};

pub struct Transfer {
    pub(crate) from: Region,
    pub(crate) to: Region,
}

impl Transfer {
    /// The regions must be equal.
    pub fn new(mut from: Region, mut to: Region) -> Self {
        assert_eq!(from.size, to.size);
        if from.is_dense() && to.is_dense() {
            from.make_one_row();
            to.make_one_row();
        }
        Self { from, to }
    }
}

impl Work for Transfer {
    fn plan(&self) -> Option<Plan> {
        Some(self.to.plan())
    }

    fn subject(&self) -> Subject<'_> {
        Subject::Bytes(self.to.size.iter().product())
    }

    fn uses(&self) -> Vec<Use> {
        self.from.used_as(Role::Read).into_iter().chain(self.to.used_as(Role::Write)).collect()
    }

    fn as_transfer(&mut self) -> Option<&mut Transfer> {
        Some(self)
    }

    fn run(&self, pieces: Pieces) -> Result<(), Failure> {
        self.to.for_each_run(pieces, |row, bytes| {
            let (from, to) = (self.from.row(row) + bytes.start, self.to.row(row) + bytes.start);
            if let Some(target) = self.to.owner() {
                target.copy_taints(to, self.from.owner().and_then(|source| source.taints_at(from)), bytes.len());
            }
            // Reading a buffer into the host memory that it uses has nothing to do.
            if from != to {
                // SAFETY: both rows lie in regions, which are valid, and `copy` lets them overlap.
                unsafe {
                    ptr::copy(
                        ptr::with_exposed_provenance::<u8>(from),
                        ptr::with_exposed_provenance_mut(to),
                        bytes.len(),
                    );
                }
            }
        });
        Ok(())
    }
}

pub struct Fill {
    to: Region,
    pattern: SmallVec<[u8; 16]>,
}

impl Fill {
    const BLOCK_BYTES: usize = 128;

    /// The pattern's size must be a power of two, at most 128. Each row starts with its first byte.
    pub fn new(mut to: Region, pattern: &[u8]) -> Self {
        assert!(Self::BLOCK_BYTES.is_multiple_of(pattern.len()) && to.size[0].is_multiple_of(pattern.len()));
        if to.is_dense() {
            to.make_one_row();
        }
        Self { to, pattern: pattern.into() }
    }
}

impl Work for Fill {
    fn plan(&self) -> Option<Plan> {
        Some(self.to.plan())
    }

    fn subject(&self) -> Subject<'_> {
        Subject::Bytes(self.to.size.iter().product())
    }

    fn uses(&self) -> Vec<Use> {
        Vec::from_iter(self.to.used_as(Role::Write))
    }

    fn run(&self, pieces: Pieces) -> Result<(), Failure> {
        let block: [u8; Self::BLOCK_BYTES] =
            std::array::from_fn(|index| self.pattern[index & (self.pattern.len() - 1)]);
        let is_one_byte = self.pattern.iter().all(|&byte| byte == block[0]);
        self.to.for_each_run(pieces, |row, bytes| {
            let start = ptr::with_exposed_provenance_mut::<u8>(self.to.row(row) + bytes.start);
            self.to.owner().inspect(|target| target.count_as_set(start.addr(), bytes.len()));
            let (blocks, rest) = (bytes.len() / Self::BLOCK_BYTES, bytes.len() % Self::BLOCK_BYTES);
            // SAFETY: the `bytes.len()` bytes from `start` lie in a region, which is valid; a block needs no alignment.
            unsafe {
                if is_one_byte {
                    start.write_bytes(block[0], bytes.len());
                } else {
                    (0..blocks).for_each(|index| start.cast::<[u8; Self::BLOCK_BYTES]>().add(index).write(block));
                    start.add(blocks * Self::BLOCK_BYTES).copy_from_nonoverlapping(block.as_ptr(), rest);
                }
            }
        });
        Ok(())
    }
}
