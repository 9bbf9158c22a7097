//! Boxes of bytes. A region's size is a row's width in bytes, the rows in a slice, and the slices.

use std::ops::Range;
use std::sync::Arc;

use super::{Pieces, Plan};
use crate::Memory;
use crate::mistakes::{Footprint, Role, Use};

/// A long row is cut into units of this size, which is a multiple of every pattern's.
const UNIT_BYTES: usize = 16 << 10;
const BYTES_PER_NANOSECOND: usize = 16;
const ROW_NANOSECONDS: usize = 4;

/// How a region lies in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegionLayout {
    pub offset: usize,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl RegionLayout {
    /// For a region of one row.
    pub fn at(offset: usize) -> Self {
        Self { offset, row_pitch: 0, slice_pitch: 0 }
    }

    /// The offset just past the region. `None` if the region is empty or that overflows.
    fn end(&self, [width, rows, slices]: [usize; 3]) -> Option<usize> {
        let last_row = self.row_pitch.checked_mul(rows.checked_sub(1)?)?;
        let last_slice = self.slice_pitch.checked_mul(slices.checked_sub(1)?)?;
        self.offset.checked_add(last_row)?.checked_add(last_slice)?.checked_add(width).filter(|_| width > 0)
    }
}

/// A region of valid memory.
#[derive(Clone)]
pub struct Region {
    /// Its offset is an address.
    layout: RegionLayout,
    pub(crate) size: [usize; 3],
    owner: Option<Arc<Memory>>,
}

impl Region {
    /// `None` if the region is empty, or does not lie inside the memory object.
    pub fn within(memory: Arc<Memory>, layout: RegionLayout, region: [usize; 3]) -> Option<Self> {
        layout.end(region).filter(|&end| end <= memory.bytes())?;
        Some(Self {
            layout: RegionLayout { offset: memory.address() + layout.offset, ..layout },
            size: region,
            owner: Some(memory),
        })
    }

    /// `None` if the region is empty, or passes the end of the address space.
    ///
    /// # Safety
    /// The region stays valid for as long as the value is used, and writable if it is a destination.
    pub unsafe fn of_application(address: usize, layout: RegionLayout, region: [usize; 3]) -> Option<Self> {
        let layout = RegionLayout { offset: address.checked_add(layout.offset)?, ..layout };
        layout.end(region).map(|_| Self { layout, size: region, owner: None })
    }

    pub(crate) fn span(&self) -> Range<usize> {
        self.layout.offset..self.layout.end(self.size).unwrap_or(usize::MAX)
    }

    /// `None` for the application's own memory.
    pub(crate) fn owner(&self) -> Option<&Arc<Memory>> {
        self.owner.as_ref()
    }

    pub(super) fn used_as(&self, role: Role) -> Option<Use> {
        let rows = if self.is_dense() { vec![self.span()] } else { self.rows().collect() };
        Some(Use::new(self.owner()?, Footprint::of(rows), role))
    }

    /// Rows are numbered through all slices.
    pub(super) fn row(&self, row: usize) -> usize {
        let rows = self.size[1];
        let (y, z) = if row < rows { (row, 0) } else { (row % rows, row / rows) };
        self.layout.offset + y * self.layout.row_pitch + z * self.layout.slice_pitch
    }

    /// Whether no gap lies between its rows.
    pub(super) fn is_dense(&self) -> bool {
        let [width, rows, slices] = self.size;
        (rows == 1 || self.layout.row_pitch == width) && (slices == 1 || self.layout.slice_pitch == width * rows)
    }

    pub(super) fn make_one_row(&mut self) {
        self.size = [self.size.iter().product(), 1, 1];
    }

    /// Whether they share a byte. The rows of each must lie in ascending order.
    pub fn overlaps(&self, other: &Self) -> bool {
        let (span, other_span) = (self.span(), other.span());
        if span.end <= other_span.start || other_span.end <= span.start {
            return false;
        }
        let (mut rows, mut other_rows) = (self.rows().peekable(), other.rows().peekable());
        while let (Some(row), Some(other_row)) = (rows.peek(), other_rows.peek()) {
            if row.end <= other_row.start {
                rows.next();
            } else if other_row.end <= row.start {
                other_rows.next();
            } else {
                return true;
            }
        }
        false
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.size[1] * self.size[2]).map(|row| self.row(row)).map(|start| start..start + self.size[0])
    }

    pub(super) fn plan(&self) -> Plan {
        let (width, rows) = (self.size[0], self.size[1] * self.size[2]);
        let nanoseconds = rows.saturating_mul(width / BYTES_PER_NANOSECOND + ROW_NANOSECONDS);
        Plan {
            units: (width.div_ceil(UNIT_BYTES) * rows) as u64,
            nanoseconds: Some(nanoseconds as u64),
            stack_bytes: 0,
        }
    }

    /// Calls `visit` with each row that the units touch, and the bytes of it that they cover.
    pub(super) fn for_each_run(&self, pieces: Pieces, mut visit: impl FnMut(usize, Range<usize>)) {
        let width = self.size[0];
        let units_in_row = width.div_ceil(UNIT_BYTES);
        for units in pieces.0 {
            assert!(units.start <= units.end && units.end <= self.plan().units);
            let (mut row, mut first) = (units.start as usize / units_in_row, units.start as usize % units_in_row);
            let mut left = (units.end - units.start) as usize;
            while left > 0 {
                let count = left.min(units_in_row - first);
                visit(row, first * UNIT_BYTES..((first + count) * UNIT_BYTES).min(width));
                (row, first, left) = (row + 1, 0, left - count);
            }
        }
    }
}
