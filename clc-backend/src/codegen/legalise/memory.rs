//! Splits loads and stores of consecutive lanes.

use clc_ir::{Access, BinaryOp, Block, CastOp, Comparison, Edge, EntityRef, Flags, Op, Scalar, Type, Value};

use super::splitter::{Held, Splitter, Upper, is_narrow};
use super::writer::{Pieces, Writer};

/// How a vector lies in memory, and how it is read into pieces.
#[derive(Clone, Copy)]
pub(super) struct MemoryLayout {
    pub stored: Scalar,
    pub piece: Type,
    /// Whether narrow lanes are sign-extended.
    pub signed: bool,
    pub flags: Flags,
}

impl MemoryLayout {
    pub fn piece_bytes(self) -> u32 {
        self.stored.bytes() * u32::from(self.piece.lanes)
    }
}

impl Writer<'_> {
    pub fn load_pieces(&mut self, layout: MemoryLayout, address: Value, count: usize) -> Pieces {
        let piece = |at: u64| {
            let address = self.offset(address, at * u64::from(layout.piece_bytes()));
            self.load(layout.piece, layout.stored, layout.signed, address, layout.flags)
        };
        (0..count as u64).map(piece).collect()
    }

    pub fn store_pieces(&mut self, stored: Scalar, address: Value, pieces: &[Value], flags: Flags) {
        let bytes = stored.bytes() * u32::from(self.ty(pieces[0]).lanes);
        for (at, &piece) in (0..).zip(pieces) {
            let address = self.offset(address, at * u64::from(bytes));
            self.store(stored, address, piece, flags);
        }
    }

    /// A streaming store faults unless its address is aligned, so an ordinary one stands behind a test of that.
    fn store_whole(&mut self, stored: Scalar, address: Value, pieces: &[Value], flags: Flags) {
        let ty = self.ty(pieces[0]);
        let streaming = Op::Store(Access { align: ty.bytes() });
        if !(flags.contains(Flags::STREAMING) && ty.is_vector() && stored == ty.scalar && self.has(streaming, ty)) {
            return self.store_pieces(stored, address, pieces, flags);
        }
        let [aligned, other, join] = [(); 3].map(|()| self.new_block(false));
        self.branch_on_alignment(address, ty.bytes(), aligned, other);
        for (at, &piece) in (0..).zip(pieces) {
            let address = self.offset(address, at * u64::from(ty.bytes()));
            self.effect(streaming, &[address, piece], Type::VOID, flags);
        }
        self.jump(Edge::new(join, &[]));
        self.block = other;
        self.store_pieces(stored, address, pieces, flags);
        self.jump(Edge::new(join, &[]));
        self.continue_chain(join);
    }

    /// Goes on in `aligned`.
    pub fn branch_on_alignment(&mut self, address: Value, bytes: u32, aligned: Block, other: Block) {
        let excess = self.binary_constant(BinaryOp::And, address, u64::from(bytes - 1));
        let is_aligned = self.compare_constant(Comparison::Eq, excess, 0);
        self.branch(is_aligned, Edge::new(aligned, &[]), Edge::new(other, &[]));
        self.block = aligned;
    }

    /// `base + index * scale`, for a signed index and a scale that is a power of two.
    pub fn indexed(&mut self, base: Value, index: Value, scale: u32) -> Value {
        let index = if self.ty(index) == Type::I64 { index } else { self.cast(CastOp::SignExtend, index, Scalar::I64) };
        let bytes = self.binary_constant(BinaryOp::Shl, index, scale.ilog2().into());
        self.binary(BinaryOp::Add, base, bytes)
    }
}

impl Splitter<'_> {
    /// The layout of a source value. A `Bool` is a byte that holds 0 or 1.
    pub fn layout(&self, value: Value, flags: Flags) -> MemoryLayout {
        let ty = self.source.ty(value);
        let piece = self.piece_type(ty);
        let stored = if ty.scalar.bytes() < 4 { Scalar::int(8 * ty.scalar.bytes()) } else { piece.scalar };
        MemoryLayout { stored, piece, signed: self.read_as_signed[value.index()], flags }
    }

    pub fn hold_loaded(&mut self, value: Value, layout: MemoryLayout, pieces: Pieces) -> Held {
        if self.source.ty(value).scalar != Scalar::Bool {
            return Held::with_upper(pieces, Upper::extended(layout.signed));
        }
        pieces.iter().map(|&piece| self.out.compare_constant(Comparison::Ne, piece, 0)).collect::<Pieces>().into()
    }

    pub fn stored_form(&mut self, value: Value) -> Pieces {
        if self.source.ty(value).scalar == Scalar::Bool {
            self.mask_numbers(value, Scalar::I32, 1)
        } else {
            self.numbers(value)
        }
    }

    /// A mask that leaves out some lane, or may do.
    pub fn partial_mask(&self, mask: Option<Value>) -> Option<Value> {
        mask.filter(|&mask| self.source.as_constant(mask) != Some(1))
    }

    pub fn load(&mut self, result: Value, pointer: Value, mask: Option<Value>) -> Held {
        let inst = &self.source[result];
        let (layout, address) = (self.layout(result, inst.flags), self.scalar(pointer));
        if let Some(mask) = self.partial_mask(mask) {
            let masks = self.masks_for(mask, layout, false);
            let pieces = self.out.masked_load(layout, address, &masks);
            return self.hold_loaded(result, layout, pieces);
        }
        if is_narrow(inst.ty.scalar) && inst.ty.bytes().is_multiple_of(16) && !inst.has_effect() {
            // Each user takes the form that suits it, and an unused form is dropped.
            let piece = self.piece_type(Type::I32.with_lanes((inst.ty.bytes() / 4) as u16));
            let words = MemoryLayout { stored: Scalar::I32, piece, ..layout };
            let words = self.out.load_pieces(words, address, (inst.ty.bytes() / piece.bytes()) as usize);
            self.packed.insert(result, words);
        }
        let pieces = self.out.load_pieces(layout, address, (inst.ty.lanes / layout.piece.lanes).into());
        self.hold_loaded(result, layout, pieces)
    }

    pub fn store(&mut self, pointer: Value, value: Value, mask: Option<Value>, flags: Flags) -> Held {
        let (layout, address) = (self.layout(value, flags), self.scalar(pointer));
        if let Some(mask) = self.partial_mask(mask) {
            let (pieces, masks) = (self.stored_form(value), self.masks_for(mask, layout, true));
            self.out.masked_store(layout, address, &pieces, &masks);
        } else if is_narrow(self.source.ty(value).scalar) && self.packs_cheaply(value) {
            let words = self.pack(value);
            self.out.store_whole(Scalar::I32, address, &words, flags);
        } else if !is_narrow(self.source.ty(value).scalar)
            || flags.contains(Flags::VOLATILE)
            || self.store_bytes(address, value).is_none()
        {
            let pieces = self.stored_form(value);
            self.out.store_whole(layout.stored, address, &pieces, flags);
        }
        Held::default()
    }

    /// An expansion only tests its mask, so it takes either width.
    fn masks_for(&mut self, mask: Value, layout: MemoryLayout, storing: bool) -> Pieces {
        match self.out.masked_op(layout, storing) {
            Some(_) => self.mask(mask, layout.piece.scalar),
            None => self.mask_as_held(mask),
        }
    }
}
