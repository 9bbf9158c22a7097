//! Accesses at `i ^ distance`, the butterflies of sorting networks, transforms and reductions.

use clc_ir::{BinaryOp, Op, Value};

use crate::analysis::{Analysed, Sum};
use crate::base::accessed_type;

pub(crate) struct Exchange {
    /// It steps by 1 from lane to lane.
    pub index: Value,
    pub distance: Value,
    pub anchor: Value,
    /// The address without its element, which is `index ^ distance`. It is the same in every lane.
    pub rest: Sum,
}

impl Exchange {
    pub(super) fn find(analysed: &Analysed, access: Value) -> Option<Self> {
        let Analysed { function, shapes, .. } = analysed;
        let differs = |value: Value| !shapes.get(value).is_uniform();
        let mut rest = Sum::of(function, function[access].args[0], differs);
        let (element, factor) = rest.terms.remove(rest.terms.iter().position(|&(term, _)| differs(term))?);
        let (Op::Binary(BinaryOp::Xor), &[a, b]) = (function[element].op, &function[element].args[..]) else {
            return None;
        };
        let (index, distance) = if differs(a) { (a, b) } else { (b, a) };
        let is_dense = factor == i64::from(accessed_type(function, access).bytes());
        let anchor = rest.root.filter(|_| rest.is_anchored)?;
        let others_differ = rest.terms.iter().map(|&(term, _)| term).chain([anchor, distance]).any(differs);
        let is_run = shapes.get(index).stride() == Some(1) && function.ty(index).bytes() >= 4;
        (is_dense && is_run && !others_differ).then_some(Self { index, distance, anchor, rest })
    }
}
