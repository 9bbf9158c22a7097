//! What straight-line IR means, in plain Rust.

use clc_ir::{
    BinaryOp, CastOp, Comparison, Function, Inst, Op, Scalar, SecondaryMap, UnaryOp, Value, half_bits, half_value,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Lane {
    Bits(u64),
    /// Any NaN.
    Nan,
    /// An estimate of this number.
    Near(f64),
    Any,
}

impl Lane {
    pub fn allows(self, scalar: Scalar, bits: u64) -> bool {
        match self {
            Self::Bits(expected) => bits == expected,
            Self::Nan => float(scalar, bits).is_nan(),
            Self::Near(exact) => (float(scalar, bits) / exact - 1.0).abs() < 1.0 / 2048.0,
            Self::Any => true,
        }
    }

    fn bits(self) -> Option<u64> {
        if let Self::Bits(bits) = self { Some(bits) } else { None }
    }
}

pub(super) struct Stored {
    pub by: Value,
    pub offset: usize,
    pub scalar: Scalar,
    pub lane: Lane,
}

fn float(scalar: Scalar, bits: u64) -> f64 {
    if scalar == Scalar::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

pub(super) fn float_bits(scalar: Scalar, number: f64) -> u64 {
    if scalar == Scalar::F32 { (number as f32).to_bits().into() } else { number.to_bits() }
}

/// Rounding through `f64` is exact for one `f32` sum, product, quotient or root.
fn rounded(scalar: Scalar, number: f64) -> Lane {
    if number.is_nan() { Lane::Nan } else { Lane::Bits(float_bits(scalar, number)) }
}

pub(super) fn read(memory: &[u8], offset: usize, scalar: Scalar) -> u64 {
    memory[offset..][..scalar.bytes() as usize].iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// The stores, in order, of a function that is given the address of `memory` and reads nothing that it stores.
pub(super) fn run(function: &Function, memory: &[u8], has_fma: bool) -> Vec<Stored> {
    let base = memory.as_ptr().addr() as u64;
    let mut known = SecondaryMap::<Value, Vec<Lane>>::new();
    known[function.params()[0]] = vec![Lane::Bits(base)];
    let mut stores = Vec::new();
    for &value in &function[function.entry].insts {
        let inst = &function[value];
        let args: Vec<Vec<Lane>> =
            inst.args.iter().map(|&arg| constant(function, arg).unwrap_or_else(|| known[arg].clone())).collect();
        let offset = |lane: usize, scalar: Scalar| {
            let step = match inst.op {
                Op::Gather { scale } | Op::Scatter { scale } => function
                    .ty(inst.args[1])
                    .scalar
                    .sign_extend(args[1][lane].bits().unwrap())
                    .wrapping_mul(scale.into()) as u64,
                _ => lane as u64 * u64::from(scalar.bytes()),
            };
            args[0][0].bits().unwrap().wrapping_add(step).wrapping_sub(base) as usize
        };
        let is_active =
            |lane: usize| matches!(inst.op, Op::Load(_) | Op::Store(_)) || args[args.len() - 1][lane] == Lane::Bits(1);
        if inst.op.has_effect() {
            let data = if matches!(inst.op, Op::Scatter { .. }) { 2 } else { 1 };
            let scalar = function.ty(inst.args[data]).scalar;
            let active = args[data].iter().enumerate().filter(|&(at, _)| is_active(at));
            stores.extend(active.map(|(at, &lane)| Stored { by: value, offset: offset(at, scalar), scalar, lane }));
        } else if inst.op.reads_memory() {
            let scalar = inst.ty.scalar;
            let lane =
                |at| if is_active(at) { Lane::Bits(read(memory, offset(at, scalar), scalar)) } else { Lane::Any };
            known[value] = (0..inst.ty.lanes.into()).map(lane).collect();
        } else {
            known[value] = compute(function, inst, &args, has_fma);
        }
    }
    stores
}

fn constant(function: &Function, value: Value) -> Option<Vec<Lane>> {
    let lanes = function.ty(value).lanes.into();
    match function[value].op {
        Op::Const(bits) => Some(vec![Lane::Bits(bits); lanes]),
        Op::ConstLanes(list) => Some(function.lanes(list).iter().map(|&bits| Lane::Bits(bits)).collect()),
        Op::Undef => Some(vec![Lane::Any; lanes]),
        _ => None,
    }
}

fn compute(function: &Function, inst: &Inst, args: &[Vec<Lane>], has_fma: bool) -> Vec<Lane> {
    let (from, to) = (function.ty(inst.args[0]).scalar, inst.ty.scalar);
    let lanes = 0..usize::from(inst.ty.lanes);
    let is_set = |lane: &Lane| *lane == Lane::Bits(1);
    match inst.op {
        Op::Splat => lanes.map(|_| args[0][0]).collect(),
        Op::Build => args.concat(),
        Op::Extract(lane) => vec![args[0][usize::from(lane)]],
        Op::Insert(lane) => lanes.map(|at| if at == usize::from(lane) { args[1][0] } else { args[0][at] }).collect(),
        Op::Shuffle(list) => {
            let both = args.concat();
            function.lanes(list).iter().map(|&lane| both.get(lane as usize).copied().unwrap_or(Lane::Any)).collect()
        }
        Op::Permute => args[1].iter().map(|index| args[0][index.bits().unwrap() as usize % args[0].len()]).collect(),
        Op::Select => {
            let chosen =
                |at: usize| args[0][at % args[0].len()].bits().map_or(Lane::Any, |bit| args[2 - bit as usize][at]);
            lanes.map(chosen).collect()
        }
        Op::MaskBits => vec![Lane::Bits(args[0].iter().rfold(0, |bits, lane| bits << 1 | u64::from(is_set(lane))))],
        Op::AnyLane => vec![Lane::Bits(args[0].iter().any(is_set).into())],
        Op::AllLanes => vec![Lane::Bits(args[0].iter().all(is_set).into())],
        Op::Cast(CastOp::Bitcast) => {
            let bytes_of = |lane: &Lane| lane.bits().unwrap().to_le_bytes().into_iter().take(from.bytes() as usize);
            let bytes: Vec<u8> = args[0].iter().flat_map(bytes_of).collect();
            lanes.map(|at| Lane::Bits(read(&bytes, at * to.bytes() as usize, to))).collect()
        }
        op => {
            let operands = |at: usize| args.iter().map(|arg| arg[at].bits()).collect::<Option<Vec<u64>>>();
            let lane =
                |at| match operands(at).map_or(Lane::Any, |operands| arithmetic(op, from, to, &operands, has_fma)) {
                    Lane::Bits(bits) => Lane::Bits(bits & to.all_ones()),
                    other => other,
                };
            lanes.map(lane).collect()
        }
    }
}

fn arithmetic(op: Op, from: Scalar, to: Scalar, operands: &[u64], has_fma: bool) -> Lane {
    match (op, operands) {
        (Op::Unary(op), &[a]) => unary(op, from, a),
        (Op::Binary(op), &[a, b]) => binary(op, from, a, b),
        (Op::PtrAdd, &[a, b]) => Lane::Bits(a.wrapping_add(b)),
        (Op::Compare(comparison), &[a, b]) => Lane::Bits(compare(comparison, from, a, b).into()),
        (Op::Cast(op), &[a]) => cast(op, from, to, a),
        (Op::MulAdd, &[a, b, c]) if !has_fma => binary(BinaryOp::FMul, from, a, b)
            .bits()
            .map_or(Lane::Nan, |product| binary(BinaryOp::FAdd, from, product, c)),
        (Op::Fma | Op::MulAdd, &[a, b, c]) => {
            let [a, b, c] = [a, b, c].map(|bits| float(from, bits));
            rounded(
                from,
                if from == Scalar::F32 { (a as f32).mul_add(b as f32, c as f32).into() } else { a.mul_add(b, c) },
            )
        }
        _ => panic!("{op:?} has no reference"),
    }
}

fn unary(op: UnaryOp, scalar: Scalar, a: u64) -> Lane {
    let (x, sign) = (float(scalar, a), 1 << (scalar.bits() - 1));
    let estimate = |exact: f64| {
        let is_normal = |number: f64| (2.0 * f64::from(f32::MIN_POSITIVE)..1e37).contains(&number.abs());
        if is_normal(x) && is_normal(exact) { Lane::Near(exact) } else { Lane::Any }
    };
    match op {
        UnaryOp::Not => Lane::Bits(!a),
        UnaryOp::Neg => Lane::Bits(a.wrapping_neg()),
        UnaryOp::Abs => Lane::Bits(scalar.sign_extend(a).unsigned_abs()),
        UnaryOp::LeadingZeros => Lane::Bits((a.leading_zeros() + scalar.bits() - 64).into()),
        UnaryOp::TrailingZeros => Lane::Bits(a.trailing_zeros().min(scalar.bits()).into()),
        UnaryOp::PopCount => Lane::Bits(a.count_ones().into()),
        UnaryOp::FNeg => Lane::Bits(a ^ sign),
        UnaryOp::FAbs => Lane::Bits(a & !sign),
        UnaryOp::Sqrt => rounded(scalar, x.sqrt()),
        UnaryOp::Floor => rounded(scalar, x.floor()),
        UnaryOp::Ceil => rounded(scalar, x.ceil()),
        UnaryOp::Trunc => rounded(scalar, x.trunc()),
        UnaryOp::Rint => rounded(scalar, x.round_ties_even()),
        UnaryOp::RecipEstimate => estimate(1.0 / x),
        UnaryOp::RsqrtEstimate => estimate(1.0 / x.sqrt()),
        UnaryOp::RoundToHalf => rounded(scalar, half_value(half_bits(x))),
    }
}

fn binary(op: BinaryOp, scalar: Scalar, a: u64, b: u64) -> Lane {
    let (signed_a, signed_b) = (scalar.sign_extend(a), scalar.sign_extend(b));
    let (x, y) = (float(scalar, a), float(scalar, b));
    let width = scalar.bits();
    let count = (b % u64::from(width)) as u32;
    let signed_divisor = if b == 0 { 1 } else { signed_b };
    Lane::Bits(match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::SMulHigh => ((i128::from(signed_a) * i128::from(signed_b)) >> width) as u64,
        BinaryOp::UMulHigh => ((u128::from(a) * u128::from(b)) >> width) as u64,
        BinaryOp::SDiv => signed_a.wrapping_div(signed_divisor) as u64,
        BinaryOp::SRem => signed_a.wrapping_rem(signed_divisor) as u64,
        BinaryOp::UDiv => a / b.max(1),
        BinaryOp::URem => a % b.max(1),
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl => a << count,
        BinaryOp::LShr => a >> count,
        BinaryOp::AShr => (signed_a >> count) as u64,
        BinaryOp::RotateLeft => a << count | a >> ((width - count) % width),
        BinaryOp::SMin => signed_a.min(signed_b) as u64,
        BinaryOp::SMax => signed_a.max(signed_b) as u64,
        BinaryOp::UMin => a.min(b),
        BinaryOp::UMax => a.max(b),
        BinaryOp::FAdd => return rounded(scalar, x + y),
        BinaryOp::FSub => return rounded(scalar, x - y),
        BinaryOp::FMul => return rounded(scalar, x * y),
        BinaryOp::FDiv => return rounded(scalar, x / y),
        BinaryOp::FScale if !(0.25..=4.0).contains(&x.abs()) || y.fract() != 0.0 || y.abs() > 190.0 => {
            return Lane::Any;
        }
        BinaryOp::FScale => return rounded(scalar, x * 2f64.powi(y as i32)),
        BinaryOp::FMin if x < y => a,
        BinaryOp::FMax if x > y => a,
        BinaryOp::FMin | BinaryOp::FMax => b,
    })
}

fn compare(comparison: Comparison, scalar: Scalar, a: u64, b: u64) -> bool {
    let (x, y) = (float(scalar, a), float(scalar, b));
    match comparison {
        Comparison::Eq => a == b,
        Comparison::Ne => a != b,
        Comparison::SLt => scalar.sign_extend(a) < scalar.sign_extend(b),
        Comparison::SLe => scalar.sign_extend(a) <= scalar.sign_extend(b),
        Comparison::ULt => a < b,
        Comparison::ULe => a <= b,
        Comparison::FEq => x == y,
        Comparison::FNe => x != y,
        Comparison::FLt => x < y,
        Comparison::FLe => x <= y,
        Comparison::FUnordered => x.is_nan() || y.is_nan(),
    }
}

fn cast(op: CastOp, from: Scalar, to: Scalar, a: u64) -> Lane {
    let to_float = |number: i128| {
        Lane::Bits(if to == Scalar::F32 { (number as f32).to_bits().into() } else { (number as f64).to_bits() })
    };
    let to_integer = |least: i128| {
        let number = float(from, a);
        let fits = !number.is_nan() && (least..least + (1 << to.bits())).contains(&(number as i128));
        if fits { Lane::Bits(number as i128 as u64) } else { Lane::Any }
    };
    match op {
        CastOp::Truncate | CastOp::ZeroExtend | CastOp::Bitcast => Lane::Bits(a),
        CastOp::SignExtend => Lane::Bits(from.sign_extend(a) as u64),
        CastOp::FloatResize => rounded(to, float(from, a)),
        CastOp::FloatToSigned => to_integer(-(1 << (to.bits() - 1))),
        CastOp::FloatToUnsigned => to_integer(0),
        CastOp::SignedToFloat => to_float(from.sign_extend(a).into()),
        CastOp::UnsignedToFloat => to_float(a.into()),
        CastOp::HalfToFloat => rounded(to, half_value(a)),
        CastOp::FloatToHalf if float(from, a).is_nan() => Lane::Any,
        CastOp::FloatToHalf => Lane::Bits(half_bits(float(from, a))),
        CastOp::ToSpace => panic!("{op:?} has no reference"),
    }
}
