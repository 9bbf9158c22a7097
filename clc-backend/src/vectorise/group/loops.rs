//! Counted loops that run at least once.

use clc_ir::{BinaryOp, Builder, Comparison, Edge, Terminator, Type, Unroll, Value};

#[derive(Clone, Copy)]
pub(super) enum Count {
    /// From 0 up to this.
    Known(u64),
    Between(Value, Value),
}

impl Count {
    /// From 0 up to `size`.
    pub fn of(out: &mut Builder, size: Value) -> Self {
        out.function.as_constant(size).map_or_else(|| Self::Between(out.constant(Type::I64, 0), size), Self::Known)
    }
}

pub(super) fn counted_loop(out: &mut Builder, count: Count, step: u16, body: impl FnOnce(&mut Builder, Value)) {
    let zero = out.constant(Type::I64, 0);
    let (begin, end) = match count {
        Count::Known(size) if size <= step.into() => return body(out, zero),
        Count::Known(size) => (zero, out.constant(Type::I64, size)),
        Count::Between(begin, end) => (begin, end),
    };
    let [header, done] = [(); 2].map(|()| out.function.add_block());
    out.function[header].unroll = Unroll::Never;
    let index = out.function.add_param(header, Type::I64);
    out.jump(header, &[begin]);
    out.block = header;
    body(out, index);
    let next = out.binary_constant(BinaryOp::Add, index, step.into());
    let more = out.compare(Comparison::ULt, next, end);
    out.terminate(Terminator::Branch(more, [Edge::new(header, &[next]), Edge::new(done, &[])]));
    out.block = done;
}
