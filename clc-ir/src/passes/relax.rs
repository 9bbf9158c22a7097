//! The `RELAXED` rules that depend on how a value is used: fusing a product into its one sum, and dividing once by what
//! divides many values.

use crate::analysis::Varying;
use crate::analysis::uses::use_counts;
use crate::{Args, BinaryOp, Block, Builder, EntityRef, Flags, Function, Op, UnaryOp, Value};

fn as_relaxed(function: &Function, value: Value, op: BinaryOp) -> Option<(Value, Value)> {
    function.as_binary(value, op).filter(|_| function[value].flags.contains(Flags::RELAXED))
}

/// Says whether it changed anything.
pub(super) fn relax(function: &mut Function, order: &[Block], varying: &Varying) -> bool {
    if !function.values.values().any(|inst| inst.flags.contains(Flags::RELAXED)) {
        return false;
    }
    let uses = use_counts(function, order);
    let mut divisions = vec![0; function.values.len()];
    for &value in order.iter().flat_map(|&block| &function[block].insts) {
        as_relaxed(function, value, BinaryOp::FDiv)
            .into_iter()
            .for_each(|(_, divisor)| divisions[divisor.index()] += 1);
    }
    let mut is_fusable = vec![false; function.values.len()];
    let mut changed = false;
    for &block in order {
        let insts = std::mem::take(&mut function[block].insts);
        let mut builder = Builder::new(function, block);
        for &value in &insts {
            builder.position = builder.function[value].position;
            let (ty, flags) = (builder.ty(value), builder.function[value].flags);
            let replacement: Option<(Op, Args)> = match (builder.function[value].op, &builder.function[value].args[..])
            {
                _ if !flags.contains(Flags::RELAXED) => None,
                (Op::Binary(BinaryOp::FDiv), &[a, b]) => {
                    let is_shared = divisions[b.index()] > 1 || (varying.contains(a) && !varying.contains(b));
                    let one = builder.function.float_constant(ty, 1.0);
                    (is_shared && a != one).then(|| {
                        let inverse = builder.push_with(Op::Binary(BinaryOp::FDiv), &[one, b], ty, flags);
                        (Op::Binary(BinaryOp::FMul), [a, inverse][..].into())
                    })
                }
                (Op::Binary(op @ (BinaryOp::FAdd | BinaryOp::FSub)), &[a, b]) => [(a, b), (b, a)]
                    .into_iter()
                    .find(|(product, _)| is_fusable[product.index()])
                    .map(|(product, addend)| {
                        let mut args = builder.function[product].args.clone();
                        args.push(addend);
                        if op == BinaryOp::FSub {
                            let negated = if product == a { 2 } else { 0 };
                            args[negated] = builder.unary(UnaryOp::FNeg, args[negated]);
                        }
                        (Op::MulAdd, args)
                    }),
                _ => None,
            };
            if let Some(new) = replacement {
                (builder.function[value].op, builder.function[value].args) = new;
                changed = true;
            }
            is_fusable[value.index()] = uses[value.index()] == 1
                && varying.contains(value)
                && as_relaxed(builder.function, value, BinaryOp::FMul).is_some();
            builder.function[block].insts.push(value);
        }
        insts.iter().for_each(|value| is_fusable[value.index()] = false);
    }
    changed
}
