//! The `__builtin_` functions that must be constant or that take any type, each written in terms of ordinary nodes.
//! The library has the others.

use clc_ir::{UnaryOp, Unroll};

use super::conversions::Purpose;
use super::type_rules::is_vector_length;
use super::{Checker, Operator};
use crate::library::{Caller, Element, is_builtin};
use crate::source::Loc;
use crate::tree::{Arithmetic, ExprId, ExprKind, Loop, Qualified, Relation, Stmt, Type, evaluate, fold};

#[derive(Clone, Copy)]
enum Extension {
    Float(Element, f64),
    /// Evaluates nothing and gives nothing.
    Hint,
    Expect,
    IsConstant,
    Choose,
    CountBits(UnaryOp, Type),
    Load,
    Store,
    Copy,
    Fill,
}

impl Extension {
    fn named(name: &str) -> Option<Self> {
        let counted = if name.ends_with('l') { Type::ULONG } else { Type::UINT };
        Some(match name {
            "inff" | "huge_valf" => Self::Float(Element::Float, f64::INFINITY),
            "inf" | "huge_val" => Self::Float(Element::Double, f64::INFINITY),
            "nanf" => Self::Float(Element::Float, f64::NAN),
            "nan" => Self::Float(Element::Double, f64::NAN),
            "assume" | "unreachable" | "trap" | "prefetch" => Self::Hint,
            "expect" => Self::Expect,
            "constant_p" => Self::IsConstant,
            "choose_expr" => Self::Choose,
            "clz" | "clzl" | "clzll" => Self::CountBits(UnaryOp::LeadingZeros, counted),
            "ctz" | "ctzl" | "ctzll" => Self::CountBits(UnaryOp::TrailingZeros, counted),
            "popcount" | "popcountl" | "popcountll" => Self::CountBits(UnaryOp::PopCount, counted),
            "nontemporal_load" => Self::Load,
            "nontemporal_store" => Self::Store,
            "memcpy" => Self::Copy,
            "memset" => Self::Fill,
            _ => return None,
        })
    }

    fn argument_count(self) -> Option<usize> {
        match self {
            Self::Float(..) | Self::Hint => None,
            Self::IsConstant | Self::CountBits(..) | Self::Load => Some(1),
            Self::Expect | Self::Store => Some(2),
            Self::Choose | Self::Copy | Self::Fill => Some(3),
        }
    }
}

/// The answer of `__has_builtin`.
pub fn has_builtin(name: &str) -> bool {
    let Some(stem) = name.strip_prefix("__builtin_") else {
        return name.starts_with("__") && is_builtin(name, Caller::User);
    };
    let in_library =
        [name, stem, stem.strip_suffix('f').unwrap_or(stem)].iter().any(|name| is_builtin(name, Caller::User));
    let special = [
        "assume_aligned",
        "astype",
        "convertvector",
        "offsetof",
        "printf",
        "shufflevector",
        "types_compatible_p",
        "unpredictable",
    ];
    in_library || special.contains(&stem) || Extension::named(stem).is_some()
}

impl Checker<'_> {
    /// A call of `__builtin_` followed by `name`, unless there is no such function.
    pub(super) fn call_extension(&mut self, name: &str, args: &[ExprId], loc: Loc) -> Option<ExprId> {
        let Some(extension) = Extension::named(name) else {
            return match name {
                "printf" => Some(self.printf(args, loc)),
                "shufflevector" => Some(self.shuffle_vector(args, loc)),
                "assume_aligned" | "unpredictable" => args.first().copied(),
                _ => self.call_c_function(name, args, loc),
            };
        };
        if extension.argument_count().is_some_and(|count| !self.check_count(count, args, loc)) {
            return Some(self.poison(loc));
        }
        Some(match extension {
            Extension::Float(element, number) => {
                self.constant(fold::from_float(element, number), Type::scalar(element), loc)
            }
            Extension::Hint => self.sequence(Vec::new(), None, loc),
            Extension::Expect => {
                let value = self.coerce(args[0], Type::LONG, Purpose::Pass);
                match self.known_truth(args[1]).filter(|_| self.tree.constant(value).is_none()) {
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
            Extension::Load => self.deref(args[0], loc),
            Extension::Store => {
                let place = self.deref(args[1], loc);
                self.assign(place, args[0], loc)
            }
            Extension::Copy | Extension::Fill => self.write_memory(matches!(extension, Extension::Copy), args, loc),
        })
    }

    /// A function of C's library, such as `sqrtf` or `sqrt`, as the built-in that does the same.
    fn call_c_function(&mut self, name: &str, args: &[ExprId], loc: Loc) -> Option<ExprId> {
        let is_known = |name| is_builtin(name, self.caller);
        let (name, float) = match name {
            "isnan" | "isinf" | "isfinite" | "isnormal" | "signbit" => (name, self.ty(*args.first()?)),
            _ if is_known(name) => (name, Type::DOUBLE),
            _ => (name.strip_suffix('f')?, Type::FLOAT),
        };
        let keeps_type = |index: usize, ty: Type| !ty.is_number() || (name == "ldexp" && index == 1);
        let convert = |(index, &arg)| if keeps_type(index, self.ty(arg)) { arg } else { self.convert(arg, float) };
        let args: Vec<ExprId> = args.iter().enumerate().map(convert).collect();
        Some(self.call_builtin(self.resolve(name, &args).ok()?, &args, loc))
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

    /// The pointer, as one to `target` in the same address space.
    fn retarget(&mut self, pointer: ExprId, target: Type) -> ExprId {
        let Some(old) = self.tree.types.pointee(self.ty(pointer)) else {
            return self.fail_on(self.loc(pointer), "passing {} where a pointer is required", self.ty(pointer));
        };
        let ty = self.tree.types.pointer_to(Qualified { ty: target, ..old }.aligned(1));
        self.convert(pointer, ty)
    }

    /// `memcpy` or `memset`: one copy where the size is known, otherwise a loop over bytes.
    fn write_memory(&mut self, copies: bool, args: &[ExprId], loc: Loc) -> ExprId {
        let size = self.coerce(args[2], Type::ULONG, Purpose::Pass);
        let (unit, count) = match self.tree.constant(size).filter(|_| copies) {
            Some(bytes) => (self.sized_array_type(Type::UCHAR.into(), Some(bytes), loc).ty, None),
            None => (Type::UCHAR, Some(size)),
        };
        let target = self.retarget(args[0], unit);
        let source = if copies { self.retarget(args[1], unit) } else { self.coerce(args[1], unit, Purpose::Pass) };
        if self.tree.types.pointee(self.ty(target)).is_some_and(Qualified::is_read_only) {
            return self.fail_on(loc, "cannot write through {}", self.ty(args[0]));
        }
        let [(target, set_target), (source, set_source)] = [target, source].map(|value| self.temporary(value));
        let mut statements = vec![set_target, set_source];
        let (to, from) = (self.variable(target, loc), self.variable(source, loc));
        if let Some(count) = count {
            let (left, set_left) = self.temporary(count);
            let [test, step, to_index, from_index] = [(); 4].map(|()| self.variable(left, loc));
            let zero = self.constant(0, Type::ULONG, loc);
            let condition = Some(self.binary(Operator::Relation(Relation::Ne), test, zero, loc));
            let step = self.increment(Arithmetic::Sub, step, false, loc);
            let to = self.subscript(to, to_index, loc);
            let from = if copies { self.subscript(from, from_index, loc) } else { from };
            let body = Stmt::Block(vec![Stmt::Expr(step), Stmt::Expr(self.assign(to, from, loc))]);
            let (next, exit) = (self.flow.new_label(), self.flow.new_label());
            let bytes = Loop { condition, tests_first: true, body, step: None, next, exit, unroll: Unroll::Auto };
            statements.extend([set_left, Stmt::Loop(Box::new(bytes))]);
        } else {
            let (to, from) = (self.deref(to, loc), self.deref(from, loc));
            let contents = self.value(ExprKind::Load(from), unit, loc);
            statements.push(Stmt::Expr(self.value(ExprKind::Assign(to, contents), unit, loc)));
        }
        let start = self.variable(target, loc);
        let start = self.rvalue(start);
        let result = self.retarget(start, Type::VOID);
        self.sequence(statements, Some(result), loc)
    }
}
