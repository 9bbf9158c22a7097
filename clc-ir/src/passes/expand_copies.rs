//! Turns `Copy` and `Zero` into loads and stores, in a loop where they would be many.

use crate::{
    Access, BinaryOp, Builder, Comparison, Edge, Flags, Function, Inst, Op, Scalar, Terminator, Type, Unroll, Value,
};

/// The most loads and stores that one instruction becomes without a loop.
const MAX_PIECES: u32 = 64;

/// How many pieces each trip of a loop moves.
const PIECES_PER_TRIP: u32 = 8;

/// The operands of a `Copy` or `Zero`.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub target: Value,
    pub source: Option<Value>,
    pub bytes: u32,
    pub access: Access,
    pub flags: Flags,
}

impl Transfer {
    pub fn of(inst: &Inst) -> Option<Self> {
        let (Op::Copy { bytes, align } | Op::Zero { bytes, align }) = inst.op else { return None };
        let (target, source) = (inst.args[0], inst.args.get(1).copied());
        Some(Self { target, source, bytes, access: Access { align }, flags: inst.flags })
    }

    pub fn move_piece(&self, builder: &mut Builder, offset: u32, ty: Type) {
        let access = self.access.at_offset(offset);
        let value = match self.source {
            Some(source) => {
                let address = builder.ptr_offset(source, offset.into());
                builder.push_with(Op::Load(access), &[address], ty, self.flags)
            }
            None => builder.constant(ty, 0),
        };
        let address = builder.ptr_offset(self.target, offset.into());
        builder.push_with(Op::Store(access), &[address, value], Type::VOID, self.flags);
    }

    /// The widest integer, up to a word, that is aligned at `offset` and ends by `end`. Words widen best.
    pub fn integer_at(&self, offset: u32, end: u32) -> Type {
        let bytes = self.access.at_offset(offset).align.min(4).min(1 << (end - offset).ilog2());
        Type::new(Scalar::int(bytes * 8), 1)
    }

    fn move_range(&self, builder: &mut Builder, mut offset: u32, end: u32, lanes: u16) {
        while offset < end {
            let integer = self.integer_at(offset, end);
            let ty =
                if integer.with_lanes(lanes).bytes() <= end - offset { integer.with_lanes(lanes) } else { integer };
            self.move_piece(builder, offset, ty);
            offset += ty.bytes();
        }
    }

    /// Moves the first `trips * stride` bytes, and leaves the builder in the block after the loop.
    fn move_in_loop(&self, builder: &mut Builder, trips: u32, stride: u32, lanes: u16) {
        let [body, after] = [(); 2].map(|()| builder.function.add_block());
        let cold = builder.function[builder.block].cold;
        (builder.function[body].cold, builder.function[after].cold) = (cold, cold);
        builder.function[body].unroll = Unroll::Never;
        let zero = builder.constant(Type::I64, 0);
        builder.jump(body, &[zero]);
        builder.block = body;
        let trip = builder.function.add_param(body, Type::I64);
        let offset = builder.binary_constant(BinaryOp::Mul, trip, stride.into());
        let (target, source) =
            (builder.ptr_add(self.target, offset), self.source.map(|from| builder.ptr_add(from, offset)));
        Self { target, source, access: self.access.at_offset(stride), ..*self }.move_range(builder, 0, stride, lanes);
        let next = builder.binary_constant(BinaryOp::Add, trip, 1);
        let goes_on = builder.compare_constant(Comparison::SLt, next, trips.into());
        builder.terminate(Terminator::Branch(goes_on, [Edge::new(body, &[next]), Edge::new(after, &[])]));
        builder.block = after;
    }
}

/// Says whether there was anything to expand.
pub(super) fn expand_copies(function: &mut Function, keep_vectors: bool) -> bool {
    let lanes = if keep_vectors { 8 } else { 1 };
    let mut changed = false;
    for block in function.reverse_postorder() {
        if function[block].insts.iter().all(|&value| Transfer::of(&function[value]).is_none()) {
            continue;
        }
        changed = true;
        let insts = std::mem::take(&mut function[block].insts);
        let terminator = std::mem::take(&mut function[block].terminator);
        let mut builder = Builder::new(function, block);
        for value in insts {
            let Some(transfer) = Transfer::of(&builder.function[value]) else {
                builder.function[builder.block].insts.push(value);
                continue;
            };
            builder.position = builder.function[value].position;
            let piece = transfer.integer_at(0, 4).with_lanes(lanes).bytes();
            let stride = piece * PIECES_PER_TRIP;
            let trips = if transfer.bytes / piece > MAX_PIECES { transfer.bytes / stride } else { 0 };
            if trips > 0 {
                transfer.move_in_loop(&mut builder, trips, stride, lanes);
            }
            transfer.move_range(&mut builder, trips * stride, transfer.bytes, lanes);
        }
        builder.terminate(terminator);
    }
    changed
}
