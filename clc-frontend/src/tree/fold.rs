//! Arithmetic on one lane of a constant, held as `ExprKind::Constant` holds it.

use std::cmp::Ordering;

use clc_ir::UnaryOp;

use clc_ir::{Precision, half_bits, half_value};

use super::{Arithmetic, Relation, Type, element_bytes};
use crate::library::Element;

/// Keeps the bits that the type has, and extends them as its sign says.
pub fn wrap(element: Element, bits: u64) -> u64 {
    let scalar = element.scalar();
    if element.is_signed() { scalar.sign_extend(bits) as u64 } else { bits & scalar.all_ones() }
}

pub fn to_integer(element: Element, bits: u64) -> i128 {
    if element.is_signed() { (bits as i64).into() } else { bits.into() }
}

pub fn fits(element: Element, number: i128) -> bool {
    to_integer(element, wrap(element, number as u64)) == number
}

fn to_float(element: Element, bits: u64) -> f64 {
    element.scalar().precision().map_or_else(|| half_value(bits), |precision| precision.value_of(bits))
}

pub fn from_float(element: Element, number: f64) -> u64 {
    element.scalar().precision().map_or_else(|| half_bits(number), |precision| precision.bits_of(number))
}

pub fn is_true(element: Element, bits: u64) -> bool {
    if element.is_float() { to_float(element, bits) != 0.0 } else { bits != 0 }
}

/// What a comparison of this type gives: vectors have all bits set for true.
pub fn truth(ty: Type, holds: bool) -> u64 {
    if ty.is_vector() { u64::from(holds).wrapping_neg() } else { holds.into() }
}

pub fn convert(from: Element, to: Element, bits: u64) -> u64 {
    match (from.is_float(), to.scalar().precision()) {
        _ if from == to => bits,
        _ if to == Element::Bool => is_true(from, bits).into(),
        (true, _) if to.is_float() => from_float(to, to_float(from, bits)),
        (false, _) if to == Element::Half => half_bits(to_integer(from, bits) as f64),
        (true, _) => wrap(to, to_float(from, bits) as i128 as u64),
        // Straight from the integer, as going through a double would round twice.
        (false, Some(Precision::Single)) => (to_integer(from, bits) as f32).to_bits().into(),
        (false, Some(Precision::Double)) => (to_integer(from, bits) as f64).to_bits(),
        (false, None) => wrap(to, bits),
    }
}

pub fn unary(op: UnaryOp, element: Element, bits: u64) -> Option<u64> {
    let width = 8 * element_bytes(element);
    let unsigned = bits & element.scalar().all_ones();
    let result = match op {
        UnaryOp::Not => !bits,
        UnaryOp::Neg => bits.wrapping_neg(),
        UnaryOp::FNeg => bits ^ 1 << (width - 1),
        UnaryOp::LeadingZeros => (unsigned.leading_zeros() + width - 64).into(),
        UnaryOp::TrailingZeros => unsigned.trailing_zeros().min(width).into(),
        UnaryOp::PopCount => unsigned.count_ones().into(),
        _ => return None,
    };
    Some(wrap(element, result))
}

/// Gives nothing for an integer division by zero.
pub fn binary(op: Arithmetic, element: Element, a: u64, b: u64) -> Option<u64> {
    if element.is_float() {
        // A double has more than twice a float's digits, so rounding twice gives what rounding once would.
        let (a, b) = (to_float(element, a), to_float(element, b));
        let result = match op {
            Arithmetic::Add => a + b,
            Arithmetic::Sub => a - b,
            Arithmetic::Mul => a * b,
            Arithmetic::Div => a / b,
            _ => return None,
        };
        return Some(from_float(element, if result.is_nan() { f64::NAN } else { result }));
    }
    let count = b % u64::from(8 * element_bytes(element));
    let result = match op {
        Arithmetic::Add => a.wrapping_add(b),
        Arithmetic::Sub => a.wrapping_sub(b),
        Arithmetic::Mul => a.wrapping_mul(b),
        Arithmetic::Div => to_integer(element, a).checked_div(to_integer(element, b))? as u64,
        Arithmetic::Rem => to_integer(element, a).checked_rem(to_integer(element, b))? as u64,
        Arithmetic::And => a & b,
        Arithmetic::Or => a | b,
        Arithmetic::Xor => a ^ b,
        Arithmetic::Shl => a << count,
        Arithmetic::Shr => (to_integer(element, a) >> count) as u64,
    };
    Some(wrap(element, result))
}

pub fn compare(relation: Relation, element: Element, a: u64, b: u64) -> bool {
    let order = match element.is_float() {
        true => to_float(element, a).partial_cmp(&to_float(element, b)),
        false => Some(to_integer(element, a).cmp(&to_integer(element, b))),
    };
    match relation {
        Relation::Eq => order.is_some_and(Ordering::is_eq),
        Relation::Ne => order.is_none_or(Ordering::is_ne),
        Relation::Lt => order.is_some_and(Ordering::is_lt),
        Relation::Le => order.is_some_and(Ordering::is_le),
        Relation::Gt => order.is_some_and(Ordering::is_gt),
        Relation::Ge => order.is_some_and(Ordering::is_ge),
    }
}
