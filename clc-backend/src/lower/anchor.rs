//! Rewrites addresses as an anchor, a 32-bit index and a constant.
//!
//! An access through a pointer that derives from a small object lies in that object, however far the pointer has strayed
//! on the way. So its distance from the object's start follows from the low 32 bits of the arithmetic alone, in which
//! nothing can wrap wrongly: extensions vanish, constants move to the end, and strides show. Other addresses stay as
//! they are, and widening tests them at run time.

use clc_ir::{BinaryOp, Builder, CastOp, EntitySet, FuncId, Function, Op, Scalar, SecondaryMap, Type, Value, passes};
use rustc_hash::FxHashMap;

use crate::analysis::{Anchorage, Order, Program, Propagation, Role, Shape, Shapes};
use crate::base::{Facts, accessed_type, instructions, is_real_address, rewrite};

/// A larger constant goes into the index.
const MAX_CONSTANT: u64 = 1 << 22;
const MAX_SHIFT: u32 = 12;

/// Takes a kernel's functions one by one, each after all that call it.
pub(crate) struct Anchors(Propagation<Anchorage>);

impl Anchors {
    pub fn new(program: &Program, facts: &Facts, kernel: &Function) -> Self {
        let params = kernel.params().iter().enumerate();
        let params =
            params.map(|(index, &param)| Anchorage::of_object(program, kernel.ty(param), facts.is_small(index)));
        Self(Propagation::new(params.collect()))
    }

    /// Takes and leaves canonical loops.
    pub fn anchor(&mut self, program: &Program, id: Option<FuncId>, function: &mut Function) {
        let anchorages = self.0.through(id, function, program);
        // A callee is widened for whatever it is given. Most pointers are the same for all, and most numbers are not.
        let likely = |&param: &Value| if function.ty(param).scalar.is_ptr() { Shape::UNIFORM } else { Shape::VARYING };
        let params: Vec<Shape> = function.params().iter().map(likely).collect();
        let role = if id.is_some() { Role::Callee(&params) } else { Role::Kernel };
        let shapes = program.shapes_across_group(function, &Order::of(function), role);
        let accesses: Vec<Value> =
            instructions(function).filter(|&value| gains(function, &shapes, &anchorages, value)).collect();
        if !accesses.is_empty() {
            let opened = opened_values(function, &shapes, &anchorages, &accesses);
            Narrowing { opened, lows: FxHashMap::default() }.run(function, &accesses);
            passes::simplify(function);
            passes::canonicalise_loops(function);
        }
    }
}

/// Whether a value is an access that can be anchored, and is not at its cheapest as it stands.
fn gains(function: &Function, shapes: &Shapes, anchorages: &SecondaryMap<Value, Anchorage>, access: Value) -> bool {
    let inst = &function[access];
    let (Op::Load(_) | Op::Store(_) | Op::Atomic(_), Some(&pointer)) = (inst.op, inst.args.first()) else {
        return false;
    };
    let shape = shapes.get(pointer);
    if !is_real_address(function.ty(pointer)) {
        return !shape.is_uniform();
    }
    let is_plain = match (inst.op, shape.stride()) {
        (Op::Atomic(_), _) | (_, None) => false,
        (op, Some(0)) => op.reads_memory(),
        (_, Some(stride)) => stride.unsigned_abs() == accessed_type(function, access).bytes().into(),
    };
    anchorages[pointer] == Anchorage::Derived && !shape.is_uniform() && !is_plain
}

/// The values that are worked out again in 32 bits. The others are cut down, or serve as anchors.
fn opened_values(
    function: &Function,
    shapes: &Shapes,
    anchorages: &SecondaryMap<Value, Anchorage>,
    accesses: &[Value],
) -> EntitySet<Value> {
    use BinaryOp::{Add, And, Mul, Or, Shl, Sub, Xor};
    let mut joined: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
    for edge in function.reverse_postorder().into_iter().flat_map(|block| function[block].terminator.edges()) {
        let pairs = function[edge.block].params.iter().zip(&edge.args);
        pairs.for_each(|(&param, &arg)| joined.entry(param).or_default().push(arg));
    }
    let mut opened = EntitySet::new();
    let mut pending: Vec<Value> = accesses.iter().map(|&access| function[access].args[0]).collect();
    while let Some(value) = pending.pop() {
        let inst = &function[value];
        let is_by_constant = |most: u64| function.as_constant(inst.args[1]).is_some_and(|number| number <= most);
        let is_long = inst.ty == Type::I64 && shapes.get(value).is_varying();
        let operands = match inst.op {
            _ if inst.ty.scalar.is_ptr() && is_real_address(inst.ty) && anchorages[value] == Anchorage::Anchor => None,
            Op::Param if is_long || inst.ty.scalar.is_ptr() => joined.get(&value).map(Vec::as_slice),
            Op::Select if is_long || inst.ty.scalar.is_ptr() => Some(&inst.args[1..]),
            Op::PtrAdd | Op::Binary(Add | Sub) => Some(&inst.args[..]),
            Op::Binary(Mul) if is_long || is_by_constant(u64::MAX) => Some(&inst.args[..]),
            Op::Binary(Shl) if is_by_constant(31) => Some(&inst.args[..]),
            Op::Binary(And | Or | Xor) if is_long => Some(&inst.args[..]),
            Op::Cast(CastOp::SignExtend | CastOp::ZeroExtend) if inst.ty == Type::I64 => {
                Some(if function.ty(inst.args[0]) == Type::I32 { &inst.args[..] } else { &[] })
            }
            _ => None,
        };
        pending.extend(operands.filter(|_| opened.insert(value)).into_iter().flatten());
    }
    opened
}

/// `anchor + (index << shift) + constant`, right in its low `32 + shift` bits.
#[derive(Clone, Copy, Default)]
struct Low {
    /// None for an integer, and for a private pointer, which is an offset itself.
    anchor: Option<Value>,
    index: Option<Value>,
    shift: u32,
    constant: i64,
}

impl Low {
    fn of_index(index: Value) -> Self {
        Self { index: Some(index), ..Self::default() }
    }

    fn with_shift(self, out: &mut Builder, shift: u32) -> Self {
        let by = self.shift.saturating_sub(shift);
        let index =
            self.index.map(|index| if by == 0 { index } else { out.binary_constant(BinaryOp::Shl, index, by.into()) });
        Self { index, shift, ..self }
    }

    /// The low 32 bits of all but the anchor.
    fn whole(self, out: &mut Builder) -> Value {
        match (self.with_shift(out, 0).index, self.constant) {
            (Some(index), 0) => index,
            (Some(index), constant) => out.binary_constant(BinaryOp::Add, index, constant as u64),
            (None, constant) => out.constant(Type::I32, constant as u64),
        }
    }

    fn with_small_constant(self, out: &mut Builder) -> Self {
        if self.constant.unsigned_abs() < MAX_CONSTANT {
            return self;
        }
        let index = Self { shift: 0, constant: self.constant >> self.shift, ..self }.whole(out);
        Self { index: Some(index), constant: self.constant & ((1 << self.shift) - 1), ..self }
    }

    /// `op` adds or subtracts.
    fn combined(self, out: &mut Builder, op: BinaryOp, other: Self) -> Self {
        let shift = [self, other].iter().filter(|low| low.index.is_some()).map(|low| low.shift).min().unwrap_or(0);
        let index = match (self.with_shift(out, shift).index, other.with_shift(out, shift).index) {
            (Some(a), Some(b)) => Some(out.binary(op, a, b)),
            (None, Some(b)) if op == BinaryOp::Sub => Some(out.unary(clc_ir::UnaryOp::Neg, b)),
            (a, b) => a.or(b),
        };
        let more = if op == BinaryOp::Sub { other.constant.wrapping_neg() } else { other.constant };
        Self { anchor: self.anchor, index, shift, constant: self.constant.wrapping_add(more) }
    }

    /// Only a product in 64 bits keeps what is shifted past the 32nd.
    fn scaled(self, out: &mut Builder, factor: i64, is_long: bool) -> Self {
        let more =
            if is_long && self.index.is_some() { factor.trailing_zeros().min(MAX_SHIFT - self.shift) } else { 0 };
        let rest = factor >> more;
        let index = self
            .index
            .map(|index| if rest == 1 { index } else { out.binary_constant(BinaryOp::Mul, index, rest as u64) });
        Self { anchor: None, index, shift: self.shift + more, constant: self.constant.wrapping_mul(factor) }
    }
}

struct Narrowing {
    opened: EntitySet<Value>,
    lows: FxHashMap<Value, Low>,
}

impl Narrowing {
    fn run(mut self, function: &mut Function, accesses: &[Value]) {
        let order = function.reverse_postorder();
        let mut doubled: SecondaryMap<clc_ir::Block, Vec<usize>> = SecondaryMap::new();
        for &block in &order[1..] {
            for (number, param) in function[block].params.clone().into_iter().enumerate() {
                if self.opened.contains(param) {
                    let ty = function.ty(param);
                    let anchor = is_real_address(ty).then(|| function.add_param(block, ty));
                    self.lows.insert(param, Low { anchor, ..Low::of_index(function.add_param(block, Type::I32)) });
                    doubled[block].push(number);
                }
            }
        }
        let mut is_wanted = EntitySet::new();
        is_wanted.extend(accesses.iter().copied());
        rewrite(function, &[], |out, value| {
            if self.opened.contains(value) {
                let low = self.open(out, value).with_small_constant(out);
                self.lows.insert(value, low);
            } else if is_wanted.contains(value) {
                out.function[value].args[0] = self.address(out, out.function[value].args[0]);
            }
            None
        });
        for block in order {
            let mut terminator = std::mem::take(&mut function[block].terminator);
            let out = &mut Builder::new(function, block);
            for edge in terminator.edges_mut() {
                for &number in &doubled[edge.block] {
                    let low = self.low(out, edge.args[number]);
                    edge.args.extend(low.anchor.into_iter().chain([low.whole(out)]));
                }
            }
            out.terminate(terminator);
        }
    }

    fn address(&mut self, out: &mut Builder, pointer: Value) -> Value {
        let (low, ty) = (self.low(out, pointer), out.ty(pointer));
        let mut address = low.anchor.unwrap_or_else(|| out.constant(ty, 0));
        if let Some(index) = low.index {
            address = out.push(Op::Element { shift: low.shift as u8 }, &[address, index], ty);
        }
        out.ptr_offset(address, low.constant)
    }

    fn low(&mut self, out: &mut Builder, value: Value) -> Low {
        let ty = out.ty(value);
        match (self.lows.get(&value), out.function.as_signed_constant(value)) {
            (Some(&low), _) => low,
            _ if is_real_address(ty) => Low { anchor: Some(value), ..Low::default() },
            (_, Some(constant)) => Low { constant, ..Low::default() },
            _ => {
                let number = if ty.scalar.is_ptr() { out.cast(CastOp::Bitcast, value, Type::I64) } else { value };
                Low::of_index(out.resize(number, Scalar::I32, true))
            }
        }
    }

    fn open(&mut self, out: &mut Builder, value: Value) -> Low {
        let inst = out.function[value].clone();
        if let Op::Cast(op) = inst.op {
            let narrow = out.cast(op, inst.args[0], Type::I32);
            let low = self.low(out, narrow);
            // Without an index, every bit counts.
            let constant =
                if op == CastOp::ZeroExtend { (low.constant as u32).into() } else { (low.constant as i32).into() };
            return if low.index.is_none() { Low { constant, ..low } } else { low };
        }
        let [a, b] = [2, 1].map(|back| self.low(out, inst.args[inst.args.len() - back]));
        let by = out.function.as_signed_constant(inst.args[1]);
        match (inst.op, by) {
            // There is no constant to move out.
            _ if inst.ty == Type::I32 && a.constant == 0 && (b.constant == 0 || !is_sum(inst.op)) => {
                Low::of_index(value)
            }
            (Op::PtrAdd, _) => a.combined(out, BinaryOp::Add, b),
            (Op::Binary(op), _) if is_sum(inst.op) => a.combined(out, op, b),
            (Op::Binary(BinaryOp::Mul), Some(factor)) => a.scaled(out, factor, inst.ty == Type::I64),
            (Op::Binary(BinaryOp::Shl), Some(count)) => a.scaled(out, 1 << count, inst.ty == Type::I64),
            (Op::Binary(op), _) => {
                let [a, b] = [a, b].map(|low| low.whole(out));
                Low::of_index(out.binary(op, a, b))
            }
            _ => {
                let anchor = a.anchor.zip(b.anchor).map(|(a, b)| out.select(inst.args[0], a, b));
                let [a, b] = [a, b].map(|low| low.whole(out));
                Low { anchor, ..Low::of_index(out.select(inst.args[0], a, b)) }
            }
        }
    }
}

fn is_sum(op: Op) -> bool {
    matches!(op, Op::Binary(BinaryOp::Add | BinaryOp::Sub))
}
