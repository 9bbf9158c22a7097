//! Operations that move lanes about.

use clc_ir::{Op, Scalar, Type, Value};
use smallvec::SmallVec;

use super::{Selector, shape_of};
use crate::codegen::form::{is_byte, is_wide};
use crate::codegen::x86::machine::{Inst, Operand, Reg, RegShape};
use crate::codegen::x86::opcode::{Opcode, float, lanes, moves};

/// For each 32 bits of a shuffle's result, which 32 bits of its sources it takes, if it matters.
#[derive(Clone)]
struct Pattern(SmallVec<[Option<u32>; 16]>);

impl Pattern {
    fn len(&self) -> u32 {
        self.0.len() as u32
    }

    fn is(&self, source: impl Fn(u32) -> u32) -> bool {
        (0..).zip(&self.0).all(|(lane, taken)| taken.is_none_or(|taken| taken == source(lane)))
    }

    fn map(&self, change: impl Fn(u32) -> Option<u32>) -> Self {
        Self(self.0.iter().map(|taken| taken.and_then(&change)).collect())
    }

    /// The same shuffle of the sources in the other order.
    fn mirrored(&self) -> Self {
        self.map(|taken| Some(taken ^ self.len()))
    }

    /// An immediate of four 2-bit fields. `field` gives the one that governs a lane, and `source` what the lane takes for
    /// each of the field's values.
    fn immediate(&self, field: impl Fn(u32) -> u32, source: impl Fn(u32, u32) -> u32) -> Option<i32> {
        (0..4).try_fold(0, |immediate, which| {
            let suits = |choice: u32| {
                let mut governed = (0..).zip(&self.0).filter(|&(lane, _)| field(lane) == which);
                governed.all(|(lane, taken)| taken.is_none_or(|taken| taken == source(lane, choice)))
            };
            Some(immediate | ((0..4).find(|&choice| suits(choice))? as i32) << (2 * which))
        })
    }

    /// A bit for each lane that comes from the second source.
    fn seconds(&self) -> u32 {
        (0..).zip(&self.0).map(|(lane, taken)| u32::from(taken.is_some_and(|taken| taken >= self.len())) << lane).sum()
    }

    fn indices(&self) -> SmallVec<[u64; 16]> {
        self.0.iter().map(|taken| taken.unwrap_or(0).into()).collect()
    }

    fn ty(&self) -> Type {
        Type::I32.with_lanes(self.len() as u16)
    }
}

impl Selector<'_> {
    pub(super) fn splat(&mut self, a: Value, ty: Type) -> Reg {
        let broadcast = moves::broadcast(ty.scalar.bytes());
        if let Some(bits) = self.function.as_constant(a) {
            return self.uniform(ty, bits);
        }
        let operand = if ty.scalar.is_float() || self.loaded_from(a).is_some() {
            self.operand(a, broadcast)
        } else if self.x86.avx512 {
            let a = self.reg(a);
            return self.apply(moves::broadcast_general(ty), ty, Reg::NONE, a);
        } else {
            self.low_lane(a).into()
        };
        self.apply(broadcast, ty, Reg::NONE, operand)
    }

    /// A vector with a scalar in its lowest lane.
    fn low_lane(&mut self, scalar: Value) -> Reg {
        let ty = self.ty(scalar);
        if ty.scalar.is_float() {
            return self.reg(scalar);
        }
        let inst = Inst::new(moves::FROM_GENERAL, ty.bytes()).b(self.operand(scalar, moves::FROM_GENERAL));
        self.define(RegShape::vector(16), inst)
    }

    pub(super) fn join(&mut self, low: Value, high: Value) -> Reg {
        let ty = self.ty(low).with_lanes(2 * self.ty(low).lanes);
        let opcode = moves::insert_half(ty.bytes());
        let (low, high) = (self.reg(low), self.operand(high, opcode));
        self.apply_with(opcode, ty, low, high, 1)
    }

    /// The lower half is the same register, of which less is used.
    pub(super) fn half(&mut self, whole: Value, high: bool) -> Reg {
        let (bytes, whole) = (self.ty(whole).bytes(), self.reg(whole));
        if !high {
            return whole;
        }
        self.define(RegShape::vector(bytes / 2), Inst::new(moves::extract_half(bytes), bytes).a(whole).immediate(1))
    }

    pub(super) fn extract(&mut self, vector: Value, lane: u16) -> Reg {
        let (ty, vector) = (self.ty(vector).element(), self.reg(vector));
        match (ty.scalar.is_float(), is_wide(ty)) {
            (true, _) if lane == 0 => vector,
            (true, false) => self.apply_with(moves::SHUFFLE_TWO, ty, vector, vector, 0x55 * i32::from(lane)),
            (true, true) => self.apply(moves::unpack(true, true), ty, vector, vector),
            (false, _) => {
                let opcode = if lane == 0 { moves::TO_GENERAL } else { moves::EXTRACT_GENERAL };
                self.define(RegShape::GENERAL, Inst::new(opcode, ty.bytes()).a(vector).immediate(lane.into()))
            }
        }
    }

    pub(super) fn insert(&mut self, vector: Value, lane: u16, scalar: Value) -> Reg {
        let ty = self.ty(scalar);
        if lane == 0 && self.parts(vector).0 == Op::Undef {
            return self.low_lane(scalar);
        }
        let (opcode, bytes, immediate) = match (ty.scalar.is_float(), is_wide(ty)) {
            (true, false) => (moves::INSERT_SINGLE, 16, lane << 4),
            (true, true) if lane == 0 => (moves::INSERT_LOW_DOUBLE, 16, 0),
            (true, true) if self.loaded_from(scalar).is_some() => (moves::LOAD_HIGH_DOUBLE, 16, 0),
            (true, true) => (moves::unpack(false, true), 16, 0),
            (false, _) => (moves::INSERT_GENERAL, ty.bytes(), lane),
        };
        let inst = Inst::new(opcode, bytes).a(self.reg(vector)).b(self.operand(scalar, opcode));
        self.define(RegShape::vector(16), inst.immediate(immediate.into()))
    }

    pub(super) fn permute(&mut self, vector: Value, indices: Value) -> Reg {
        let ty = self.ty(vector);
        match (ty.bytes(), is_wide(ty)) {
            (16, false) => self.binary(moves::permute_within(false), vector, indices),
            // This form looks at the second bit of an index.
            (16, true) => {
                let (vector, indices) = (self.reg(vector), self.reg(indices));
                let doubled = self.apply(lanes::add(ty), ty, indices, indices);
                self.apply(moves::permute_within(true), ty, vector, doubled)
            }
            _ => self.binary(moves::permute(is_wide(ty)), indices, vector),
        }
    }

    pub(super) fn permute_pair(&mut self, low: Value, high: Value, indices: Value) -> Reg {
        let ty = self.ty(low);
        let opcode = if is_wide(ty) { moves::PERMUTE_TWO_QUADWORDS } else { moves::PERMUTE_TWO };
        let inst = Inst::new(opcode, ty.bytes()).tied(self.reg(indices));
        let inst = self.with_sources(inst, low, high);
        self.define(shape_of(ty), inst)
    }

    pub(super) fn shuffle(&mut self, a: Value, b: Value, lanes: &[u64]) -> Reg {
        let words = self.ty(a).scalar.bytes() / 4;
        let spread = |&lane: &u64| (0..words).map(move |word| (lane != u64::MAX).then(|| lane as u32 * words + word));
        let mut pattern = Pattern(lanes.iter().flat_map(spread).collect());
        let count = pattern.len();
        let undefined = [a, b].map(|source| self.parts(source).0 == Op::Undef);
        pattern = pattern
            .map(|taken| (!undefined[(taken / count) as usize]).then_some(if a == b { taken % count } else { taken }));
        if pattern.seconds() == 0 {
            let a = self.reg(a);
            self.shuffle_one(a, &pattern)
        } else if pattern.mirrored().seconds() == 0 {
            let b = self.reg(b);
            self.shuffle_one(b, &pattern.mirrored())
        } else {
            self.shuffle_two(a, b, &pattern)
        }
    }

    fn shuffle_one(&mut self, a: Reg, pattern: &Pattern) -> Reg {
        let (ty, count) = (pattern.ty(), pattern.len());
        if pattern.is(|lane| lane) {
            return a;
        }
        let quadwords = || pattern.immediate(|lane| lane / 2 % 4, |lane, choice| lane / 8 * 8 + 2 * choice + lane % 2);
        let (opcode, first, immediate) =
            if let Some(order) = pattern.immediate(|lane| lane % 4, |lane, choice| lane / 4 * 4 + choice) {
                (moves::SHUFFLE_ONE, Reg::NONE, order)
            } else if let Some(words) = [1, 2].into_iter().find(|words| pattern.is(|lane| lane % words)) {
                (moves::broadcast(4 * words), Reg::NONE, 0)
            } else if let Some(order) = quadwords().filter(|_| count >= 8) {
                (moves::PERMUTE_QUADWORDS, Reg::NONE, order)
            } else {
                let indices = self.lane_constant(ty, &pattern.indices());
                if (0..).zip(&pattern.0).all(|(lane, taken)| taken.is_none_or(|taken| taken / 4 == lane / 4)) {
                    return self.apply(moves::permute_within(false), ty, a, indices);
                }
                (moves::permute(false), indices, 0)
            };
        self.apply_with(opcode, ty, first, a, immediate)
    }

    /// One instruction that needs no constant.
    fn direct_shuffle(&self, pattern: &Pattern) -> Option<(Opcode, i32)> {
        let count = pattern.len();
        if !self.x86.avx512 && pattern.map(|taken| Some(taken % count)).is(|lane| lane) {
            return Some((moves::BLEND, pattern.seconds() as i32));
        }
        let unpacked =
            |high: bool| pattern.is(|lane| lane / 4 * 4 + 2 * u32::from(high) + lane % 4 / 2 + lane % 2 * count);
        if let Some(high) = [false, true].into_iter().find(|&high| unpacked(high)) {
            return Some((moves::unpack(high, false), 0));
        }
        if let Some(order) =
            pattern.immediate(|lane| lane % 4, |lane, choice| lane / 4 * 4 + choice + lane % 4 / 2 * count)
        {
            return Some((moves::SHUFFLE_TWO, order));
        }
        if self.x86.avx512 {
            let rotated = (1..count).find(|start| pattern.mirrored().is(|lane| start + lane));
            return rotated.map(|start| (moves::ALIGN, start as i32));
        }
        let halves = pattern.immediate(|lane| lane / 4 * 2, |lane, choice| 4 * choice + lane % 4);
        halves.filter(|_| count == 8).map(|order| (moves::PERMUTE_HALVES, order))
    }

    fn shuffle_two(&mut self, a: Value, b: Value, pattern: &Pattern) -> Reg {
        let (ty, count) = (pattern.ty(), pattern.len());
        for (first, second, pattern) in [(a, b, pattern), (b, a, &pattern.mirrored())] {
            if let Some((opcode, immediate)) = self.direct_shuffle(pattern) {
                let inst = self.with_sources(Inst::new(opcode, ty.bytes()).immediate(immediate), first, second);
                return self.define(shape_of(ty), inst);
            }
        }
        if self.x86.avx512 {
            let inst = if pattern.map(|taken| Some(taken % count)).is(|lane| lane) {
                let seconds: SmallVec<[u64; 16]> =
                    (0..count).map(|lane| u64::from(pattern.seconds() >> lane & 1)).collect();
                Inst::new(lanes::blend_by_mask(ty), ty.bytes())
                    .mask(self.lane_constant(ty.with_scalar(Scalar::Bool), &seconds))
            } else {
                Inst::new(moves::PERMUTE_TWO, ty.bytes()).tied(self.lane_constant(ty, &pattern.indices()))
            };
            let inst = self.with_sources(inst, a, b);
            return self.define(shape_of(ty), inst);
        }
        let (a, b) = (self.reg(a), self.reg(b));
        // If the sources want different lanes, they are blended first, which leaves one source to permute.
        let wanted = |second: bool| pattern.0.iter().flatten().filter(move |&&taken| (taken >= count) == second);
        let [from_first, from_second] =
            [false, true].map(|second| wanted(second).fold(0, |set, taken| set | 1 << (taken % count)));
        if from_first & from_second == 0 {
            let blended = self.apply_with(moves::BLEND, ty, a, b, from_second);
            return self.shuffle_one(blended, &pattern.map(|taken| Some(taken % count)));
        }
        // Or one instruction may collect all that is wanted: two of the four halves, or two lanes from every 128 bits.
        let wanted = |group: &dyn Fn(u32) -> Option<u32>| {
            let set = pattern.0.iter().flatten().filter_map(|&taken| group(taken)).fold(0u32, |set, at| set | 1 << at);
            (set.count_ones() <= 2).then(|| [set.trailing_zeros(), set.ilog2()])
        };
        if let (Some([low, high]), 8) = (wanted(&|taken| Some(taken / 4)), count) {
            let halves = self.apply_with(moves::PERMUTE_HALVES, ty, a, b, (high << 4 | low) as i32);
            return self.shuffle_one(halves, &pattern.map(|taken| Some(taken % 4 + 4 * u32::from(taken / 4 == high))));
        }
        if let [Some(first), Some(second)] =
            [0, 1].map(|source| wanted(&|taken| (taken / count == source).then_some(taken % 4)))
        {
            let order = second[1] << 6 | second[0] << 4 | first[1] << 2 | first[0];
            let pairs = self.apply_with(moves::SHUFFLE_TWO, ty, a, b, order as i32);
            let within = |taken: u32| {
                if taken < count { u32::from(taken % 4 == first[1]) } else { 2 + u32::from(taken % 4 == second[1]) }
            };
            return self.shuffle_one(pairs, &pattern.map(|taken| Some(taken % count / 4 * 4 + within(taken))));
        }
        let first = self.shuffle_one(a, &pattern.map(|taken| (taken < count).then_some(taken)));
        let second = self.shuffle_one(b, &pattern.map(|taken| taken.checked_sub(count)));
        self.apply_with(moves::BLEND, ty, first, second, pattern.seconds() as i32)
    }

    /// Stores the low 8 or 16 bits of each lane, without the instructions of AVX-512 that do so.
    pub(super) fn pack_and_store(&mut self, vector: Value, to: Scalar, address: Operand) {
        let (ty, size) = (self.ty(vector), to.bytes());
        let source = |byte: u32| (byte % (4 * size) / size * 4 + byte % size) as u8;
        let order = self.byte_constant((0..ty.bytes()).map(source).collect());
        let vector = self.reg(vector);
        let mut packed = self.apply(moves::SHUFFLE_BYTES, ty, vector, order);
        if ty.bytes() == 32 {
            let high = self.define(RegShape::vector(16), Inst::new(moves::extract_half(32), 32).a(packed).immediate(1));
            packed = self.apply(moves::unpack(false, !is_byte(to)), Type::I32.with_lanes(4), packed, high);
        }
        let stored = match size * u32::from(ty.lanes) {
            4 => Type::F32,
            8 => Type::F64,
            _ => Type::F32.with_lanes(4),
        };
        self.emit(Inst::new(float::store(stored), 16).a(packed).b(address));
    }
}
