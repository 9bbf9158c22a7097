//! Loads that leap through global memory from one round of a loop to the next, as in grid-stride loops and down the
//! columns of a matrix. The processor's own prefetcher gives up at a page's end, so they ask for later rounds' memory.

use clc_ir::{BinaryOp, Op, Scalar, Type, Value};

use super::widener::Widener;
use crate::analysis::Leap;

const ROUNDS_AHEAD: u64 = 8;
const CACHE_LINE: i64 = 64;
const MAX_LINES: i64 = 8;

impl Widener<'_, '_, '_> {
    pub(super) fn prefetch(&mut self, pointer: Value, leap: &Leap) {
        let stride = self.shape(pointer).stride().unwrap_or(0);
        let lines = (stride.saturating_mul(self.lanes.columns.into()) as u64).div_ceil(CACHE_LINE as u64) as i64;
        if lines > MAX_LINES {
            return;
        }
        let mut ahead = self.out.constant(Type::I64, ROUNDS_AHEAD.wrapping_mul(leap.bytes as u64));
        for &factor in &leap.factors {
            let factor = self.scalar(factor);
            let factor = self.out.resize(factor, Scalar::I64, true);
            ahead = self.out.binary(BinaryOp::Mul, factor, ahead);
        }
        for (row, line) in self.wide(pointer).rows.into_iter().flat_map(|row| (0..lines).map(move |line| (row, line))) {
            let later = self.out.ptr_add(row, ahead);
            let address = self.out.ptr_offset(later, line * CACHE_LINE);
            self.out.push(Op::Prefetch, &[address], Type::VOID);
        }
    }
}
