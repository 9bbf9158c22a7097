//! The functions of C's maths library, arithmetic that reports overflow, and byte swaps.

use crate::check::Checker;
use crate::check::conversions::Purpose;
use crate::library::{Caller, Element, is_builtin};
use crate::source::Loc;
use crate::tree::{ExprId, Type};

/// A function of C's library, such as `sqrtf` or `lround`, as the built-in that does the same.
pub struct CFunction<'a> {
    builtin: &'a str,
    /// The type of its floating-point parameters, unless it takes any.
    float: Option<Type>,
    gives_long: bool,
}

impl<'a> CFunction<'a> {
    pub fn named(name: &'a str) -> Option<Self> {
        if matches!(name, "isnan" | "isinf" | "isfinite" | "isnormal" | "signbit") {
            return Some(Self { builtin: name, float: None, gives_long: false });
        }
        [("", Type::DOUBLE), ("f", Type::FLOAT), ("l", Type::DOUBLE)].into_iter().find_map(|(suffix, float)| {
            let (builtin, gives_long) = match name.strip_suffix(suffix)? {
                "nearbyint" => ("rint", false),
                "scalbn" => ("ldexp", false),
                "powi" => ("pown", false),
                "lrint" | "llrint" => ("rint", true),
                "lround" | "llround" => ("round", true),
                same => (same, false),
            };
            is_builtin(builtin, Caller::USER).then_some(Self { builtin, float: Some(float), gives_long })
        })
    }
}

/// `add_overflow` and its kin, or one of their forms for a single type, such as `umull_overflow`.
#[derive(Clone, Copy)]
pub struct Overflow {
    function: &'static str,
    operands: Option<Type>,
}

impl Overflow {
    pub fn named(name: &str) -> Option<Self> {
        let stem = name.strip_suffix("_overflow")?;
        let functions = [("add", "__add_overflow"), ("sub", "__sub_overflow"), ("mul", "__mul_overflow")];
        functions.into_iter().find_map(|(operation, function)| {
            let operands = match stem.split_once(operation)? {
                ("", "") => None,
                (sign @ ("s" | "u"), length @ ("" | "l" | "ll")) => {
                    Some(Type::scalar(Element::integer(if length.is_empty() { 32 } else { 64 }, sign == "s")))
                }
                _ => return None,
            };
            Some(Self { function, operands })
        })
    }
}

impl Checker<'_> {
    pub(super) fn call_c_function(&mut self, function: CFunction<'_>, args: &[ExprId], loc: Loc) -> ExprId {
        let CFunction { builtin, float, gives_long } = function;
        let convert = |(index, &arg): (usize, &ExprId)| match float {
            _ if !self.ty(arg).is_number() => arg,
            _ if index == 1 && matches!(builtin, "ldexp" | "pown") => self.convert(arg, Type::INT),
            Some(float) => self.convert(arg, float),
            None => arg,
        };
        let args: Vec<ExprId> = args.iter().enumerate().map(convert).collect();
        let result = self.call_library(builtin, &args, loc);
        if gives_long { self.coerce(result, Type::LONG, Purpose::Return) } else { result }
    }

    /// The operands keep their values: unless both have the result's type, they are widened to 128 bits.
    pub(super) fn with_overflow(&mut self, overflow: Overflow, args: &[ExprId], loc: Loc) -> ExprId {
        let Some(result) = self.tree.types.pointee(self.ty(args[2])).filter(|to| to.ty.element().is_integer()) else {
            return self.fail_on(loc, "the result must be a pointer to an integer ({} invalid)", self.ty(args[2]));
        };
        let mut operands = [args[0], args[1]].map(|operand| match overflow.operands {
            Some(ty) => self.coerce(operand, ty, Purpose::Pass),
            None if self.ty(operand).is_integer() => operand,
            None => self.fail_on(loc, "the operands must be integers ({} invalid)", self.ty(operand)),
        });
        if operands.iter().any(|&operand| self.ty(operand) != result.ty) {
            operands = operands.map(|operand| self.call_library("__widen", &[operand], loc));
        }
        self.call_library(overflow.function, &[operands[0], operands[1], args[2]], loc)
    }

    pub(super) fn swap_bytes(&mut self, operand: ExprId, ty: Type, loc: Loc) -> ExprId {
        let value = self.coerce(operand, ty, Purpose::Pass);
        match self.tree.constant(value) {
            Some(bits) => {
                let swapped = bits.swap_bytes() >> (64 - ty.element().scalar().bits());
                self.constant(swapped, ty, loc)
            }
            None => self.call_library("__swap_bytes", &[value], loc),
        }
    }
}
