//! Comparisons of single components mean the same once they are merged.

use clc_ir::{BinaryOp, Comparison, Op, Scalar, Type, UnaryOp, Value};

use super::case::{Case, MEMORY_BYTES};
use super::reference;
use crate::base::instructions;
use crate::vectorise::merge_lane_tests;

fn tree(case: &mut Case, comparison: Comparison, operands: [Value; 2], depth: u32) -> Value {
    let value = if let Some(depth) = depth.checked_sub(1) {
        let [a, b] = [(); 2].map(|()| tree(case, comparison, operands, depth));
        let op = case.random.pick(&[BinaryOp::And, BinaryOp::Or]);
        case.build().binary(op, a, b)
    } else {
        let lane = case.random.below(8) as u16;
        let [a, b] = operands.map(|operand| case.build().extract(operand, lane));
        case.build().compare(comparison, a, b)
    };
    if case.random.below(3) == 0 { case.build().unary(UnaryOp::Not, value) } else { value }
}

#[test]
fn merged_tests_give_the_same_answers() {
    for seed in 0..12 {
        let mut case = Case::new(seed);
        let [a, b, scalar] = [8, 8, 1].map(|lanes| case.load(Type::new(Scalar::I8, lanes)));
        let comparison = case.random.pick(&[Comparison::Eq, Comparison::Ne, Comparison::ULt]);
        for depth in (0..4).cycle().take(32) {
            let answer = tree(&mut case, comparison, [[a, b], [a, scalar], [scalar, b]][seed as usize % 3], depth);
            case.output(answer);
        }
        let mut merged = case.function.clone();
        merge_lane_tests(&mut merged);
        let is_single =
            |value: Value| matches!(merged[value].op, Op::Compare(_)) && merged.ty(merged[value].args[0]) == Type::I8;
        assert!(!instructions(&merged).any(is_single), "{merged}");
        for _ in 0..4 {
            let memory: Vec<u8> = (0..MEMORY_BYTES).map(|_| case.random.below(2) as u8).collect();
            let [before, after] = [&case.function, &merged].map(|function| {
                let stores = reference::run(function, &memory, true);
                stores.iter().map(|store| format!("{:?}", store.lane)).collect::<Vec<_>>()
            });
            assert_eq!(before, after, "{}\n{merged}", case.function);
        }
    }
}
