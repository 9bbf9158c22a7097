//! What can be proved of pointers, through joins, loops and calls. No declared type is taken at its word.

use clc_ir::{BinaryOp, CastOp, FuncId, Function, Inst, Op, SecondaryMap, Type, Value};
use rustc_hash::FxHashMap;

use super::Program;
use crate::base::{MAX_ANCHORED_BYTES, instructions, is_local};

/// A long row of loop parameters that hand a value on would take a pass each. After this many, they get the worst.
const MAX_PASSES: usize = 8;

/// A greater one says more.
pub(crate) trait Fact: Copy + Ord {
    const BEST: Self;
    const WORST: Self;

    fn of(inst: &Inst, function: &Function, program: &Program, operand: impl Fn(usize) -> Self) -> Self;

    /// What holds of a parameter, given what holds of its argument.
    fn in_callee(self) -> Self {
        self
    }
}

/// Takes a kernel's functions one by one, each after all that call it.
pub(crate) struct Propagation<F> {
    params: FxHashMap<Option<FuncId>, Vec<F>>,
}

impl<F: Fact> Propagation<F> {
    /// Parameters past the end have the worst.
    pub fn new(kernel_params: Vec<F>) -> Self {
        Self { params: [(None, kernel_params)].into_iter().collect() }
    }

    /// Starts from the best round loops, and lowers it until nothing changes.
    pub fn through(&mut self, id: Option<FuncId>, function: &Function, program: &Program) -> SecondaryMap<Value, F> {
        let mut facts = SecondaryMap::with_default(F::BEST);
        for (value, inst) in function.values.iter().filter(|(_, inst)| inst.op.is_constant() && inst.op != Op::Undef) {
            facts[value] = F::of(inst, function, program, |_| F::WORST);
        }
        let given = self.params.remove(&id).unwrap_or_default();
        for (index, &param) in function.params().iter().enumerate() {
            facts[param] = given.get(index).copied().unwrap_or(F::WORST);
        }
        let cfg = clc_ir::analysis::Cfg::new(function);
        for pass in 1.. {
            let mut again = false;
            for &block in cfg.order() {
                for &value in &function[block].insts {
                    let inst = &function[value];
                    facts[value] = F::of(inst, function, program, |index| facts[inst.args[index]]);
                }
                for edge in function[block].terminator.edges() {
                    let is_back = cfg.is_retreating(block, edge.block);
                    for (&param, &arg) in function[edge.block].params.iter().zip(&edge.args) {
                        let fact = if is_back && pass >= MAX_PASSES { F::WORST } else { facts[arg].min(facts[param]) };
                        again |= std::mem::replace(&mut facts[param], fact) != fact && is_back;
                    }
                }
            }
            if !again {
                break;
            }
        }
        for inst in instructions(function).map(|value| &function[value]) {
            if let Op::Call(callee) = inst.op {
                let params = self.params.entry(Some(callee)).or_insert_with(|| vec![F::BEST; inst.args.len()]);
                params.iter_mut().zip(&inst.args).for_each(|(param, &arg)| *param = facts[arg].in_callee().min(*param));
            }
        }
        facts
    }
}

/// How many low bits of a pointer or an integer are clear.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Alignment(u32);

impl Alignment {
    pub fn bytes(self) -> u32 {
        1 << self.0
    }
}

impl Fact for Alignment {
    const BEST: Self = Self(3);
    const WORST: Self = Self(0);

    fn of(inst: &Inst, function: &Function, program: &Program, operand: impl Fn(usize) -> Self) -> Self {
        use BinaryOp::*;
        let zeros = |index: usize| operand(index).0;
        let zeros = match inst.op {
            _ if inst.ty.is_vector() || !inst.ty.scalar.is_int() && !inst.ty.scalar.is_ptr() => 0,
            Op::Const(bits) => bits.trailing_zeros(),
            Op::GlobalAddress(global) => program.variables.get(&global).map_or(0, |found| found.align.trailing_zeros()),
            Op::PtrAdd | Op::Binary(Add | Sub | Or | Xor | SMin | SMax | UMin | UMax) => zeros(0).min(zeros(1)),
            Op::Binary(And) => zeros(0).max(zeros(1)),
            Op::Binary(Mul) => zeros(0) + zeros(1),
            Op::Binary(Shl) => {
                zeros(0) + function.as_constant(inst.args[1]).map_or(0, |count| count as u32 % inst.ty.scalar.bits())
            }
            Op::Select => zeros(1).min(zeros(2)),
            Op::Unary(clc_ir::UnaryOp::Neg)
            | Op::Cast(CastOp::Truncate | CastOp::SignExtend | CastOp::ZeroExtend | CastOp::Bitcast) => zeros(0),
            _ => 0,
        };
        Self(zeros).min(Self::BEST)
    }
}

/// How a pointer stands to the anchors: the starts of objects that are small enough to be indexed in 32 bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Anchorage {
    /// It may come from a number, from memory or from a large object.
    Adrift,
    /// It is an anchor plus offsets. It may stray any distance, but an access through it lies in that object.
    Derived,
    Anchor,
}

impl Anchorage {
    /// Code that knows how far apart its objects lie can reach one from another, though all local ones lie close together.
    pub fn of_object(program: &Program, pointer: Type, is_small: bool) -> Self {
        if is_small && (is_local(pointer) || !program.exposes_addresses) { Self::Anchor } else { Self::Adrift }
    }
}

impl Fact for Anchorage {
    const BEST: Self = Self::Anchor;
    const WORST: Self = Self::Adrift;

    fn of(inst: &Inst, _: &Function, program: &Program, operand: impl Fn(usize) -> Self) -> Self {
        match inst.op {
            _ if !inst.ty.scalar.is_ptr() => Self::Adrift,
            Op::GlobalAddress(global) => {
                let is_small =
                    program.variables.get(&global).is_some_and(|found| u64::from(found.bytes) < MAX_ANCHORED_BYTES);
                Self::of_object(program, inst.ty, is_small)
            }
            Op::PtrAdd => operand(0).min(Self::Derived),
            Op::Select => operand(1).min(operand(2)),
            _ => Self::Adrift,
        }
    }

    /// A callee is given the pointer, but not its anchor.
    fn in_callee(self) -> Self {
        if self == Self::Anchor { self } else { Self::Adrift }
    }
}
