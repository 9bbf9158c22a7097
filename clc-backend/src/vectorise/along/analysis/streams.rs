//! A loop's accesses, and the streams that they make: addresses that move together, a constant apart.

use std::ops::Range;

use clc_ir::{Block, Function, Op, Type, Value};

use super::body::Body;
use super::linear::{Forms, Linear};
use crate::base::accessed_type;

pub(crate) struct Stream {
    pub address: Linear,
    pub ty: Type,
    /// What its accesses cover in one trip, from the address.
    pub bytes: Range<i64>,
}

pub(crate) struct LoopAccess {
    pub value: Value,
    pub block: Block,
    pub is_store: bool,
    pub bytes: i64,
    /// The number of its stream, and its offset from that stream's address.
    pub place: Option<(usize, i64)>,
}

/// The accesses are in the order of the body.
pub(super) fn find(function: &Function, body: &Body, forms: &mut Forms) -> (Vec<LoopAccess>, Vec<Stream>) {
    let (mut accesses, mut streams) = (Vec::new(), Vec::new());
    for &(block, value) in &body.moving {
        let inst = &function[value];
        if matches!(inst.op, Op::Load(_) | Op::Store(_)) {
            let (pointer, bytes) = (inst.args[0], accessed_type(function, value).bytes().into());
            let place = forms.of(pointer).map(|address| join(&mut streams, address, function.ty(pointer), bytes));
            accesses.push(LoopAccess { value, block, is_store: inst.op.has_effect(), bytes, place });
        }
    }
    (accesses, streams)
}

fn join(streams: &mut Vec<Stream>, address: Linear, ty: Type, bytes: i64) -> (usize, i64) {
    for (index, stream) in streams.iter_mut().enumerate().filter(|(_, stream)| stream.ty == ty) {
        if let Some(offset) = stream.address.distance_to(&address) {
            stream.bytes = stream.bytes.start.min(offset)..stream.bytes.end.max(offset + bytes);
            return (index, offset);
        }
    }
    streams.push(Stream { address, ty, bytes: 0..bytes });
    (streams.len() - 1, 0)
}
