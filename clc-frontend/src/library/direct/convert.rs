//! `convert_type[_sat][_rounding]`.

use clc_ir::{BinaryOp, Builder, CastOp, Comparison, Scalar, UnaryOp, Value};

use super::values::{bits_of, limits, number};
use crate::library::catalogue::{Rounding, split_width};
use crate::library::{Element, Ty};

#[derive(Clone, Copy, Debug)]
pub struct Conversion {
    pub to: Ty,
    saturates: bool,
    rounding: Rounding,
}

/// Where a rounded value lies from the exact one.
struct Error {
    too_low: Value,
    too_high: Value,
}

impl Conversion {
    pub fn named(name: &str) -> Option<Self> {
        use Element::*;
        let (name, rounding) = Rounding::split(name.strip_prefix("convert_")?);
        let unsaturated = name.strip_suffix("_sat");
        let (name, lanes) = split_width(unsaturated.unwrap_or(name));
        let mut elements = [Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double].into_iter();
        let element = elements.find(|element| element.name() == name)?;
        let default = if element.is_float() { Rounding::NearestEven } else { Rounding::TowardZero };
        (element.is_integer() || unsaturated.is_none()).then_some(Self {
            to: Ty::new(element, lanes.unwrap_or(1)),
            saturates: unsaturated.is_some(),
            rounding: rounding.unwrap_or(default),
        })
    }

    /// The type that the argument is taken as, if it suits.
    pub fn operand(self, args: &[Ty]) -> Option<Ty> {
        let &[Ty { element, lanes, pointer: None }] = args else { return None };
        let from = if element == Element::Bool { Element::Int } else { element };
        (lanes == self.to.lanes && (from.is_integer() || from.is_float())).then(|| Ty::new(from, lanes))
    }

    pub(super) fn lower(self, b: &mut Builder<'_>, from: Element, x: Value) -> Value {
        match (from.is_float(), self.to.element.is_float()) {
            _ if from == self.to.element => x,
            _ if from == Element::Half => {
                let float = b.half_to_float(x);
                self.lower(b, Element::Float, float)
            }
            _ if self.to.element == Element::Half => self.round_to_half(b, from, x),
            (false, false) => self.between_integers(b, from, x),
            (true, false) => self.float_to_integer(b, x),
            (false, true) => self.integer_to_float(b, from, x),
            (true, true) => self.between_floats(b, x),
        }
    }

    fn between_integers(self, b: &mut Builder<'_>, from: Element, mut x: Value) -> Value {
        let (source, target) = (range(from), range(self.to.element));
        if self.saturates && source.0 < target.0 {
            x = b.binary_constant(BinaryOp::SMax, x, target.0 as u64);
        }
        if self.saturates && source.1 > target.1 {
            x = b.binary_constant(if from.is_signed() { BinaryOp::SMin } else { BinaryOp::UMin }, x, target.1 as u64);
        }
        b.resize(x, self.to.element.scalar(), from.is_signed())
    }

    fn float_to_integer(self, b: &mut Builder<'_>, x: Value) -> Value {
        let mut whole = match self.rounding {
            Rounding::TowardZero => x,
            Rounding::NearestEven => b.unary(UnaryOp::Rint, x),
            Rounding::Up => b.unary(UnaryOp::Ceil, x),
            Rounding::Down => b.unary(UnaryOp::Floor, x),
        };
        let to = self.to.element;
        if !self.saturates {
            return truncate(b, whole, to);
        }
        let (least, greatest) = range(to);
        // A NaN becomes the lower limit, which is right for unsigned types.
        let lower = number(b, x, least as f64);
        whole = b.binary(BinaryOp::FMax, whole, lower);
        if to.is_signed() {
            let (is_nan, zero) = (b.compare(Comparison::FUnordered, x, x), number(b, x, 0.0));
            whole = b.select(is_nan, zero, whole);
        }
        if is_exact(to, b.ty(x).scalar) {
            let upper = number(b, x, greatest as f64);
            let clamped = b.binary(BinaryOp::FMin, whole, upper);
            return truncate(b, clamped, to);
        }
        let beyond = number(b, x, (greatest + 1) as f64);
        let overflows = b.compare(Comparison::FLe, beyond, whole);
        let (limit, converted) = (b.constant(self.to.ir(), greatest as u64), truncate(b, whole, to));
        b.select(overflows, limit, converted)
    }

    fn integer_to_float(self, b: &mut Builder<'_>, from: Element, x: Value) -> Value {
        let (to, is_narrow) = (self.to.ir(), from.scalar().bits() < 32);
        let x = if is_narrow { b.resize(x, Scalar::I32, from.is_signed()) } else { x };
        let signed = from.is_signed() || is_narrow;
        let nearest = b.cast(if signed { CastOp::SignedToFloat } else { CastOp::UnsignedToFloat }, x, to);
        if self.rounding == Rounding::NearestEven || is_exact(from, to.scalar) {
            return nearest;
        }
        // The largest integers round to a power of two that does not convert back.
        let beyond = number(b, nearest, (range(from).1 + 1) as f64);
        let converts_back = b.compare(Comparison::FLt, nearest, beyond);
        let overflows = b.unary(UnaryOp::Not, converts_back);
        let back = truncate(b, nearest, from);
        let less = if signed { Comparison::SLt } else { Comparison::ULt };
        let (below, above) = (b.compare(less, back, x), b.compare(less, x, back));
        let too_low = b.binary(BinaryOp::And, below, converts_back);
        let too_high = b.binary(BinaryOp::Or, above, overflows);
        self.redirect(b, nearest, Error { too_low, too_high })
    }

    fn between_floats(self, b: &mut Builder<'_>, x: Value) -> Value {
        let (from, to) = (b.ty(x), self.to.ir());
        let nearest = b.cast(CastOp::FloatResize, x, to);
        if self.rounding == Rounding::NearestEven || to.scalar.bits() >= from.scalar.bits() {
            return nearest;
        }
        let back = b.cast(CastOp::FloatResize, nearest, from);
        let (too_low, too_high) = (b.compare(Comparison::FLt, back, x), b.compare(Comparison::FLt, x, back));
        self.redirect(b, nearest, Error { too_low, too_high })
    }

    fn round_to_half(self, b: &mut Builder<'_>, from: Element, x: Value) -> Value {
        let to_float = Self { to: Ty::new(Element::Float, self.to.lanes), rounding: Rounding::NearestEven, ..self };
        let float = if from.is_float() { b.float_for_half(x) } else { to_float.lower(b, from, x) };
        let nearest = b.to_half(float);
        if self.rounding == Rounding::NearestEven {
            return nearest;
        }
        let back = b.half_to_float(nearest);
        let (too_low, too_high) = (b.compare(Comparison::FLt, back, float), b.compare(Comparison::FLt, float, back));
        self.redirect(b, nearest, Error { too_low, too_high })
    }

    /// Steps to the neighbouring number where rounding to nearest went the wrong way.
    fn redirect(self, b: &mut Builder<'_>, nearest: Value, error: Error) -> Value {
        let bits = bits_of(b, nearest);
        let negative = b.compare_constant(Comparison::SLt, bits, 0);
        let (outward, inward) = (b.binary_constant(BinaryOp::Add, bits, 1), b.binary_constant(BinaryOp::Sub, bits, 1));
        let (is_wrong, neighbour) = match self.rounding {
            Rounding::Up => (error.too_low, b.select(negative, inward, outward)),
            Rounding::Down => (error.too_high, b.select(negative, outward, inward)),
            _ => (b.select(negative, error.too_low, error.too_high), inward),
        };
        let right = b.select(is_wrong, neighbour, bits);
        b.cast(CastOp::Bitcast, right, self.to.ir())
    }
}

fn range(integer: Element) -> (i128, i128) {
    limits(integer.scalar().bits(), integer.is_signed())
}

/// Whether a floating-point type holds every value of an integer type.
fn is_exact(integer: Element, float: Scalar) -> bool {
    integer.scalar().bits() < float.bits()
}

/// Processors convert to 32 signed bits fastest, so narrower types go through those.
fn truncate(b: &mut Builder<'_>, x: Value, to: Element) -> Value {
    let bits = to.scalar().bits();
    let op = if to.is_signed() || bits < 32 { CastOp::FloatToSigned } else { CastOp::FloatToUnsigned };
    let wide = b.cast(op, x, b.ty(x).with_scalar(Scalar::int(bits.max(32))));
    b.resize(wide, to.scalar(), to.is_signed())
}
