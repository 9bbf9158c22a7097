//! Code that compares a vector component by component, as in `a.s0 == x || a.s1 == x || ...`, gets one comparison of
//! the whole vector and tests of the bits that it gives. To take a component out costs more than all of that.

use clc_ir::{BinaryOp, Builder, Comparison, Function, Op, Type, UnaryOp, Value};
use rustc_hash::FxHashMap;

use crate::base::{instructions, rewrite};

/// Fewer components than this are as quickly taken out.
const LEAST_LANES: u32 = 3;

/// A comparison of two vectors, or of a vector and a scalar.
type Whole = (Comparison, [Value; 2]);

/// Whether some lanes of a comparison have certain outcomes, or with `negated`, whether they do not.
#[derive(Clone, Copy)]
struct Test {
    whole: Whole,
    lanes: u64,
    outcomes: u64,
    negated: bool,
}

impl Test {
    /// The same test in the form that is `negated` or not. A test of one lane has both forms.
    fn in_form(self, negated: bool) -> Option<Self> {
        let flipped = || Self { outcomes: self.outcomes ^ self.lanes, negated, ..self };
        if self.negated == negated { Some(self) } else { self.lanes.is_power_of_two().then(flipped) }
    }

    /// Both tests, or with `either`, one or the other.
    fn join(self, other: Self, either: bool) -> Option<Self> {
        let (a, b) = (self.in_form(either)?, other.in_form(either)?);
        let joined = Self { lanes: a.lanes | b.lanes, outcomes: a.outcomes | b.outcomes, ..a };
        (a.whole == b.whole && a.lanes & b.lanes == 0).then_some(joined)
    }

    /// Later passes merge the comparisons that this repeats.
    fn build(self, builder: &mut Builder) -> Value {
        let (comparison, operands) = self.whole;
        let lanes = builder.ty(operands[0]).lanes.max(builder.ty(operands[1]).lanes);
        let [a, b] =
            operands.map(|value| if builder.ty(value).is_vector() { value } else { builder.splat(value, lanes) });
        let mask = builder.compare(comparison, a, b);
        let bits = builder.push(Op::MaskBits, &[mask], Type::I64);
        let chosen = builder.binary_constant(BinaryOp::And, bits, self.lanes);
        builder.compare_constant(if self.negated { Comparison::Ne } else { Comparison::Eq }, chosen, self.outcomes)
    }
}

fn lane_comparison(function: &Function, value: Value) -> Option<Test> {
    let (Op::Compare(comparison), &[a, b]) = (function[value].op, &function[value].args[..]) else { return None };
    let source = |operand: Value| match function[operand].op {
        Op::Extract(lane) => Some((function[operand].args[0], lane)),
        _ => None,
    };
    let (operands, lane) = match (source(a), source(b)) {
        (Some((a, lane)), Some((b, other))) if lane == other && function.ty(a) == function.ty(b) => ([a, b], lane),
        (Some((a, lane)), _) => ([a, b], lane),
        (None, Some((b, lane))) => ([a, b], lane),
        (None, None) => return None,
    };
    let fits = operands.iter().all(|&operand| function.ty(operand).lanes <= 64);
    fits.then(|| Test { whole: (comparison, operands), lanes: 1 << lane, outcomes: 0, negated: true })
}

pub(crate) fn merge_lane_tests(function: &mut Function) {
    let mut tested: FxHashMap<Whole, u64> = FxHashMap::default();
    for test in instructions(function).filter_map(|value| lane_comparison(function, value)) {
        *tested.entry(test.whole).or_default() |= test.lanes;
    }
    tested.retain(|_, lanes| lanes.count_ones() >= LEAST_LANES);
    if tested.is_empty() {
        return;
    }
    let mut tests: FxHashMap<Value, Test> = FxHashMap::default();
    rewrite(function, &[], |builder, value| {
        let inst = &builder.function[value];
        let test = match (inst.op, &inst.args[..]) {
            (Op::Unary(UnaryOp::Not), [a]) => tests.get(a).map(|&test| Test { negated: !test.negated, ..test }),
            (Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)), [a, b]) => {
                tests.get(a)?.join(*tests.get(b)?, op == BinaryOp::Or)
            }
            _ => lane_comparison(builder.function, value).filter(|test| tested.contains_key(&test.whole)),
        }?;
        let built = test.build(builder);
        tests.insert(built, test);
        Some(built)
    });
}
