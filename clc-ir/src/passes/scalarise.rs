//! Replaces short vectors by their lanes, so that widening sees only scalars.
//!
//! Vectors remain as parameters and results of functions and as operands of calls, made by `Build` (which `simplify`
//! may turn into a constant, `Splat` or `Shuffle`) and read by `Extract`. With `keep_vectors`, only those of two or
//! three lanes are split.

use super::expand_copies::expand_copies;
use crate::{
    Access, Args, BinaryOp, Block, BlockData, Builder, CastOp, Comparison, EntityRef, Function, Inst, Op, Scalar,
    Terminator, Type, Value,
};

type Lanes = smallvec::SmallVec<[Value; 16]>;

/// Also expands `Copy` and `Zero`.
pub fn scalarise(function: &mut Function, keep_vectors: bool) {
    expand_copies(function, keep_vectors);
    split_vectors(function, keep_vectors);
}

fn most_lanes(keep_vectors: bool) -> u16 {
    if keep_vectors { 3 } else { u16::MAX }
}

/// Splits again if a pass has brought vectors back, as `promote` may. Those that only serve calls do not count.
pub(super) fn split_new_vectors(function: &mut Function, keep_vectors: bool) -> bool {
    let splits = |value: &Value| (2..=most_lanes(keep_vectors)).contains(&function.ty(*value).lanes);
    let is_new = |value: &Value| match function[*value].op {
        Op::Build | Op::Splat | Op::Shuffle(_) | Op::Extract(_) | Op::Call(_) => false,
        _ => splits(value) || function[*value].args.iter().any(splits),
    };
    let has_new = |(block, data): (Block, &BlockData)| {
        data.insts.iter().any(is_new) || (block != function.entry && data.params.iter().any(is_new))
    };
    function.blocks.iter().any(has_new) && split_vectors(function, keep_vectors)
}

/// Says whether there was a vector to split.
pub(super) fn split_vectors(function: &mut Function, keep_vectors: bool) -> bool {
    let most_lanes = most_lanes(keep_vectors);
    if !function.values.values().any(|inst| (2..=most_lanes).contains(&inst.ty.lanes)) {
        return false;
    }
    let order = function.reverse_postorder();
    let (starts, entry) = (vec![None; function.values.len()], function.entry);
    let mut splitter = Splitter { builder: Builder::new(function, entry), most_lanes, starts, parts: Vec::new() };
    order.into_iter().for_each(|block| splitter.block(block));
    true
}

struct Splitter<'f> {
    builder: Builder<'f>,
    most_lanes: u16,
    /// Where in `parts` a value's replacement starts: its lanes if its type is split, and otherwise one value.
    starts: Vec<Option<u32>>,
    parts: Vec<Value>,
}

impl Splitter<'_> {
    fn splits(&self, ty: Type) -> bool {
        (2..=self.most_lanes).contains(&ty.lanes)
    }

    fn replacement(&self, value: Value) -> Option<&[Value]> {
        let start = (*self.starts.get(value.index())?)? as usize;
        Some(&self.parts[start..])
    }

    fn record(&mut self, value: Value, parts: &[Value]) {
        self.starts[value.index()] = Some(self.parts.len() as u32);
        self.parts.extend_from_slice(parts);
    }

    fn define(&mut self, value: Value, lanes: &[Value]) {
        if self.splits(self.builder.ty(value)) {
            self.record(value, lanes);
        } else {
            let whole = self.builder.build(lanes);
            self.record(value, &[whole]);
        }
    }

    /// Defines the lanes of a vector that has to stay.
    fn take_apart(&mut self, value: Value) {
        let ty = self.builder.ty(value);
        if self.splits(ty) {
            let lanes: Lanes = (0..ty.lanes).map(|lane| self.builder.extract(value, lane)).collect();
            self.record(value, &lanes);
        }
    }

    /// A scalar stands for every lane.
    fn lane(&mut self, value: Value, lane: u16) -> Value {
        let Inst { op, ty, .. } = self.builder.function[value];
        match (op, self.replacement(value)) {
            (_, Some(parts)) if self.splits(ty) => parts[usize::from(lane)],
            (_, Some(&[whole, ..])) => self.builder.extract(whole, lane),
            (Op::ConstLanes(list), _) => {
                let bits = self.builder.function.lanes(list)[usize::from(lane)];
                self.builder.constant(ty.element(), bits)
            }
            (Op::Const(_) | Op::Undef, _) => self.builder.function.intern(op, ty.element()),
            _ => self.builder.extract(value, lane),
        }
    }

    fn lanes(&mut self, value: Value) -> Lanes {
        (0..self.builder.ty(value).lanes).map(|lane| self.lane(value, lane)).collect()
    }

    fn whole(&mut self, value: Value) -> Value {
        match self.replacement(value) {
            None => value,
            Some(parts) if !self.splits(self.builder.ty(value)) => parts[0],
            Some(_) => {
                let lanes = self.lanes(value);
                self.builder.build(&lanes)
            }
        }
    }

    fn block(&mut self, block: Block) {
        self.builder.block = block;
        let insts = std::mem::take(&mut self.builder.function[block].insts);
        for param in std::mem::take(&mut self.builder.function[block].params) {
            let ty = self.builder.ty(param);
            if self.splits(ty) && block != self.builder.function.entry {
                let lanes: Lanes =
                    (0..ty.lanes).map(|_| self.builder.function.add_param(block, ty.element())).collect();
                self.record(param, &lanes);
            } else {
                self.builder.function[block].params.push(param);
                self.take_apart(param);
            }
        }
        insts.into_iter().for_each(|value| self.inst(value));
        let mut terminator = std::mem::take(&mut self.builder.function[block].terminator);
        if let Terminator::Branch(value, _) | Terminator::Return(Some(value)) = &mut terminator {
            *value = self.whole(*value);
        }
        for edge in terminator.edges_mut() {
            for arg in std::mem::take(&mut edge.args) {
                if self.splits(self.builder.ty(arg)) {
                    edge.args.extend(self.lanes(arg));
                } else {
                    edge.args.push(self.whole(arg));
                }
            }
        }
        self.builder.terminate(terminator);
    }

    fn inst(&mut self, value: Value) {
        let inst = self.builder.function[value].clone();
        self.builder.position = inst.position;
        let has_split_type = self.splits(inst.ty) || inst.args.iter().any(|&arg| self.splits(self.builder.ty(arg)));
        match has_split_type.then(|| self.split(&inst)).flatten() {
            Some(_) if inst.ty == Type::VOID => {}
            Some(lanes) => self.define(value, &lanes),
            None => {
                self.builder.function[value].args = inst.args.iter().map(|&arg| self.whole(arg)).collect();
                self.builder.function[self.builder.block].insts.push(value);
                self.take_apart(value);
            }
        }
    }

    /// The lanes of the result, unless the instruction has to stay.
    fn split(&mut self, inst: &Inst) -> Option<Lanes> {
        let Inst { op, ty, flags, .. } = *inst;
        let element = ty.element();
        Some(match (op, &inst.args[..]) {
            (Op::Cast(CastOp::Bitcast), &[a]) if self.builder.ty(a).lanes != ty.lanes => self.bitcast(a, ty),
            _ if op.is_lane_wise() => {
                let lane = |lane| {
                    let args: Args = inst.args.iter().map(|&arg| self.lane(arg, lane)).collect();
                    self.builder.push_with(op, &args, element, flags)
                };
                (0..ty.lanes).map(lane).collect()
            }
            (Op::Splat, &[a]) => Lanes::from_elem(self.whole(a), ty.lanes.into()),
            (Op::Build, parts) => parts.iter().flat_map(|&part| self.lanes(part)).collect(),
            (Op::Extract(lane), &[a]) => Lanes::from_elem(self.lane(a, lane), 1),
            (Op::Insert(lane), &[a, b]) => {
                let mut lanes = self.lanes(a);
                lanes[usize::from(lane)] = self.whole(b);
                lanes
            }
            (Op::Shuffle(list), &[a, b]) => {
                let count = u64::from(self.builder.ty(a).lanes);
                let picks = self.builder.function.lanes(list).clone();
                let pick = |&pick: &u64| match [a, b].get((pick / count) as usize) {
                    Some(&vector) => self.lane(vector, (pick % count) as u16),
                    None => self.builder.function.undef(element),
                };
                picks.iter().map(pick).collect()
            }
            (Op::Permute, &[a, indices]) => {
                let choices = self.lanes(a);
                self.lanes(indices).into_iter().map(|index| choose(&mut self.builder, &choices, index)).collect()
            }
            (Op::Load(access), &[pointer]) => {
                let load = |lane| {
                    let (address, access) = self.address(pointer, access, element, lane);
                    self.builder.push_with(Op::Load(access), &[address], element, flags)
                };
                (0..ty.lanes).map(load).collect()
            }
            (Op::Store(access), &[pointer, stored]) => {
                let lanes = self.lanes(stored);
                let store = |(stored, lane)| {
                    let (address, access) = self.address(pointer, access, self.builder.ty(stored), lane);
                    self.builder.push_with(Op::Store(access), &[address, stored], Type::VOID, flags)
                };
                lanes.into_iter().zip(0..).map(store).collect()
            }
            _ => return None,
        })
    }

    fn address(&mut self, pointer: Value, access: Access, element: Type, lane: u16) -> (Value, Access) {
        let (pointer, offset) = (self.whole(pointer), element.bytes() * u32::from(lane));
        (self.builder.ptr_offset(pointer, offset.into()), access.at_offset(offset))
    }

    /// Lanes are in little-endian order.
    fn bitcast(&mut self, value: Value, to: Type) -> Lanes {
        let (from_bits, to_bits) = (self.builder.ty(value).scalar.bits(), to.scalar.bits());
        let (from_int, to_int) = (Type::new(Scalar::int(from_bits), 1), Scalar::int(to_bits));
        let lanes = self.lanes(value);
        let builder = &mut self.builder;
        let mut results = Lanes::new();
        for (lane, start) in lanes.into_iter().zip((0..).step_by(from_bits as usize)) {
            let lane = builder.cast(CastOp::Bitcast, lane, from_int);
            if from_bits > to_bits {
                for shift in (0..from_bits).step_by(to_bits as usize) {
                    let shifted = builder.binary_constant(BinaryOp::LShr, lane, shift.into());
                    results.push(builder.resize(shifted, to_int, false));
                }
            } else {
                let mut part = builder.resize(lane, to_int, false);
                if let Some(lower) = (start % to_bits != 0).then(|| results.pop()).flatten() {
                    let shifted = builder.binary_constant(BinaryOp::Shl, part, (start % to_bits).into());
                    part = builder.binary(BinaryOp::Or, lower, shifted);
                }
                results.push(part);
            }
        }
        results.into_iter().map(|lane| builder.cast(CastOp::Bitcast, lane, to.element())).collect()
    }
}

/// A tree of selects on the low bits of `index`. Where the choices are not 2^n, an index beyond them gives any of them.
pub(super) fn choose(builder: &mut Builder, choices: &[Value], index: Value) -> Value {
    let mut choices = Lanes::from_slice(choices);
    let mut bit = 1;
    while choices.len() > 1 {
        let masked = builder.binary_constant(BinaryOp::And, index, bit);
        let is_odd = builder.compare_constant(Comparison::Ne, masked, 0);
        choices = choices.chunks(2).map(|pair| builder.select(is_odd, pair[pair.len() - 1], pair[0])).collect();
        bit <<= 1;
    }
    choices[0]
}
