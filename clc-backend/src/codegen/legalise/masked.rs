//! Tests of masks, and masked loads and stores. Where the emitter has none, the usual case is a plain access, and the
//! rest is a short loop that copies the active lanes from or to scratch memory.

use clc_ir::BinaryOp::*;
use clc_ir::{CastOp, Comparison, Edge, Flags, Op, Scalar, Type, UnaryOp, Value};

use super::memory::MemoryLayout;
use super::splitter::legal_scalar;
use super::writer::{Pieces, UNALIGNED, Writer};
use crate::base::MaskForm;

/// No processor protects memory in smaller units.
const PAGE_BYTES: u64 = 4096;
/// A mask's bits fit in one `I64`.
const MOST_LOOPED_LANES: u16 = 64;

impl Writer<'_> {
    /// `MaskBits`, `AnyLane` or `AllLanes` of a mask's pieces.
    pub fn summarise(&mut self, op: Op, masks: &[Value]) -> Value {
        let ty = self.ty(masks[0]);
        if let [mask] = *masks {
            return match (op, self.lane_bits(mask)) {
                (Op::MaskBits, Some(lanes)) => {
                    self.constant(Type::I64, lanes.iter().rfold(0, |bits, lane| bits << 1 | lane & 1))
                }
                (Op::AnyLane, Some(_)) => self.constant(Type::BOOL, u64::from(!self.is_zero(mask))),
                (_, Some(_)) => self.constant(Type::BOOL, u64::from(self.is_all_ones(mask))),
                (Op::MaskBits, _) if ty.is_vector() => self.pure(op, masks, Type::I64),
                (Op::MaskBits, _) => self.cast(CastOp::ZeroExtend, mask, Scalar::I64),
                _ if ty.is_vector() => self.pure(op, masks, Type::BOOL),
                _ => mask,
            };
        }
        if op == Op::MaskBits {
            let (low, high) = masks.split_at(masks.len() / 2);
            let (low_bits, high_bits) = (self.summarise(op, low), self.summarise(op, high));
            let high_bits = self.binary_constant(Shl, high_bits, low.len() as u64 * u64::from(ty.lanes));
            return self.binary(Or, low_bits, high_bits);
        }
        let combine = if op == Op::AnyLane { Or } else { And };
        let halved: Pieces = masks.chunks(2).map(|pair| self.binary(combine, pair[0], pair[pair.len() - 1])).collect();
        self.summarise(op, &halved)
    }

    /// The emitter's own masked access, if it has one.
    pub fn masked_op(&self, layout: MemoryLayout, storing: bool) -> Option<Op> {
        let op = match (layout.stored.bytes() < 4, storing) {
            (true, true) => Op::StoreNarrow { to: layout.stored },
            (true, false) => Op::LoadNarrow { from: layout.stored, signed: layout.signed },
            (false, true) => Op::MaskedStore(UNALIGNED),
            (false, false) => Op::MaskedLoad(UNALIGNED),
        };
        (layout.piece.is_vector() && self.has(op, layout.piece)).then_some(op)
    }

    fn masked_pieces(
        &mut self,
        op: Op,
        layout: MemoryLayout,
        address: Value,
        stored: &[Value],
        masks: &[Value],
    ) -> Pieces {
        let piece = |(at, &mask): (usize, &Value)| {
            let address = self.offset(address, at as u64 * u64::from(layout.piece_bytes()));
            match stored.get(at) {
                Some(&value) => self.effect(op, &[address, value, mask], Type::VOID, layout.flags),
                None => self.effect(op, &[address, mask], layout.piece, layout.flags),
            }
        };
        masks.iter().enumerate().map(piece).collect()
    }

    /// Cuts a mask into parts whose bits fit in an `I64`, each with its first lane and its number of lanes.
    fn mask_parts(&self, masks: &[Value]) -> Vec<(u16, u16, Pieces)> {
        let lanes = self.ty(masks[0]).lanes;
        let parts = masks.chunks((MOST_LOOPED_LANES / lanes).into()).zip((0..).step_by(MOST_LOOPED_LANES.into()));
        parts.map(|(part, first)| (first, part.len() as u16 * lanes, part.into())).collect()
    }

    pub fn masked_load(&mut self, layout: MemoryLayout, address: Value, masks: &[Value]) -> Pieces {
        if let Some(op) = self.masked_op(layout, false) {
            return self.masked_pieces(op, layout, address, &[], masks);
        }
        let mut pieces = Pieces::new();
        for (first, lanes, masks) in self.mask_parts(masks) {
            let address = self.offset(address, u64::from(first) * u64::from(layout.stored.bytes()));
            let readable = self.readable_copy(layout.stored, address, &masks, lanes);
            pieces.extend(self.load_pieces(layout, readable, (lanes / layout.piece.lanes).into()));
        }
        pieces
    }

    /// An address at which all lanes can be read, and the active ones are right. It is `address` itself if the lanes
    /// lie in one page and one of them is active, since reading the others then cannot fault.
    fn readable_copy(&mut self, stored: Scalar, address: Value, masks: &[Value], lanes: u16) -> Value {
        let bytes = stored.bytes() * u32::from(lanes);
        let scratch = self.scratch(bytes);
        let any = self.summarise(Op::AnyLane, masks);
        let usual = self.select(any, address, scratch);
        if lanes == 1 {
            return usual;
        }
        let (crossing, join) = (self.new_block(true), self.new_block(false));
        let readable = self.new_param(join, Type::I64);
        let in_page = self.binary_constant(And, address, PAGE_BYTES - 1);
        let fits = self.compare_constant(Comparison::ULe, in_page, PAGE_BYTES - u64::from(bytes));
        self.branch(fits, Edge::new(join, &[usual]), Edge::new(crossing, &[]));
        self.block = crossing;
        self.copy_active_lanes(stored, masks, &mut |writer, lane| {
            [address, scratch].map(|base| writer.indexed(base, lane, stored.bytes()))
        });
        self.jump(Edge::new(join, &[scratch]));
        self.continue_chain(join);
        readable
    }

    pub fn masked_store(&mut self, layout: MemoryLayout, address: Value, pieces: &[Value], masks: &[Value]) {
        let op = self.masked_op(layout, true);
        if let Some(op) = op.filter(|_| self.target.masks == MaskForm::Registers || self.is_cold()) {
            self.masked_pieces(op, layout, address, pieces, masks);
            return;
        }
        if let (&[piece], &[mask], false) = (pieces, masks, layout.piece.is_vector()) {
            let scratch = self.scratch(8);
            let address = self.select(mask, address, scratch);
            return self.store(layout.stored, address, piece, layout.flags);
        }
        if !self.is_cold() {
            // Even where there are masked stores of this form, some processors take dozens of cycles over them.
            let (whole, partial, join) = (self.new_block(false), self.new_block(true), self.new_block(false));
            let all = self.summarise(Op::AllLanes, masks);
            self.branch(all, Edge::new(whole, &[]), Edge::new(partial, &[]));
            self.block = whole;
            self.store_pieces(layout.stored, address, pieces, layout.flags);
            self.jump(Edge::new(join, &[]));
            self.block = partial;
            match op {
                Some(op) => drop(self.masked_pieces(op, layout, address, pieces, masks)),
                None => self.store_active_lanes(layout.stored, address, pieces, masks),
            }
            self.jump(Edge::new(join, &[]));
            return self.continue_chain(join);
        }
        self.store_active_lanes(layout.stored, address, pieces, masks);
        self.continue_chain(self.block);
    }

    /// Ends in a new block.
    fn store_active_lanes(&mut self, stored: Scalar, address: Value, pieces: &[Value], masks: &[Value]) {
        let piece = self.ty(pieces[0]);
        let scratch = self.scratch(piece.bytes() * pieces.len() as u32);
        self.store_pieces(piece.scalar, scratch, pieces, Flags::NONE);
        self.copy_active_lanes(stored, masks, &mut |writer, lane| {
            [writer.indexed(scratch, lane, piece.scalar.bytes()), writer.indexed(address, lane, stored.bytes())]
        });
    }

    /// Copies each active lane in memory, from the lowest up, between the addresses that `addresses` gives for its
    /// number. Ends in a new, cold block.
    pub fn copy_active_lanes(
        &mut self,
        stored: Scalar,
        masks: &[Value],
        addresses: &mut dyn FnMut(&mut Self, Value) -> [Value; 2],
    ) {
        let stored = Scalar::int(stored.bits());
        for (first, _, masks) in self.mask_parts(masks) {
            let bits = self.summarise(Op::MaskBits, &masks);
            let (body, done) = (self.new_block(true), self.new_block(true));
            let remaining = self.new_param(body, Type::I64);
            let go_on_with = |writer: &mut Self, bits: Value| {
                let any = writer.compare_constant(Comparison::Ne, bits, 0);
                writer.branch(any, Edge::new(body, &[bits]), Edge::new(done, &[]));
            };
            match self.function.as_constant(bits) {
                Some(1..) => self.jump(Edge::new(body, &[bits])),
                _ => go_on_with(self, bits),
            }
            self.block = body;
            let lane = self.unary(UnaryOp::TrailingZeros, remaining);
            let lane = self.offset(lane, first.into());
            let [from, to] = addresses(self, lane);
            let number = self.load(Type::new(legal_scalar(stored), 1), stored, false, from, Flags::NONE);
            self.store(stored, to, number, Flags::NONE);
            let below = self.binary_constant(Add, remaining, u64::MAX);
            let rest = self.binary(And, remaining, below);
            go_on_with(self, rest);
            self.block = done;
        }
    }
}
