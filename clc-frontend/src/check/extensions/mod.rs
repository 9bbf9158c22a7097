//! The `__builtin_` functions that must be constant or that take any type, each written in terms of ordinary nodes
//! and the library's hidden functions. The library has the others whole.

mod memory;
mod numbers;

use clc_ir::UnaryOp;

use super::Checker;
use super::conversions::Purpose;
use super::type_rules::is_vector_length;
use crate::library::{Caller, Element, is_builtin};
use crate::source::Loc;
use crate::tree::{ExprId, ExprKind, Stmt, Type, evaluate, fold};
use numbers::{CFunction, Overflow};

#[derive(Clone, Copy)]
enum Extension {
    Float(Element, f64),
    /// Evaluates nothing and gives nothing.
    Hint,
    /// Evaluates its arguments and gives nothing.
    Prefetch,
    /// Gives its first argument.
    Identity,
    Expect,
    IsConstant,
    Choose,
    CountBits(UnaryOp, Type),
    SwapBytes(Type),
    Overflow(Overflow),
    Load,
    Store,
    Copy,
    Move,
    Fill,
    Compare,
    Shuffle,
    Printf,
}

impl Extension {
    fn named(name: &str) -> Option<Self> {
        let counted = match name.as_bytes().last() {
            Some(b's') => Type::scalar(Element::UShort),
            Some(b'l') => Type::ULONG,
            _ => Type::UINT,
        };
        Some(match name {
            "inff" | "huge_valf" => Self::Float(Element::Float, f64::INFINITY),
            "inf" | "huge_val" => Self::Float(Element::Double, f64::INFINITY),
            "nanf" => Self::Float(Element::Float, f64::NAN),
            "nan" => Self::Float(Element::Double, f64::NAN),
            "assume" | "unreachable" | "trap" | "debugtrap" => Self::Hint,
            "prefetch" => Self::Prefetch,
            "assume_aligned" | "unpredictable" => Self::Identity,
            "expect" | "expect_with_probability" => Self::Expect,
            "constant_p" => Self::IsConstant,
            "choose_expr" => Self::Choose,
            "clzs" | "clz" | "clzl" | "clzll" => Self::CountBits(UnaryOp::LeadingZeros, counted),
            "ctzs" | "ctz" | "ctzl" | "ctzll" => Self::CountBits(UnaryOp::TrailingZeros, counted),
            "popcount" | "popcountl" | "popcountll" => Self::CountBits(UnaryOp::PopCount, counted),
            "bswap16" => Self::SwapBytes(Type::scalar(Element::UShort)),
            "bswap32" => Self::SwapBytes(Type::UINT),
            "bswap64" => Self::SwapBytes(Type::ULONG),
            "nontemporal_load" => Self::Load,
            "nontemporal_store" => Self::Store,
            "memcpy" | "memcpy_inline" => Self::Copy,
            "memmove" => Self::Move,
            "memset" | "memset_inline" => Self::Fill,
            "memcmp" => Self::Compare,
            "shufflevector" => Self::Shuffle,
            "printf" => Self::Printf,
            _ => Self::Overflow(Overflow::named(name)?),
        })
    }

    /// The least and the most that it takes.
    fn argument_counts(self) -> (usize, usize) {
        match self {
            Self::Float(..) | Self::Hint | Self::Shuffle | Self::Printf => (0, usize::MAX),
            Self::IsConstant | Self::CountBits(..) | Self::SwapBytes(_) | Self::Load => (1, 1),
            Self::Prefetch | Self::Identity => (1, 3),
            Self::Store => (2, 2),
            Self::Expect => (2, 3),
            Self::Choose | Self::Overflow(_) | Self::Copy | Self::Move | Self::Fill | Self::Compare => (3, 3),
        }
    }
}

/// The answer of `__has_builtin`.
pub fn has_builtin(name: &str) -> bool {
    let is_read_by_parser = |stem| matches!(stem, "astype" | "convertvector" | "offsetof" | "types_compatible_p");
    let is_extension =
        |stem| is_read_by_parser(stem) || Extension::named(stem).is_some() || CFunction::named(stem).is_some();
    name.starts_with("__") && is_builtin(name, Caller::USER)
        || name.strip_prefix("__builtin_").is_some_and(is_extension)
}

impl Checker<'_> {
    /// A call of `__builtin_` followed by `name`, unless there is no such function.
    pub(super) fn call_extension(&mut self, name: &str, args: &[ExprId], loc: Loc) -> Option<ExprId> {
        let Some(extension) = Extension::named(name) else {
            return CFunction::named(name).map(|function| self.call_c_function(function, args, loc));
        };
        let (least, most) = extension.argument_counts();
        if !self.check_count(args.len().clamp(least, most), args, loc) {
            return Some(self.poison(loc));
        }
        Some(match extension {
            Extension::Float(element, number) => {
                self.constant(fold::from_float(element, number), Type::scalar(element), loc)
            }
            Extension::Hint => self.sequence(Vec::new(), None, loc),
            Extension::Prefetch => self.sequence(args.iter().copied().map(Stmt::Expr).collect(), None, loc),
            Extension::Identity => args[0],
            Extension::Expect => {
                let value = self.coerce(args[0], Type::LONG, Purpose::Pass);
                // A stated probability may be low, so it gives no hint.
                match self.known_truth(args[1]).filter(|_| args.len() == 2 && self.tree.constant(value).is_none()) {
                    Some(likely) => self.value(ExprKind::Expect(value, likely), Type::LONG, loc),
                    None => value,
                }
            }
            Extension::IsConstant => {
                self.constant(evaluate::scalar(&self.tree, args[0]).is_some().into(), Type::INT, loc)
            }
            Extension::Choose => args[if self.integer_constant(args[0], "the condition") == Some(0) { 2 } else { 1 }],
            Extension::CountBits(op, ty) => {
                let value = self.coerce(args[0], ty, Purpose::Pass);
                let count = self.unary(op, value, loc);
                self.convert(count, Type::INT)
            }
            Extension::SwapBytes(ty) => self.swap_bytes(args[0], ty, loc),
            Extension::Overflow(overflow) => self.with_overflow(overflow, args, loc),
            Extension::Load => self.deref(args[0], loc),
            Extension::Store => {
                let place = self.deref(args[1], loc);
                self.assign(place, args[0], loc)
            }
            Extension::Copy => self.copy_memory(args, loc),
            Extension::Move => self.move_memory(args, loc),
            Extension::Fill => self.fill_memory(args, loc),
            Extension::Compare => self.compare_memory(args, loc),
            Extension::Shuffle => self.shuffle_vector(args, loc),
            Extension::Printf => self.printf(args, loc),
        })
    }

    fn shuffle_vector(&mut self, args: &[ExprId], loc: Loc) -> ExprId {
        let (a, b, indices) = match *args {
            [a, b, ref indices @ ..] if self.ty(a).is_vector() && self.ty(a) == self.ty(b) => (a, b, indices),
            _ => return self.fail(loc, "the first two arguments must be vectors of the same type"),
        };
        if !is_vector_length(indices.len() as i128) {
            return self.fail(loc, "a vector must have 2, 3, 4, 8 or 16 elements");
        }
        let ty = self.ty(a);
        let lanes = i128::from(ty.lanes());
        let [(a, set_a), (b, set_b)] = [a, b].map(|vector| self.temporary(vector));
        let pick = |&index: &ExprId| match self.known_integer(index) {
            Some(lane) if (-1..2 * lanes).contains(&lane) => {
                let vector = self.variable(if lane < lanes { a } else { b }, loc);
                self.pick_lanes(vector, &[(lane.max(0) % lanes) as u8], loc)
            }
            _ => self.fail(self.loc(index), "the index must be a constant that names a lane of either vector"),
        };
        let parts: Vec<ExprId> = indices.iter().map(pick).collect();
        let result = self.vector_literal(Type::Basic(ty.element(), parts.len() as u8), &parts, loc);
        self.sequence(vec![set_a, set_b], Some(result), loc)
    }
}
