//! Gathers and scatters. Where the emitter has none, each lane gets a scalar access, with its index read back from
//! scratch memory, which is cheaper than extracting it. Inactive lanes are first pointed at something harmless, so that
//! nothing branches on a mask. Cold code gets a loop instead, which is shorter.

use clc_ir::BinaryOp::*;
use clc_ir::{CastOp, Flags, Op, Scalar, Type, Value};

use super::memory::MemoryLayout;
use super::splitter::{Held, Splitter};
use super::writer::{LaneBits, Pieces, Writer};

/// Scratch memory starts with room for inactive lanes to read and write.
const SINK_BYTES: u32 = 16;

/// The addresses of a vector's lanes.
struct Addresses {
    base: Value,
    indices: Pieces,
    scale: u32,
}

impl Splitter<'_> {
    fn addresses(&mut self, base: Value, indices: Value, scale: u8) -> Addresses {
        let inst = &self.source[indices];
        let is_extended = inst.op == Op::Cast(CastOp::SignExtend) && self.source.ty(inst.args[0]).scalar == Scalar::I32;
        let indices = self.numbers(if is_extended { inst.args[0] } else { indices });
        Addresses { base: self.scalar(base), indices, scale: scale.into() }
    }

    /// The lanes that one of the emitter's own gathers or scatters would take.
    fn native_lanes(&self, op: Op, layout: MemoryLayout, addresses: &Addresses) -> Option<u16> {
        let index = self.out.ty(addresses.indices[0]);
        let lanes = index.lanes.min(layout.piece.lanes);
        let is_plain = lanes >= 4 && layout.stored == layout.piece.scalar;
        (is_plain && self.out.has_with(op, layout.piece.with_lanes(lanes), index.with_lanes(lanes))).then_some(lanes)
    }

    fn native_operands(
        &mut self,
        addresses: &Addresses,
        mask: Value,
        layout: MemoryLayout,
        lanes: u16,
    ) -> (Pieces, Pieces) {
        let masks = self.mask(mask, layout.piece.scalar);
        (self.out.regroup(&addresses.indices, lanes), self.out.regroup(&masks, lanes))
    }

    pub fn gather(&mut self, result: Value, scale: u8) -> Held {
        let inst = &self.source[result];
        let (layout, mask) = (self.layout(result, inst.flags), inst.args[2]);
        let mut addresses = self.addresses(inst.args[0], inst.args[1], scale);
        let pieces = if let Some(lanes) = self.native_lanes(inst.op, layout, &addresses) {
            let (indices, masks) = self.native_operands(&addresses, mask, layout, lanes);
            let ty = layout.piece.with_lanes(lanes);
            // With no active lane, the instruction would take just as long.
            let gather = |(&indices, &mask): (&Value, &Value)| match self.out.function.as_constant(mask) {
                Some(0) => self.out.constant(ty, 0),
                _ => self.out.effect(inst.op, &[addresses.base, indices, mask], ty, inst.flags),
            };
            indices.iter().zip(&masks).map(gather).collect()
        } else if self.out.is_cold() && layout.piece.is_vector() {
            let masks = self.mask_as_held(mask);
            let lanes = self.out.loop_over_lanes(layout, &addresses, &masks, &[]);
            self.out.load_pieces(layout, lanes, (inst.ty.lanes / layout.piece.lanes).into())
        } else {
            if let Some(mask) = self.partial_mask(Some(mask)) {
                let masks = self.mask(mask, self.out.ty(addresses.indices[0]).scalar);
                self.out.divert_inactive_loads(&mut addresses, &masks);
            }
            self.out.load_each_lane(layout, &addresses)
        };
        let pieces = self.out.regroup(&pieces, layout.piece.lanes);
        self.hold_loaded(result, layout, pieces)
    }

    pub fn scatter(&mut self, scatter: Value, scale: u8) -> Held {
        let inst = &self.source[scatter];
        let (layout, mask) = (self.layout(inst.args[2], inst.flags), inst.args[3]);
        let (mut addresses, pieces) =
            (self.addresses(inst.args[0], inst.args[1], scale), self.stored_form(inst.args[2]));
        if let Some(lanes) = self.native_lanes(inst.op, layout, &addresses) {
            let (indices, masks) = self.native_operands(&addresses, mask, layout, lanes);
            for (at, piece) in self.out.regroup(&pieces, lanes).into_iter().enumerate() {
                if self.out.function.as_constant(masks[at]) != Some(0) {
                    self.out.effect(inst.op, &[addresses.base, indices[at], piece, masks[at]], Type::VOID, inst.flags);
                }
            }
        } else if self.out.is_cold() && layout.piece.is_vector() {
            let masks = self.mask_as_held(mask);
            self.out.loop_over_lanes(layout, &addresses, &masks, &pieces);
        } else {
            if let Some(mask) = self.partial_mask(Some(mask)) {
                let masks = self.mask(mask, Scalar::I64);
                self.out.divert_to_sink(&mut addresses, &masks);
            }
            let indices = self.out.spill_indices(&addresses, 0);
            let lanes = pieces.iter().flat_map(|&piece| (0..layout.piece.lanes).map(move |lane| (piece, lane)));
            for (at, (piece, lane)) in lanes.enumerate() {
                let (address, number) = (self.out.lane_address(&addresses, indices, at), self.out.extract(piece, lane));
                self.out.store(layout.stored, address, number, inst.flags);
            }
        }
        Held::default()
    }
}

impl Writer<'_> {
    /// Gives inactive lanes an index that reaches the sink.
    fn divert_to_sink(&mut self, addresses: &mut Addresses, masks: &[Value]) {
        if self.ty(addresses.indices[0]).scalar == Scalar::I32 {
            addresses.indices = self.cast_pieces(CastOp::SignExtend, &addresses.indices, Scalar::I64);
        }
        // The division rounds down, by less than the 8 bytes added.
        let sink = self.scratch(SINK_BYTES);
        let middle = self.offset(sink, 8);
        let distance = self.binary(Sub, middle, addresses.base);
        let index = self.binary_constant(AShr, distance, addresses.scale.ilog2().into());
        let index = self.splat(index, self.ty(addresses.indices[0]).lanes);
        for (indices, &mask) in addresses.indices.iter_mut().zip(masks) {
            *indices = self.select(mask, *indices, index);
        }
    }

    /// A 32-bit index may not reach the sink, so inactive lanes repeat the greatest active index. If there is none, the
    /// base moves instead.
    fn divert_inactive_loads(&mut self, addresses: &mut Addresses, masks: &[Value]) {
        let ty = self.ty(addresses.indices[0]);
        if ty.scalar == Scalar::I64 || !ty.is_vector() {
            return self.divert_to_sink(addresses, masks);
        }
        let least = self.constant(ty, i32::MIN as u64);
        let active: Pieces =
            addresses.indices.iter().zip(masks).map(|(&indices, &mask)| self.select(mask, indices, least)).collect();
        let mut greatest = active[1..].iter().fold(active[0], |a, &b| self.binary(SMax, a, b));
        for step in (0..ty.lanes.ilog2()).map(|power| 1 << power) {
            let lanes: LaneBits = (0..u64::from(ty.lanes)).map(|lane| lane ^ step).collect();
            let swapped = self.shuffle(greatest, greatest, &lanes);
            greatest = self.binary(SMax, greatest, swapped);
        }
        for (indices, &mask) in addresses.indices.iter_mut().zip(masks) {
            *indices = self.select(mask, *indices, greatest);
        }
        let sink = self.scratch(SINK_BYTES);
        let above_sink = self.offset(sink, u64::from(addresses.scale) << 31);
        let any = self.summarise(Op::AnyLane, masks);
        addresses.base = self.select(any, addresses.base, above_sink);
    }

    /// Stores the indices after the sink and `room` more bytes of scratch memory, and gives their address.
    fn spill_indices(&mut self, addresses: &Addresses, room: u32) -> Option<Value> {
        let ty = self.ty(addresses.indices[0]);
        let are_at_hand =
            !ty.is_vector() || addresses.indices.iter().all(|&piece| self.function[piece].op.is_constant());
        if room == 0 && are_at_hand {
            return None;
        }
        let scratch = self.scratch(SINK_BYTES + room + ty.bytes() * addresses.indices.len() as u32);
        let spilled = self.offset(scratch, (SINK_BYTES + room).into());
        self.store_pieces(ty.scalar, spilled, &addresses.indices, Flags::NONE);
        Some(spilled)
    }

    fn lane_address(&mut self, addresses: &Addresses, spilled: Option<Value>, lane: usize) -> Value {
        let ty = self.ty(addresses.indices[0]);
        let index = match spilled {
            Some(spilled) => {
                let address = self.offset(spilled, lane as u64 * u64::from(ty.scalar.bytes()));
                self.load(ty.element(), ty.scalar, false, address, Flags::NONE)
            }
            None => self.extract(addresses.indices[lane / usize::from(ty.lanes)], lane as u16 % ty.lanes),
        };
        self.indexed(addresses.base, index, addresses.scale)
    }

    /// Gives pieces of at most 128 bits. Each lane is inserted as it is loaded, which takes one instruction.
    fn load_each_lane(&mut self, layout: MemoryLayout, addresses: &Addresses) -> Pieces {
        let spilled = self.spill_indices(addresses, 0);
        // Whole lanes are loaded as floats, which go straight to vector registers.
        let scalar = match layout.stored {
            Scalar::I32 if layout.piece.is_vector() => Scalar::F32,
            Scalar::I64 if layout.piece.is_vector() => Scalar::F64,
            _ => layout.piece.scalar,
        };
        let part = Type::new(scalar, layout.piece.lanes.min((16 / scalar.bytes()) as u16));
        let lanes = addresses.indices.len() * usize::from(self.ty(addresses.indices[0]).lanes);
        let mut parts = Pieces::new();
        for first in (0..lanes).step_by(part.lanes.into()) {
            let mut vector = self.function.undef(part);
            for lane in 0..part.lanes {
                let address = self.lane_address(addresses, spilled, first + usize::from(lane));
                let number = self.load(part.element(), layout.stored, layout.signed, address, layout.flags);
                vector = self.insert(vector, lane, number);
            }
            parts.push(self.bitcast(vector, layout.piece.scalar));
        }
        parts
    }

    /// Scatters `pieces`, or if there are none gathers into scratch memory. Gives the address of the lanes there.
    fn loop_over_lanes(
        &mut self,
        layout: MemoryLayout,
        addresses: &Addresses,
        masks: &[Value],
        pieces: &[Value],
    ) -> Value {
        let index = self.ty(addresses.indices[0]);
        let lane_bytes = layout.stored.bytes();
        let room = lane_bytes * u32::from(index.lanes) * addresses.indices.len() as u32;
        let scratch = self.scratch(SINK_BYTES);
        let (lanes, indices) =
            (self.offset(scratch, SINK_BYTES.into()), self.spill_indices(addresses, room).unwrap_or(scratch));
        if !pieces.is_empty() {
            self.store_pieces(layout.stored, lanes, pieces, Flags::NONE);
        }
        self.copy_active_lanes(layout.stored, masks, &mut |writer, lane| {
            let index_address = writer.indexed(indices, lane, index.scalar.bytes());
            let index = writer.load(index.element(), index.scalar, false, index_address, Flags::NONE);
            let (near, far) =
                (writer.indexed(lanes, lane, lane_bytes), writer.indexed(addresses.base, index, addresses.scale));
            if pieces.is_empty() { [far, near] } else { [near, far] }
        });
        self.continue_chain(self.block);
        lanes
    }
}
