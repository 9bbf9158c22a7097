//! Rules for operations that move lanes, and for those that take masks.

use smallvec::SmallVec;

use super::folder::{Folder, MAX_DEPTH};
use crate::{Args, Flags, LaneList, Op, Type, Value};

const ANY: u64 = u64::MAX;

/// Where a lane comes from: a value and a lane of it.
type Source = (Value, u16);

impl Folder<'_> {
    pub(super) fn fold_vector(&mut self, op: Op, args: &[Value], ty: Type) -> Option<Value> {
        match (op, args) {
            (Op::Splat, &[a]) => match self.op(a) {
                op @ (Op::Const(_) | Op::Undef) => Some(self.function.intern(op, ty)),
                _ => (!ty.is_vector()).then_some(a),
            },
            (Op::Extract(lane), &[a]) => {
                let source = self.trace((a, lane));
                (source.0 != a || self.scalar_at(source).is_some()).then(|| self.extract(source))
            }
            (Op::Insert(lane), &[a, b]) => self.fold_insert(a, lane, b),
            (Op::Build, _) => self.fold_build(args, ty),
            (Op::Shuffle(list), &[a, b]) => self.fold_shuffle(list, a, b, ty),
            (Op::Permute, &[a, indices]) => {
                let lanes = u64::from(self.ty(a).lanes);
                let picks = (0..ty.lanes).map(|lane| Some(self.constant_lane(indices, lane)? % lanes));
                let picks = picks.collect::<Option<Vec<u64>>>()?;
                Some(if ty.is_vector() { self.shuffle(a, a, &picks) } else { self.extract((a, picks[0] as u16)) })
            }
            (Op::AnyLane | Op::AllLanes, &[mask]) => match self.op(mask) {
                _ if !self.ty(mask).is_vector() => Some(mask),
                Op::Splat => Some(self.arg(mask, 0)),
                Op::Const(bits) => Some(self.constant(ty, bits)),
                Op::ConstLanes(_) | Op::Undef => Some(self.constant(ty, (op == Op::AnyLane).into())),
                _ => None,
            },
            (Op::MaskBits, &[mask]) => {
                let mut lanes = 0..self.ty(mask).lanes;
                let bits = lanes.try_fold(0, |bits, lane| Some(bits | self.constant_lane(mask, lane)? << lane))?;
                Some(self.constant(ty, bits))
            }
            (Op::MaskedLoad(_) | Op::MaskedStore(_) | Op::Gather { .. } | Op::Scatter { .. }, [rest @ .., mask]) => {
                match (op, self.bits(*mask)?) {
                    (_, 0) => Some(self.function.undef(ty)),
                    (Op::MaskedLoad(access), _) => Some(self.emit(Op::Load(access), rest, ty, Flags::NONE)),
                    (Op::MaskedStore(access), _) => Some(self.emit(Op::Store(access), rest, ty, Flags::NONE)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Follows a lane back through instructions that only move it.
    fn trace(&self, (mut value, mut lane): Source) -> Source {
        for _ in 0..2 * MAX_DEPTH {
            let args = &self.function[value].args;
            (value, lane) = match self.op(value) {
                Op::Splat => (args[0], 0),
                Op::Insert(inserted) if inserted == lane => (args[1], 0),
                Op::Insert(_) => (args[0], lane),
                Op::Build => {
                    let mut parts = args.iter();
                    loop {
                        let Some(&part) = parts.next() else { return (value, lane) };
                        match lane.checked_sub(self.ty(part).lanes) {
                            Some(later) => lane = later,
                            None => break (part, lane),
                        }
                    }
                }
                Op::Shuffle(list) => {
                    let (pick, lanes) =
                        (self.function.lanes(list)[usize::from(lane)], u64::from(self.ty(args[0]).lanes));
                    if pick == ANY { (args[0], 0) } else { (args[(pick / lanes) as usize], (pick % lanes) as u16) }
                }
                _ => break,
            };
        }
        (value, lane)
    }

    /// A lane, if it takes no instruction to read it.
    fn scalar_at(&mut self, (value, lane): Source) -> Option<Value> {
        let element = self.ty(value).element();
        match self.op(value) {
            _ if !self.ty(value).is_vector() => Some(value),
            Op::Undef => Some(self.function.undef(element)),
            _ => self.constant_lane(value, lane).map(|bits| self.constant(element, bits)),
        }
    }

    fn extract(&mut self, source: Source) -> Value {
        let element = self.ty(source.0).element();
        self.scalar_at(source).unwrap_or_else(|| self.emit(Op::Extract(source.1), &[source.0], element, Flags::NONE))
    }

    fn shuffle(&mut self, a: Value, b: Value, picks: &[u64]) -> Value {
        let list = self.function.intern_lanes(picks);
        self.emit(Op::Shuffle(list), &[a, b], self.ty(a).with_lanes(picks.len() as u16), Flags::NONE)
    }

    fn fold_insert(&mut self, vector: Value, lane: u16, scalar: Value) -> Option<Value> {
        let ty = self.ty(vector);
        match (self.op(vector), self.op(scalar)) {
            (_, Op::Undef) => Some(vector),
            (_, Op::Extract(from)) if (self.arg(scalar, 0), from) == (vector, lane) => Some(vector),
            (Op::Insert(earlier), _) if earlier == lane => {
                Some(self.emit(Op::Insert(lane), &[self.arg(vector, 0), scalar], ty, Flags::NONE))
            }
            (Op::Const(_) | Op::ConstLanes(_), Op::Const(bits)) => {
                let lanes =
                    (0..ty.lanes).map(|at| if at == lane { Some(bits) } else { self.constant_lane(vector, at) });
                let lanes = lanes.collect::<Option<Vec<u64>>>()?;
                Some(self.function.constant_lanes(ty.scalar, &lanes))
            }
            // The last of a run of insertions that may have replaced every lane.
            _ if lane + 1 == ty.lanes => {
                let sources = (0..lane).map(|at| self.trace((vector, at))).collect::<SmallVec<[Source; 16]>>();
                let mut parts = sources.into_iter().map(|source| self.scalar_at(source)).collect::<Option<Args>>()?;
                parts.push(scalar);
                let is_new = |&part: &Value| !self.op(part).is_constant();
                parts.iter().all(is_new).then(|| self.emit(Op::Build, &parts, ty, Flags::NONE))
            }
            _ => None,
        }
    }

    fn fold_build(&mut self, parts: &[Value], ty: Type) -> Option<Value> {
        if let [only] = *parts {
            return Some(only);
        }
        let mut sources = SmallVec::<[Source; 16]>::new();
        for &part in parts {
            match self.op(part) {
                Op::Extract(lane) => sources.push((self.arg(part, 0), lane)),
                _ => sources.extend((0..self.ty(part).lanes).map(|lane| self.trace((part, lane)))),
            }
        }
        if let Some(value) = self.gather_freely(&sources, ty) {
            return Some(value);
        }
        // Lanes taken one by one from at most two vectors are a shuffle.
        let a = sources[0].0;
        let b = sources.iter().map(|source| source.0).find(|&value| value != a).unwrap_or(a);
        let is_shuffle = parts.iter().all(|&part| matches!(self.op(part), Op::Extract(_)))
            && self.ty(a) == self.ty(b)
            && sources.iter().all(|source| source.0 == a || source.0 == b);
        let pick = |&(value, lane): &Source| u64::from(if value == a { lane } else { lane + self.ty(a).lanes });
        let picks: Vec<u64> = is_shuffle.then(|| sources.iter().map(pick).collect())?;
        Some(self.shuffle(a, b, &picks))
    }

    /// The vector with these lanes, if it is a constant, a splat or one that already exists.
    fn gather_freely(&mut self, sources: &[Source], ty: Type) -> Option<Value> {
        let defined = || sources.iter().copied().zip(0..).filter(|&((value, _), _)| self.op(value) != Op::Undef);
        let Some(((first, first_lane), _)) = defined().next() else { return Some(self.function.undef(ty)) };
        if let Some(filler) = self.constant_lane(first, first_lane) {
            let bits = |&(value, lane): &Source| {
                self.constant_lane(value, lane).or((self.op(value) == Op::Undef).then_some(filler))
            };
            let lanes = sources.iter().map(bits).collect::<Option<Vec<u64>>>()?;
            return Some(self.function.constant_lanes(ty.scalar, &lanes));
        }
        if !self.ty(first).is_vector() {
            let is_splat = defined().all(|((value, _), _)| value == first);
            return is_splat.then(|| self.emit(Op::Splat, &[first], ty, Flags::NONE));
        }
        (self.ty(first) == ty && defined().all(|(source, lane)| source == (first, lane))).then_some(first)
    }

    fn fold_shuffle(&mut self, list: LaneList, a: Value, b: Value, ty: Type) -> Option<Value> {
        let lanes = u64::from(self.ty(a).lanes);
        let picks = self.function.lanes(list).clone();
        let undef = self.function.undef(ty.element());
        let source = |&pick: &u64| {
            if pick == ANY { (undef, 0) } else { ([a, b][(pick / lanes) as usize], (pick % lanes) as u16) }
        };
        let mut sources: SmallVec<[Source; 16]> = picks.iter().map(source).collect();
        if let Some(value) = self.gather_freely(&sources, ty) {
            return Some(value);
        }
        let moves_lanes =
            |value: Value| matches!(self.op(value), Op::Splat | Op::Build | Op::Insert(_) | Op::Shuffle(_));
        if !moves_lanes(a) && !moves_lanes(b) {
            return None;
        }
        sources.iter_mut().for_each(|source| *source = self.trace(*source));
        self.gather_freely(&sources, ty)
    }
}
