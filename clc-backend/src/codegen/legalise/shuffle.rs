//! Moves lanes between legal values.

use clc_ir::{CastOp, Op, Scalar, Type, Value};
use smallvec::SmallVec;

use super::writer::{LaneBits, Pieces, Writer};

/// A lane of a piece, or none where any value will do.
pub(super) type Pick = Option<(Value, u16)>;
pub(super) type Picks = SmallVec<[Pick; 16]>;

/// Pairs of sources, each with the piece that it was merged into.
type Merges = SmallVec<[([Value; 2], Value); 8]>;

const ANY: u64 = u64::MAX;

impl Writer<'_> {
    /// How many lanes each piece of a vector has. A lane count that is no multiple of four is held as scalars.
    pub fn piece_lanes(&self, scalar: Scalar, lanes: u16) -> u16 {
        let per_register = (self.target.register_bits / scalar.bits().max(32)) as u16;
        if lanes.is_multiple_of(4) { per_register.min(1 << lanes.trailing_zeros()) } else { 1 }
    }

    pub fn splat(&mut self, scalar: Value, lanes: u16) -> Value {
        let ty = self.ty(scalar).with_lanes(lanes);
        match self.function[scalar].op {
            _ if lanes == 1 => scalar,
            op @ (Op::Const(_) | Op::Undef) => self.function.intern(op, ty),
            _ => self.pure(Op::Splat, &[scalar], ty),
        }
    }

    pub fn half(&mut self, vector: Value, high: bool) -> Value {
        let ty = self.ty(vector).with_lanes(self.ty(vector).lanes / 2);
        let inst = &self.function[vector];
        match inst.op {
            op @ (Op::Const(_) | Op::Undef) => self.function.intern(op, ty),
            Op::ConstLanes(list) => {
                let lanes = self.function.lanes(list).clone();
                let (low_lanes, high_lanes) = lanes.split_at(ty.lanes.into());
                self.function.constant_lanes(ty.scalar, if high { high_lanes } else { low_lanes })
            }
            Op::Build => inst.args[usize::from(high)],
            Op::Splat => self.splat(inst.args[0], ty.lanes),
            _ => self.pure(Op::Half { high }, &[vector], ty),
        }
    }

    fn join(&mut self, low: Value, high: Value) -> Value {
        let ty = self.ty(low).with_lanes(self.ty(low).lanes * 2);
        if let Some(whole) = self.operands_of::<1>(Op::Half { high: false }, low)
            && self.operands_of(Op::Half { high: true }, high) == Some(whole)
        {
            return whole[0];
        }
        match (self.lane_bits(low), self.lane_bits(high), self.operands_of(Op::Splat, low)) {
            (Some(low), Some(high), _) => self.function.constant_lanes(ty.scalar, &[&low[..], &high[..]].concat()),
            (.., Some([scalar])) if low == high => self.splat(scalar, ty.lanes),
            _ => self.pure(Op::Build, &[low, high], ty),
        }
    }

    /// A scalar is its own lane 0.
    pub fn extract(&mut self, vector: Value, lane: u16) -> Value {
        let ty = self.ty(vector);
        // As many insertions as there are lanes build a vector. A longer chain is not followed from each of its links.
        let past_insertion = |vector: Value| match self.function[vector].op {
            Op::Insert(inserted) if inserted != lane => self.function[vector].args[0],
            _ => vector,
        };
        let vector = (0..ty.lanes).fold(vector, |vector, _| past_insertion(vector));
        let inst = &self.function[vector];
        match inst.op {
            _ if !ty.is_vector() => vector,
            op @ (Op::Const(_) | Op::Undef) => self.function.intern(op, ty.element()),
            Op::ConstLanes(list) => self.constant(ty.element(), self.function.lanes(list)[usize::from(lane)]),
            Op::Splat => inst.args[0],
            Op::Insert(inserted) if inserted == lane => inst.args[1],
            Op::Cast(op @ (CastOp::SignExtend | CastOp::ZeroExtend)) if self.ty(inst.args[0]).bytes() >= 16 => {
                let narrow = self.extract(inst.args[0], lane);
                self.cast(op, narrow, ty.scalar)
            }
            _ if ty.bytes() > 16 => {
                let half = self.half(vector, lane >= ty.lanes / 2);
                self.extract(half, lane % (ty.lanes / 2))
            }
            _ => self.pure(Op::Extract(lane), &[vector], ty.element()),
        }
    }

    pub fn insert(&mut self, vector: Value, lane: u16, scalar: Value) -> Value {
        let ty = self.ty(vector);
        match ty.bytes() {
            _ if !ty.is_vector() => scalar,
            _ if self.function[scalar].op == Op::Undef => vector,
            16 => self.pure(Op::Insert(lane), &[vector, scalar], ty),
            _ => {
                let everywhere = self.splat(scalar, ty.lanes);
                let lanes: LaneBits =
                    (0..ty.lanes).map(|at| u64::from(if at == lane { at + ty.lanes } else { at })).collect();
                self.shuffle(vector, everywhere, &lanes)
            }
        }
    }

    /// The same lanes in pieces of another length.
    pub fn regroup(&mut self, pieces: &[Value], lanes: u16) -> Pieces {
        let ty = self.ty(pieces[0]);
        let next: Pieces = if ty.lanes == lanes {
            return pieces.into();
        } else if lanes == 1 {
            pieces
                .iter()
                .flat_map(|&piece| (0..ty.lanes).map(move |lane| (piece, lane)))
                .map(|(piece, lane)| self.extract(piece, lane))
                .collect()
        } else if ty.lanes == 1 {
            pieces.chunks((16 / ty.bytes()) as usize).map(|scalars| self.vector_of(scalars)).collect()
        } else if ty.lanes > lanes {
            pieces.iter().flat_map(|&piece| [false, true].map(|high| self.half(piece, high))).collect()
        } else {
            pieces.chunks(2).map(|pair| self.join(pair[0], pair[1])).collect()
        };
        self.regroup(&next, lanes)
    }

    fn vector_of(&mut self, scalars: &[Value]) -> Value {
        let ty = self.ty(scalars[0]).with_lanes(scalars.len() as u16);
        if scalars.iter().all(|&scalar| scalar == scalars[0]) {
            return self.splat(scalars[0], ty.lanes);
        }
        let constants: SmallVec<[Option<u64>; 4]> =
            scalars.iter().map(|&scalar| self.function.as_constant(scalar)).collect();
        let mut vector = match constants.iter().flatten().next() {
            Some(&first) => {
                let lanes: LaneBits = constants.iter().map(|bits| bits.unwrap_or(first)).collect();
                self.function.constant_lanes(ty.scalar, &lanes)
            }
            None => self.function.undef(ty),
        };
        for (lane, (&scalar, constant)) in scalars.iter().zip(constants).enumerate() {
            if constant.is_none() {
                vector = self.insert(vector, lane as u16, scalar);
            }
        }
        vector
    }

    pub fn shuffle(&mut self, a: Value, b: Value, lanes: &[u64]) -> Value {
        let ty = self.ty(a);
        let count = u64::from(ty.lanes);
        for (operand, first) in [(a, 0), (b, count)] {
            if lanes.iter().zip(first..).all(|(&lane, same)| lane == same || lane == ANY) {
                return operand;
            }
        }
        if let (Some(a), Some(b)) = (self.lane_bits(a), self.lane_bits(b)) {
            let bits: LaneBits =
                lanes.iter().map(|&lane| if lane < count { &a } else { &b }[(lane % count) as usize]).collect();
            return self.function.constant_lanes(ty.scalar, &bits);
        }
        if a == b && self.function[a].op == Op::Splat {
            return a;
        }
        let list = self.function.intern_lanes(lanes);
        self.pure(Op::Shuffle(list), &[a, b], ty)
    }

    /// Makes one piece of type `ty` from lanes of any pieces with its lane type.
    pub fn pick(&mut self, picks: &[Pick], ty: Type) -> Value {
        let sources = sources_of(picks);
        let widths = sources.iter().map(|&source| self.ty(source).lanes);
        let Some((narrowest, widest)) = widths.clone().min().zip(widths.max()) else { return self.function.undef(ty) };
        if narrowest == 1 || ty.lanes == 1 {
            let mut scalar = |pick: &Pick| match *pick {
                Some((source, lane)) => self.extract(source, lane),
                None => self.function.undef(ty.element()),
            };
            let scalars: Pieces = picks.iter().map(&mut scalar).collect();
            return self.regroup(&scalars, ty.lanes)[0];
        }
        if widest > ty.lanes {
            return self.pick_from_wider(picks, ty, widest);
        }
        if narrowest < ty.lanes {
            // Neighbouring short sources are joined, which leaves fewer to shuffle.
            let short: Pieces = sources.into_iter().filter(|&source| self.ty(source).lanes == narrowest).collect();
            let mut picks = Picks::from_slice(picks);
            let pairs = short.chunks(2).map(|pair| [pair[0], pair[pair.len() - 1]]);
            let merges: Merges = pairs.map(|[low, high]| ([low, high], self.join(low, high))).collect();
            redirect(&mut picks, &merges, |which, lane| which * narrowest + lane);
            return self.pick(&picks, ty);
        }
        self.pick_from_equals(Picks::from_slice(picks), &sources, ty)
    }

    fn pick_from_wider(&mut self, picks: &[Pick], ty: Type, widest: u16) -> Value {
        let half_lanes = widest / 2;
        let mut halve = |(source, lane): (Value, u16)| match self.ty(source).lanes == widest {
            true => (self.half(source, lane >= half_lanes), lane % half_lanes),
            false => (source, lane),
        };
        let halved: Picks = picks.iter().map(|pick| pick.map(&mut halve)).collect();
        if sources_of(&halved).len() <= 2 {
            return self.pick(&halved, ty);
        }
        let mut padded = Picks::from_slice(picks);
        padded.resize(widest.into(), None);
        let wide = self.pick(&padded, ty.with_lanes(widest));
        self.regroup(&[wide], ty.lanes)[0]
    }

    /// Halves the number of sources with a round of two-operand shuffles. Where it can, a round takes even or odd lanes
    /// or zips halves: the other pieces of a transposition then ask for the same shuffles, and share them.
    fn pick_from_equals(&mut self, mut picks: Picks, sources: &[Value], ty: Type) -> Value {
        let count = ty.lanes;
        if sources.len() <= 2 {
            let lanes = lanes_from(&picks, [sources[0], sources[sources.len() - 1]], count);
            return self.shuffle(sources[0], sources[sources.len() - 1], &lanes);
        }
        let shared = |class: &dyn Fn(u16) -> u16| {
            let mut classes = picks.iter().flatten().map(|&(_, lane)| class(lane));
            classes.next().filter(|&first| classes.all(|other| other == first) && sources.len().is_multiple_of(2))
        };
        let is_zipped = matches!(picks[..], [Some((_, first)), Some((_, second)), ..] if first == second);
        // With 256 bits, the quick two-operand shuffles stay within each half. Only the last round then crosses them.
        let span = if self.target.register_bits == 256 { (16 / ty.scalar.bytes()) as u16 } else { count };
        let (start, side) = (|lane: u16| lane / span * span, span / 2);
        let (parity, half) = (shared(&|lane| lane % 2), shared(&|lane| lane % span / side));
        if let Some(half) = half.filter(|_| is_zipped) {
            let lanes: LaneBits =
                (0..count).map(|at| u64::from(start(at) + half * side + at % span / 2 + at % 2 * count)).collect();
            let (lows, highs) = sources.split_at(sources.len() / 2);
            let merges: Merges = lows.iter().zip(highs).map(|(&a, &b)| ([a, b], self.shuffle(a, b, &lanes))).collect();
            redirect(&mut picks, &merges, |which, lane| start(lane) + lane % side * 2 + which);
        } else if let Some(parity) = parity {
            let lanes: LaneBits =
                (0..count).map(|at| u64::from(start(at) + at % side * 2 + parity + at % span / side * count)).collect();
            let merges: Merges =
                sources.as_chunks().0.iter().map(|&[a, b]| ([a, b], self.shuffle(a, b, &lanes))).collect();
            redirect(&mut picks, &merges, |which, lane| start(lane) + which * side + lane % span / 2);
        } else {
            for &pair in sources.as_chunks::<2>().0 {
                let lanes = lanes_from(&picks, pair, count);
                let placed = self.shuffle(pair[0], pair[1], &lanes);
                for at in (0..count).filter(|&at| lanes[usize::from(at)] != ANY) {
                    picks[usize::from(at)] = Some((placed, at));
                }
            }
        }
        let sources = sources_of(&picks);
        self.pick_from_equals(picks, &sources, ty)
    }
}

/// In the order in which they first appear.
fn sources_of(picks: &[Pick]) -> Pieces {
    let mut sources = Pieces::new();
    for &(source, _) in picks.iter().flatten() {
        if !sources.contains(&source) {
            sources.push(source);
        }
    }
    sources
}

/// The shuffle of a pair of sources that puts their picks in place.
fn lanes_from(picks: &[Pick], pair: [Value; 2], count: u16) -> LaneBits {
    let lane = |pick: &Pick| match *pick {
        Some((source, lane)) if source == pair[0] => u64::from(lane),
        Some((source, lane)) if source == pair[1] => u64::from(lane + count),
        _ => ANY,
    };
    picks.iter().map(lane).collect()
}

/// Makes the picks from each pair of sources name their places in its merger.
fn redirect(picks: &mut [Pick], merges: &Merges, place: impl Fn(u16, u16) -> u16) {
    for (source, lane) in picks.iter_mut().flatten() {
        if let Some(&(pair, merged)) = merges.iter().find(|(pair, _)| pair.contains(source)) {
            (*source, *lane) = (merged, place(u16::from(pair[0] != *source), *lane));
        }
    }
}
