//! What each trip hands to the next: counters, reductions, and whatever must be worked out in order.

use clc_ir::{BinaryOp, Block, Flags, Function, Op, Terminator, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Body;

/// A parameter of the loop's header.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Variable {
    Counter {
        step: i64,
    },
    /// Trips only combine it with other values, by an operation whose order does not matter.
    Reduction(BinaryOp),
    /// Any other, such as a sum of floats under the default options. The lanes update it one after another.
    Serial,
}

pub(crate) struct Variables {
    pub kinds: Vec<Variable>,
    /// The instructions that follow from serial variables, each after its operands.
    pub serial: Vec<Value>,
    /// The steps of the integer sums that every trip adds to.
    pub totalled: FxHashSet<Value>,
}

/// For each value, a bit for each variable that it follows from, counters apart.
struct Sources(FxHashMap<Value, u64>);

impl Sources {
    fn of(&self, value: Value) -> u64 {
        self.0.get(&value).copied().unwrap_or(0)
    }
}

impl Variables {
    /// None if an access or a branch depends on a variable that is no counter.
    pub fn of(function: &Function, body: &Body, may_regroup: bool) -> Option<Self> {
        let (params, nexts) = (&function[body.header()].params, body.nexts(function));
        if params.len() > u64::BITS as usize {
            return None;
        }
        let steps: Vec<Option<i64>> =
            params.iter().zip(nexts).map(|(&param, &next)| step(function, body, param, next)).collect();
        let mut used: FxHashSet<Value> = nexts.iter().copied().collect();
        body.close(&mut used, |block, value| body.operands(function, block, value));

        let others = params.iter().enumerate().filter(|&(index, _)| steps[index].is_none());
        let mut sources = Sources(others.map(|(index, &param)| (param, 1 << index)).collect());
        let mut dependants = Vec::new();
        for &(block, value) in &body.moving {
            let operands = body.operands(function, block, value);
            let bits = operands.iter().fold(0, |bits, &operand| bits | sources.of(operand));
            if bits == 0 {
                continue;
            }
            if matches!(function[value].op, Op::Load(_) | Op::Store(_)) {
                return None;
            }
            sources.0.insert(value, bits);
            dependants.extend(used.contains(&value).then_some((value, operands)));
        }
        let steers =
            |&block: &Block| matches!(function[block].terminator, Terminator::Branch(on, _) if sources.of(on) != 0);
        if body.blocks.iter().any(steers) {
            return None;
        }

        let reduction = |index: usize| {
            let bit = 1 << index;
            let is_own = |(other, &next): (usize, &Value)| (sources.of(next) & bit != 0) == (other == index);
            let mut found = None;
            for (value, operands) in dependants.iter().filter(|(value, _)| sources.of(*value) & bit != 0) {
                let carries: Vec<bool> = operands.iter().map(|&operand| sources.of(operand) != 0).collect();
                let inst = &function[*value];
                let is_free = may_regroup && inst.flags.contains(Flags::REGROUPABLE);
                let op = link(inst.op, &carries, is_free).filter(|_| sources.of(*value) == bit)?;
                if op.is_some_and(|op| *found.get_or_insert(op) != op) {
                    return None;
                }
            }
            found.filter(|_| nexts.iter().enumerate().all(is_own))
        };
        let kind = |index: usize| match steps[index] {
            Some(step) => Variable::Counter { step },
            None => reduction(index).map_or(Variable::Serial, Variable::Reduction),
        };
        let kinds: Vec<Variable> = (0..params.len()).map(kind).collect();
        let is_serial = |&index: &usize| kinds[index] == Variable::Serial;
        let serial_bits = (0..params.len()).filter(is_serial).fold(0, |bits, index| bits | 1 << index);
        let serial = dependants.iter().map(|&(value, _)| value).filter(|&value| sources.of(value) & serial_bits != 0);
        let serial: Vec<Value> = serial.collect();
        let mut totalled = FxHashSet::default();
        for index in (0..params.len()).filter(|&index| kinds[index] == Variable::Reduction(BinaryOp::Add)) {
            let steps = dependants.iter().map(|&(value, _)| value).filter(|&value| sources.of(value) == 1 << index);
            if steps.clone().all(|value| function[value].op == Op::Binary(BinaryOp::Add)) {
                totalled.extend(steps);
            }
        }
        serial.iter().all(|&value| function[value].op != Op::Param).then_some(Self { kinds, serial, totalled })
    }

    /// Whether the result depends on how many lanes there are.
    pub fn regroups(&self) -> bool {
        use BinaryOp::{FAdd, FMax, FMin, FMul};
        self.kinds.iter().any(|kind| matches!(kind, Variable::Reduction(FAdd | FMul | FMin | FMax)))
    }
}

/// The constant that each trip adds to a parameter.
fn step(function: &Function, body: &Body, param: Value, mut next: Value) -> Option<i64> {
    let mut step = 0i64;
    while next != param {
        let inst = &function[next];
        if !body.moves(next) || !matches!(inst.op, Op::PtrAdd | Op::Binary(BinaryOp::Add)) {
            return None;
        }
        step = step.wrapping_add(function.as_signed_constant(inst.args[1])?);
        next = inst.args[0];
    }
    (step != 0).then(|| function.ty(param).scalar.sign_extend(step as u64))
}

/// Whether an operation may be a link in a reduction, and how it combines if it does not just choose. `carries` tells
/// which operands hold the reduction, and `is_free` whether its rounding may change.
fn link(op: Op, carries: &[bool], is_free: bool) -> Option<Option<BinaryOp>> {
    use BinaryOp::*;
    match (op, carries) {
        (Op::Binary(op @ (Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax)), [a, b]) if a != b => Some(Some(op)),
        (Op::Binary(Sub), [true, false]) => Some(Some(Add)),
        (Op::Binary(op @ (FAdd | FMul | FMin | FMax)), [a, b]) if is_free && a != b => Some(Some(op)),
        (Op::Binary(FSub), [true, false]) | (Op::MulAdd, [false, false, true]) if is_free => Some(Some(FAdd)),
        (Op::Select, [false, true, true]) => Some(None),
        (Op::Param, _) if !carries.contains(&false) => Some(None),
        _ => None,
    }
}
