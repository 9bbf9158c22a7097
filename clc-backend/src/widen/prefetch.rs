//! Loads that leap through global memory from one round of a loop to the next, as in grid-stride loops and down the
//! columns of a matrix. The processor's own prefetcher gives up at a page's end, so they ask for later rounds' memory.

use clc_ir::{AddressSpace, BinaryOp, Op, Type, Value};

use super::{Analysed, Rows, Widener};

const ROUNDS_AHEAD: u64 = 8;
const CACHE_LINE: i64 = 64;
/// The processor follows shorter steps by itself.
const FAR: i64 = 1024;
const MAX_STEPS: usize = 8;
const MAX_LINES: i64 = 8;

pub(crate) struct Leap {
    /// What each round adds to the counter.
    by: Value,
    /// The values from the loop's counter to the pointer. Each depends on the loop through the last one alone.
    steps: Vec<Value>,
}

impl Leap {
    pub fn find(analysed: &Analysed, load: Value) -> Option<Self> {
        let Analysed { function, order, shapes, homes, .. } = analysed;
        let pointer = function[load].args[0];
        let span = order.loops[order.loops_around(homes[load]).next()?];
        shapes.get(pointer).exact_stride().filter(|&stride| stride > 0 && function[load].op.reads_memory())?;
        function.ty(pointer).space().filter(|&space| space == AddressSpace::Global)?;

        // The bytes that the pointer moves for each 1 added to `value`, if that is a constant.
        let (mut value, mut scale, mut steps) = (pointer, Some(1i64), vec![pointer]);
        while function[value].op != Op::Param {
            let inst = &function[value];
            let mut moving = inst.args.iter().copied().filter(|&arg| span.contains(homes[arg]));
            value = moving.next()?;
            if moving.next().is_some() || steps.len() >= MAX_STEPS {
                return None;
            }
            let constant = || function.as_signed_constant(inst.args[1]);
            scale = match inst.op {
                Op::Binary(BinaryOp::Mul) => scale.zip(constant()).and_then(|(scale, by)| scale.checked_mul(by)),
                Op::Binary(BinaryOp::Shl) => {
                    scale.zip(constant()).and_then(|(scale, by)| scale.checked_mul(1 << (by & 31)))
                }
                Op::PtrAdd | Op::Binary(BinaryOp::Add | BinaryOp::Sub) | Op::Cast(_) => scale,
                _ => return None,
            };
            steps.push(value);
        }
        let by = analysed.step_of(value).filter(|&by| homes[value] == span.header && shapes.get(by).is_uniform())?;
        let is_near = scale
            .zip(function.as_signed_constant(by))
            .is_some_and(|(scale, by)| scale.saturating_mul(by).unsigned_abs() < FAR as u64);
        steps.reverse();
        (!is_near).then_some(Self { by, steps })
    }
}

impl Widener<'_, '_, '_> {
    /// `stride` is the pointer's along a row.
    pub(super) fn prefetch(&mut self, leap: &Leap, stride: i64) {
        let lines = (stride.saturating_mul(self.site.lanes.columns.into()) as u64).div_ceil(CACHE_LINE as u64) as i64;
        if lines > MAX_LINES {
            return;
        }
        let by = self.scalar(leap.by);
        let ahead = self.out.binary_constant(BinaryOp::Mul, by, ROUNDS_AHEAD);
        let advance =
            if self.source.ty(leap.steps[0]).scalar.is_ptr() { Op::PtrAdd } else { Op::Binary(BinaryOp::Add) };
        let mut rows: Rows = self
            .wide(leap.steps[0])
            .rows
            .iter()
            .map(|&row| self.out.push(advance, &[row, ahead], self.out.ty(row)))
            .collect();
        for pair in leap.steps.windows(2) {
            let inst = &self.source[pair[1]];
            let operands: Vec<Rows> =
                inst.args.iter().map(|&arg| if arg == pair[0] { rows.clone() } else { self.wide(arg).rows }).collect();
            rows = self.compute_rows(inst, &operands, false);
        }
        for (row, line) in rows.into_iter().flat_map(|row| (0..lines).map(move |line| (row, line))) {
            let address = self.out.ptr_offset(row, line * CACHE_LINE);
            self.out.push(Op::Prefetch, &[address], Type::VOID);
        }
    }
}
