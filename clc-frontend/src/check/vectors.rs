//! Vector literals, swizzles and subscripts, and reinterpreting one type as another.

use smallvec::SmallVec;

use super::Checker;
use super::conversions::Purpose;
use super::type_rules::is_vector_length;
use crate::interner::Symbol;
use crate::source::Loc;
use crate::tree::{Arithmetic, Category, Expr, ExprId, ExprKind, Lanes, Type, evaluate};

type LaneNumbers = SmallVec<[u8; 16]>;

/// The lanes that a component name picks from a vector of `count` lanes.
fn named_lanes(name: &str, count: u8) -> Result<LaneNumbers, String> {
    let half = count.div_ceil(2);
    let from = |letters: &str, alphabet: &str| -> Option<LaneNumbers> {
        letters.chars().map(|letter| alphabet.find(letter).map(|lane| lane as u8)).collect()
    };
    let lanes = match name {
        "lo" => return Ok((0..half).collect()),
        "hi" => return Ok((half..2 * half).collect()),
        "even" => return Ok((0..half).map(|lane| 2 * lane).collect()),
        "odd" => return Ok((0..half).map(|lane| 2 * lane + 1).collect()),
        _ => match name.strip_prefix(['s', 'S']) {
            Some(digits) => digits.chars().map(|digit| digit.to_digit(16).map(|lane| lane as u8)).collect(),
            None => from(name, "xyzw").or_else(|| from(name, "rgba")),
        },
    };
    match lanes {
        None => Err(format!("illegal vector component name '{name}'")),
        Some(lanes) if lanes.iter().any(|&lane| lane >= count) => Err("vector component access exceeds type {}".into()),
        Some(lanes) if lanes.len() != 1 && !is_vector_length(lanes.len() as i128) => {
            Err(format!("vector component access has invalid length {}; supported: 1, 2, 3, 4, 8, 16", lanes.len()))
        }
        Some(lanes) => Ok(lanes),
    }
}

impl Checker<'_> {
    pub(super) fn swizzle(&mut self, vector: ExprId, name: Symbol, loc: Loc) -> ExprId {
        match named_lanes(self.text(name), self.ty(vector).lanes()) {
            Ok(lanes) => self.pick_lanes(vector, &lanes, loc),
            Err(message) => self.fail_on(loc, &message, self.ty(vector)),
        }
    }

    pub(super) fn pick_lanes(&mut self, mut vector: ExprId, picked: &[u8], loc: Loc) -> ExprId {
        let Expr { kind, ty, mut category, .. } = self.tree.exprs[vector];
        let result = Type::Basic(ty.ty.element(), picked.len() as u8);
        let mut lanes: Lanes = picked.iter().copied().collect();
        let mut count = picked.len() as u8;
        match kind {
            ExprKind::Constant(bits) => return self.constant(bits, result, loc),
            ExprKind::Swizzle { vector: whole, lanes: inner } => {
                // Only the last lane can be the padding of three lanes. It repeats its neighbour, and is not stored.
                count -= u8::from(picked.last() == Some(&ty.ty.lanes()));
                lanes = picked.iter().map(|&lane| inner.get(lane.min(ty.ty.lanes() - 1))).collect();
                vector = whole;
            }
            _ => {}
        }
        let distinct = lanes.first(count).fold(0u16, |seen, lane| seen | 1 << lane).count_ones();
        if category == Category::Place && distinct < count.into() {
            category = Category::Temporary;
        }
        self.place(ExprKind::Swizzle { vector, lanes }, ty.with_type(result), category, loc)
    }

    /// `vector[index]`.
    pub(super) fn lane(&mut self, mut vector: ExprId, index: ExprId, loc: Loc) -> ExprId {
        if let Some(lane) = self.tree.constant(index).filter(|&lane| lane < self.ty(vector).lanes().into()) {
            return self.pick_lanes(vector, &[lane as u8], loc);
        }
        let mut index = self.convert(index, Type::LONG);
        match self.tree.exprs[vector] {
            Expr { kind: ExprKind::Swizzle { vector: whole, lanes }, category: Category::Place, .. } => {
                (vector, index) = (whole, self.lane_of_whole(lanes, index, loc));
            }
            Expr { kind: ExprKind::Swizzle { .. }, .. } => vector = self.rvalue(vector),
            _ => {}
        }
        let Expr { ty, category, .. } = self.tree.exprs[vector];
        let element = Type::scalar(ty.ty.element());
        let ty = self.tree.types.part_of(ty, element.into(), self.tree.types.bytes(element));
        self.place(ExprKind::Lane { vector, index }, ty, category, loc)
    }

    /// `Lanes::get`, for an index that is known only at run time.
    fn lane_of_whole(&mut self, lanes: Lanes, index: ExprId, loc: Loc) -> ExprId {
        let [table, width, mask] = [lanes.bits(), 4, 15].map(|bits| self.constant(bits, Type::LONG, loc));
        let shift = self.combine(Arithmetic::Mul, index, width, Type::LONG, loc);
        let shifted = self.combine(Arithmetic::Shr, table, shift, Type::LONG, loc);
        self.combine(Arithmetic::And, shifted, mask, Type::LONG, loc)
    }

    /// `(ty)(parts...)`.
    pub fn vector_literal(&mut self, ty: Type, parts: &[ExprId], loc: Loc) -> ExprId {
        match *parts {
            [only] if self.ty(only).is_number() => {
                let lane = self.coerce(only, Type::scalar(ty.element()), Purpose::Initialize);
                self.convert(lane, ty)
            }
            [only] => self.cast(ty.into(), only, loc),
            _ => self.join(ty, parts, loc),
        }
    }

    pub(super) fn vector_in_braces(&mut self, ty: Type, parts: &[ExprId], loc: Loc) -> ExprId {
        let is_zero = |&part: &ExprId| self.tree.constant(part) == Some(0) && self.ty(part).is_number();
        if parts.len() <= 1 && parts.iter().all(is_zero) {
            self.constant(0, ty, loc)
        } else {
            self.join(ty, parts, loc)
        }
    }

    fn join(&mut self, ty: Type, parts: &[ExprId], loc: Loc) -> ExprId {
        let convert =
            |&part: &ExprId| self.coerce(part, Type::Basic(ty.element(), self.ty(part).lanes()), Purpose::Initialize);
        let parts: SmallVec<[ExprId; 16]> = parts.iter().map(convert).collect();
        let count: usize = parts.iter().map(|&part| usize::from(self.ty(part).lanes())).sum();
        if parts.iter().any(|&part| self.ty(part) == Type::Error) {
            return self.poison(loc);
        }
        if count != ty.lanes().into() {
            let amount = if count < ty.lanes().into() { "few" } else { "many" };
            let lanes = ty.lanes();
            let message =
                format!("too {amount} elements in vector initialization (expected {lanes} elements, have {count})");
            return self.fail(loc, message);
        }
        match self.tree.constant(parts[0]) {
            Some(bits) if parts.iter().all(|&part| self.tree.constant(part) == Some(bits)) => {
                self.constant(bits, ty, loc)
            }
            _ => {
                let list = self.tree.add_list(&parts);
                self.value(ExprKind::Vector(list), ty, loc)
            }
        }
    }

    /// `as_type(operand)`.
    pub fn reinterpret(&mut self, operand: ExprId, to: Type, loc: Loc) -> ExprId {
        let operand = self.rvalue(operand);
        let from = self.ty(operand);
        let has_bits = |ty: Type| (ty.has_numbers() && ty != Type::BOOL) || ty.is_pointer() || ty == Type::SAMPLER;
        if from == Type::Error || to == Type::Error {
            return self.poison(loc);
        }
        if !has_bits(from) || !has_bits(to) || self.tree.types.bytes(from) != self.tree.types.bytes(to) {
            let (from, to) = (self.describe(from), self.describe(to));
            return self.fail(loc, format!("invalid reinterpretation: sizes of '{to}' and '{from}' must match"));
        }
        let result = self.value(ExprKind::Reinterpret(operand), to, loc);
        let is_known = self.tree.constant(operand).is_some() && !to.is_vector();
        match is_known.then(|| evaluate::scalar(&self.tree, result)).flatten() {
            Some(bits) => self.constant(bits, to, loc),
            None => result,
        }
    }

    /// `__builtin_convertvector`.
    pub fn convert_vector(&mut self, operand: ExprId, to: Type, loc: Loc) -> ExprId {
        let operand = self.rvalue(operand);
        if !to.is_vector() || self.ty(operand).lanes() != to.lanes() {
            return self.fail_on(loc, "{} and the result must be vectors of the same length", self.ty(operand));
        }
        self.convert(operand, to)
    }
}
