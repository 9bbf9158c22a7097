//! Chooses whether masks are held for 32-bit or for 64-bit lanes.
//!
//! Changing a mask's width takes shuffles. So masks that meet in logic or in block parameters form a class, and the
//! comparisons that make them and the instructions that they govern vote on its width.

use clc_ir::analysis::Cfg;
use clc_ir::{EntityRef, Function, Op, Scalar, Value};

use crate::codegen::sets::root;

#[derive(Default)]
pub(super) struct MaskWidths {
    /// A forest of the classes. Empty where no mask meets 64-bit lanes.
    parents: Vec<Value>,
    /// For each root, the votes for 64 bits less those for 32.
    votes: Vec<i32>,
}

impl MaskWidths {
    pub fn new(function: &Function, cfg: &Cfg) -> Self {
        let is_mask = |value: Value| {
            let inst = &function[value];
            inst.ty.scalar == Scalar::Bool && inst.ty.is_vector() && !inst.op.is_constant()
        };
        let mut links = Vec::new();
        let mut ballots = Vec::new();
        for data in cfg.order().iter().map(|&block| &function[block]) {
            for &value in &data.insts {
                let inst = &function[value];
                let (mask, governed) = match (inst.op, &inst.args[..]) {
                    (Op::Compare(_), &[operand, _]) if !is_mask(operand) => (value, operand),
                    _ if is_mask(value) => {
                        links.extend(inst.args.iter().filter(|&&arg| is_mask(arg)).map(|&arg| (value, arg)));
                        continue;
                    }
                    (Op::Select | Op::Cast(_), &[mask, ..]) | (Op::MaskedLoad(_) | Op::Gather { .. }, &[.., mask]) => {
                        (mask, value)
                    }
                    (Op::MaskedStore(_) | Op::Scatter { .. }, &[.., stored, mask]) => (mask, stored),
                    _ => continue,
                };
                if is_mask(mask) && !data.cold {
                    ballots.push((mask, function.ty(governed).scalar.bits() == 64));
                }
            }
            for edge in data.terminator.edges() {
                let pairs = function[edge.block].params.iter().copied().zip(edge.args.iter().copied());
                links.extend(pairs.filter(|&(_, arg)| is_mask(arg)));
            }
        }
        if !ballots.iter().any(|&(_, wide)| wide) {
            return Self::default();
        }
        let (mut parents, mut votes) = (Vec::from_iter(function.values.keys()), vec![0; function.values.len()]);
        for (a, b) in links {
            let a = root(&mut parents, a);
            parents[a.index()] = root(&mut parents, b);
        }
        for (mask, wide) in ballots {
            votes[root(&mut parents, mask).index()] += if wide { 1 } else { -1 };
        }
        Self { parents, votes }
    }

    /// The lanes, `I32` or `I64`, that a mask's class prefers.
    pub fn preferred(&mut self, mask: Value) -> Scalar {
        let is_wide = !self.parents.is_empty() && self.votes[root(&mut self.parents, mask).index()] > 0;
        if is_wide { Scalar::I64 } else { Scalar::I32 }
    }
}
