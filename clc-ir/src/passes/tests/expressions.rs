//! Straight-line arithmetic on a few values and a few related constants, in which the patterns of rules often arise.

use super::generate::{OPERATIONS, Random};
use super::interpret::{Machine, address};
use super::random::seeds;
use crate::passes::simplify;
use crate::{
    AddressSpace, BinaryOp, Builder, CastOp, Comparison, Function, Module, Op, Scalar, Terminator, Type, UnaryOp, Value,
};

const INPUTS: [Type; 6] = [Type::I8, Type::I32, Type::I32, Type::I64, Type::F32, Type::F64];
const FLOATS: [f64; 12] = [0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 3.0, 0.1, -7.25, 1e10, f64::INFINITY, f64::NAN];
const STEPS: usize = 60;

struct Writer<'a> {
    builder: Builder<'a>,
    random: &'a mut Random,
    values: Vec<Value>,
    numbers: [u64; 2],
}

fn float_bits(random: &mut Random, scalar: Scalar) -> u64 {
    let number = random.pick(&FLOATS);
    if scalar == Scalar::F32 { (number as f32).to_bits().into() } else { number.to_bits() }
}

impl Writer<'_> {
    fn value(&mut self, ty: Type) -> Value {
        let recent = self.values.iter().rev().filter(|&&value| self.builder.ty(value) == ty).take(3);
        self.random.pick(&recent.copied().collect::<Vec<Value>>())
    }

    fn operand(&mut self, ty: Type) -> Value {
        let (number, width) = (self.random.pick(&self.numbers), u64::from(ty.scalar.bits()));
        let related = [number, number, number.wrapping_add(1), !number, width.wrapping_sub(number), 0, 1, width - 1];
        let bits = if ty.scalar.is_float() { float_bits(self.random, ty.scalar) } else { self.random.pick(&related) };
        if self.random.below(2) == 0 { self.builder.constant(ty, bits) } else { self.value(ty) }
    }

    fn step(&mut self, ty: Type) -> Value {
        use {BinaryOp::*, Comparison::*, UnaryOp::*};
        let (is_float, other) = (ty.scalar.is_float(), self.random.pick(&INPUTS));
        let mut pair = [self.value(ty), self.operand(ty)];
        pair.rotate_left((self.random.below(4) == 0).into());
        let [a, b] = pair;
        let builder = &mut self.builder;
        match (self.random.below(10), is_float, other.scalar.is_float()) {
            (0, false, _) => builder.unary(self.random.pick(&[Not, Neg, Abs]), a),
            (0, true, _) => builder.unary(self.random.pick(&[FNeg, FAbs, Floor, Sqrt]), a),
            (1, false, false) => builder.resize(a, other.scalar, self.random.below(2) == 0),
            (1, false, true) => {
                builder.cast(self.random.pick(&[CastOp::SignedToFloat, CastOp::UnsignedToFloat]), a, other)
            }
            (1 | 2, true, _) => builder.cast(CastOp::FloatResize, a, self.random.pick(&[Type::F32, Type::F64])),
            (3 | 4, ..) => {
                let comparisons: &[Comparison] =
                    if is_float { &[FEq, FNe, FLt, FLe] } else { &[Eq, Ne, SLt, SLe, ULt, ULe] };
                let condition = builder.compare(self.random.pick(comparisons), a, b);
                if !is_float && self.random.below(3) == 0 {
                    return builder.resize(condition, ty.scalar, self.random.below(2) == 0);
                }
                let arms = [a, b, self.operand(ty)];
                self.builder.select(condition, self.random.pick(&arms), self.random.pick(&arms))
            }
            (5, true, _) => {
                let addend = self.operand(ty);
                self.builder.push(self.random.pick(&[Op::Fma, Op::MulAdd]), &[a, b, addend], ty)
            }
            (_, true, _) => builder.binary(self.random.pick(&[FAdd, FSub, FMul, FDiv, FMin, FMax]), a, b),
            (_, false, _) => builder.binary(self.random.pick(&OPERATIONS), a, b),
        }
    }
}

/// Stores each step's result in 8 bytes of its own, and gives their types.
fn function(random: &mut Random) -> (Function, Vec<Type>) {
    let mut function = Function::new("steps", &[&[Type::ptr(AddressSpace::Global)], &INPUTS[..]].concat(), Type::VOID);
    let (entry, values) = (function.entry, function.params().to_vec());
    let numbers = [random.below(12), random.bits(Scalar::I32)];
    let mut writer = Writer { builder: Builder::new(&mut function, entry), random, values, numbers };
    let mut types = Vec::new();
    for at in 0..STEPS {
        // A long chain soon settles on one value, so it starts again from the inputs now and then.
        writer.values.truncate(if at % 6 == 0 { 1 + INPUTS.len() } else { usize::MAX });
        let ty = types.last().copied().filter(|_| at % 6 != 0).unwrap_or(writer.random.pick(&INPUTS));
        let result = writer.step(ty);
        let cell = writer.builder.ptr_offset(writer.values[0], 8 * at as i64);
        writer.builder.store(cell, result, 1);
        writer.values.push(result);
        types.push(writer.builder.ty(result));
    }
    writer.builder.terminate(Terminator::Return(None));
    (function, types)
}

/// Every NaN reads the same. Nothing where a denormal arose.
fn results(function: &Function, types: &[Type], inputs: &[u64]) -> Option<Vec<u64>> {
    let mut machine = Machine { module: &Module::default(), callees: &[], objects: vec![vec![0; 8 * STEPS]] };
    machine.call(function, [address(0)].iter().chain(inputs).map(|&bits| vec![bits]).collect())?;
    let read = |(cell, &ty): (&[u8; 8], &Type)| {
        let bits = u64::from_le_bytes(*cell);
        let is_nan = (ty == Type::F32 && f32::from_bits(bits as u32).is_nan())
            || (ty == Type::F64 && f64::from_bits(bits).is_nan());
        if is_nan { u64::MAX } else { bits }
    };
    Some(machine.objects[0].as_chunks().0.iter().zip(types).map(read).collect())
}

#[test]
fn rules_keep_every_result() {
    let mut compared = 0;
    for seed in seeds(600) {
        let mut random = Random(seed);
        let (original, types) = function(&mut random);
        let mut simplified = original.clone();
        simplify(&mut simplified);
        for _ in 0..4 {
            let inputs = INPUTS.map(|ty| {
                if ty.scalar.is_float() { float_bits(&mut random, ty.scalar) } else { random.bits(ty.scalar) }
            });
            if let Some(expected) = results(&original, &types, &inputs) {
                let found = results(&simplified, &types, &inputs);
                assert_eq!(found, Some(expected), "seed {seed}, inputs {inputs:x?}:\n{original}\n{simplified}");
                compared += 1;
            }
        }
    }
    assert!(compared > 2 * seeds(600).count());
}
