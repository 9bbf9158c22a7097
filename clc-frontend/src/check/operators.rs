//! Unary and binary operators, and assignment.

use clc_ir::UnaryOp;

use super::Checker;
use super::conversions::{Fit, Purpose, promoted};
use crate::source::Loc;
use crate::tree::{Arithmetic, ExprId, ExprKind, Logic, Relation, Type, fold};

#[derive(Clone, Copy)]
pub enum Operator {
    Arithmetic(Arithmetic),
    Relation(Relation),
    Logic(Logic),
}

impl Checker<'_> {
    fn bad_operand(&mut self, operand: ExprId, loc: Loc) -> ExprId {
        self.fail_on(loc, "invalid argument type {} to unary expression", self.ty(operand))
    }

    fn bad_operands(&mut self, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        let (a, b) = (self.ty(left), self.ty(right));
        if a == Type::Error || b == Type::Error {
            return self.poison(loc);
        }
        self.fail(
            loc,
            format!("invalid operands to binary expression ('{}' and '{}')", self.describe(a), self.describe(b)),
        )
    }

    pub fn plus(&mut self, operand: ExprId, loc: Loc) -> ExprId {
        let operand = self.rvalue(operand);
        if self.ty(operand).has_numbers() { self.promote(operand) } else { self.bad_operand(operand, loc) }
    }

    pub fn negate(&mut self, operand: ExprId, loc: Loc) -> ExprId {
        let operand = self.plus(operand, loc);
        self.unary(if self.ty(operand).has_floats() { UnaryOp::FNeg } else { UnaryOp::Neg }, operand, loc)
    }

    pub fn complement(&mut self, operand: ExprId, loc: Loc) -> ExprId {
        let operand = self.plus(operand, loc);
        if self.ty(operand).has_integers() {
            self.unary(UnaryOp::Not, operand, loc)
        } else {
            self.bad_operand(operand, loc)
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: ExprId, loc: Loc) -> ExprId {
        let ty = self.ty(operand);
        let folded = self.tree.constant(operand).and_then(|bits| fold::unary(op, ty.element(), bits));
        self.value(folded.map_or(ExprKind::Unary(op, operand), ExprKind::Constant), ty, loc)
    }

    pub fn not(&mut self, operand: ExprId, loc: Loc) -> ExprId {
        let operand = self.rvalue(operand);
        match self.ty(operand) {
            ty if ty.is_vector() => self.compare_with_zero(Relation::Eq, operand, loc),
            ty if !ty.is_scalar() => self.bad_operand(operand, loc),
            _ => {
                let folded = self.known_truth(operand).map(|holds| ExprKind::Constant((!holds).into()));
                self.value(folded.unwrap_or(ExprKind::Not(operand)), Type::INT, loc)
            }
        }
    }

    pub(super) fn known_truth(&self, value: ExprId) -> Option<bool> {
        self.tree.constant(value).map(|bits| fold::is_true(self.ty(value).element(), bits))
    }

    pub fn binary(&mut self, operator: Operator, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        let (left, right) = (self.rvalue(left), self.rvalue(right));
        match operator {
            Operator::Arithmetic(op) => self.arithmetic(op, left, right, loc),
            Operator::Relation(relation) => self.comparison(relation, left, right, loc),
            Operator::Logic(logic) => self.logical(logic, left, right, loc),
        }
    }

    /// The type in which an operator works on two numbers or vectors. If there is none, says why.
    fn operation_type(&mut self, op: Arithmetic, left: ExprId, right: ExprId, loc: Loc) -> Option<Type> {
        let (a, b) = (self.ty(left), self.ty(right));
        let are_integers = a.has_integers() && b.has_integers();
        match op {
            Arithmetic::Add | Arithmetic::Sub | Arithmetic::Mul | Arithmetic::Div
                if a.has_numbers() && b.has_numbers() =>
            {
                self.common_type(left, right, loc)
            }
            Arithmetic::Rem | Arithmetic::And | Arithmetic::Or | Arithmetic::Xor if are_integers => {
                self.common_type(left, right, loc)
            }
            Arithmetic::Shl | Arithmetic::Shr if are_integers && (!b.is_vector() || a.lanes() == b.lanes()) => {
                Some(promoted(a))
            }
            _ => {
                self.bad_operands(left, right, loc);
                None
            }
        }
    }

    fn arithmetic(&mut self, op: Arithmetic, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        let (a, b) = (self.ty(left), self.ty(right));
        match op {
            Arithmetic::Add | Arithmetic::Sub if a.is_pointer() && b.is_integer() => self.offset(op, left, right, loc),
            Arithmetic::Add if a.is_integer() && b.is_pointer() => self.offset(op, right, left, loc),
            Arithmetic::Sub if a.is_pointer() && b.is_pointer() => self.difference(left, right, loc),
            _ => match self.operation_type(op, left, right, loc) {
                Some(ty) => self.combine(op, left, right, ty, loc),
                None => self.poison(loc),
            },
        }
    }

    /// Converts both operands to `ty`, and applies `op`.
    pub(super) fn combine(&mut self, op: Arithmetic, left: ExprId, right: ExprId, ty: Type, loc: Loc) -> ExprId {
        let (left, right) = (self.convert(left, ty), self.convert(right, ty));
        let folded = self
            .tree
            .constant(left)
            .zip(self.tree.constant(right))
            .and_then(|(a, b)| fold::binary(op, ty.element(), a, b));
        self.value(
            folded.map_or(ExprKind::Binary { op, left, right, fuse: self.contracts }, ExprKind::Constant),
            ty,
            loc,
        )
    }

    /// The size of a pointer's target. If it has none, says so.
    fn stride(&mut self, pointer: ExprId, loc: Loc) -> Option<u32> {
        let target = self.tree.types.pointee(self.ty(pointer))?.ty;
        if target != Type::VOID && !self.tree.types.is_complete(target) {
            self.fail_on(loc, "arithmetic on a pointer to an incomplete type {}", target);
            return None;
        }
        Some(self.tree.types.bytes(target))
    }

    pub(super) fn offset(&mut self, op: Arithmetic, pointer: ExprId, index: ExprId, loc: Loc) -> ExprId {
        if self.stride(pointer, loc).is_none() {
            return self.poison(loc);
        }
        let index = self.convert(index, Type::LONG);
        self.value(ExprKind::Offset { op, pointer, index }, self.ty(pointer), loc)
    }

    fn difference(&mut self, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        let types = &self.tree.types;
        let targets = types.pointee(self.ty(left)).zip(types.pointee(self.ty(right)));
        let (a, b) = (self.ty(left), self.ty(right));
        let common = [(a, b), (b, a)].into_iter().find(|&(inner, outer)| self.points_within(inner, outer));
        let Some((_, common)) = common.filter(|_| targets.is_some_and(|(a, b)| types.compatible(a.ty, b.ty))) else {
            return self.bad_operands(left, right, loc);
        };
        let [left, right] = [left, right].map(|pointer| self.convert(pointer, common));
        let Some(stride) = self.stride(left, loc) else { return self.poison(loc) };
        let bytes = self.combine(Arithmetic::Sub, left, right, Type::LONG, loc);
        let (op, operand) = match stride.max(1) {
            stride if stride.is_power_of_two() => (Arithmetic::Shr, stride.ilog2()),
            stride => (Arithmetic::Div, stride),
        };
        let operand = self.constant(operand.into(), Type::LONG, loc);
        self.combine(op, bytes, operand, Type::LONG, loc)
    }

    /// The type in which a pointer meets another pointer or an integer, in a comparison or a conditional.
    pub(super) fn common_pointer(&mut self, left: ExprId, right: ExprId, loc: Loc) -> Option<Type> {
        let takes_right = !self.ty(left).is_pointer()
            || (self.is_null(left) && self.ty(right).is_pointer())
            || (!self.points_within(self.ty(right), self.ty(left))
                && self.points_within(self.ty(left), self.ty(right))
                && !self.is_null(right));
        let (pointer, other) = if takes_right { (right, left) } else { (left, right) };
        let (ty, other_type) = (self.ty(pointer), self.ty(other));
        let both = |checker: &Self| {
            format!("('{}' and '{}')", checker.describe(checker.ty(left)), checker.describe(checker.ty(right)))
        };
        match self.fit(other, ty) {
            Fit::OtherPointer => self.warning(loc, format!("operands are distinct pointer types {}", both(self))),
            Fit::IntegerAndPointer => {
                self.warning(loc, format!("operands are a pointer and an integer {}", both(self)))
            }
            Fit::OtherSpace => {
                self.error(loc, format!("operands point to different address spaces {}", both(self)));
                return None;
            }
            Fit::None => {
                self.bad_operands(left, right, loc);
                return None;
            }
            Fit::DropsQualifiers => {
                let types = &mut self.tree.types;
                let target = types.pointee(other_type)?.in_space(types.pointee(ty)?.space());
                return Some(types.pointer_to(target));
            }
            _ => {}
        }
        Some(ty)
    }

    fn comparison(&mut self, relation: Relation, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        let (a, b) = (self.ty(left), self.ty(right));
        let ty = match (a.has_numbers() && b.has_numbers(), a.is_pointer() || b.is_pointer()) {
            (true, _) => self.common_type(left, right, loc),
            (_, true) => self.common_pointer(left, right, loc),
            _ => return self.bad_operands(left, right, loc),
        };
        let Some(ty) = ty else { return self.poison(loc) };
        let (left, right) = (self.convert(left, ty), self.convert(right, ty));
        self.compare(relation, left, right, loc)
    }

    fn compare(&mut self, relation: Relation, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        let ty = self.ty(left);
        let holds = self.tree.constant(left).zip(self.tree.constant(right));
        let folded = holds.map(|(a, b)| fold::truth(ty, fold::compare(relation, ty.element(), a, b)));
        self.value(folded.map_or(ExprKind::Compare(relation, left, right), ExprKind::Constant), ty.truth(), loc)
    }

    fn compare_with_zero(&mut self, relation: Relation, value: ExprId, loc: Loc) -> ExprId {
        let zero = self.constant(0, self.ty(value), loc);
        self.compare(relation, value, zero, loc)
    }

    fn logical(&mut self, logic: Logic, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        let (a, b) = (self.ty(left), self.ty(right));
        if a.is_scalar() && b.is_scalar() {
            let kind = match (self.known_truth(left), self.known_truth(right)) {
                (Some(first), _) if first == (logic == Logic::Or) => ExprKind::Constant(first.into()),
                (Some(_), Some(second)) => ExprKind::Constant(second.into()),
                _ => ExprKind::Logical(logic, left, right),
            };
            return self.value(kind, Type::INT, loc);
        }
        if !a.has_numbers() || !b.has_numbers() {
            return self.bad_operands(left, right, loc);
        }
        let Some(ty) = self.common_type(left, right, loc) else { return self.poison(loc) };
        let [left, right] = [left, right].map(|operand| {
            let operand = self.convert(operand, ty);
            self.compare_with_zero(Relation::Ne, operand, loc)
        });
        self.combine(if logic == Logic::And { Arithmetic::And } else { Arithmetic::Or }, left, right, ty.truth(), loc)
    }

    pub fn comma(&mut self, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
        let (left, right) = (self.discard(left), self.rvalue(right));
        self.value(ExprKind::Comma(left, right), self.ty(right), loc)
    }

    pub fn assign(&mut self, place: ExprId, value: ExprId, loc: Loc) -> ExprId {
        if !self.check_writable(place, loc) {
            return self.poison(loc);
        }
        if self.ty(place) == Type::SAMPLER {
            self.breach(loc, "OpenCL does not allow a sampler to be modified");
        }
        let value = self.coerce(value, self.ty(place), Purpose::Assign);
        self.value(ExprKind::Assign(place, value), self.ty(place), loc)
    }

    /// `place op= operand`, which may give the old value as `place++` does.
    pub fn update(&mut self, op: Arithmetic, place: ExprId, operand: ExprId, gives_old: bool, loc: Loc) -> ExprId {
        let operand = self.rvalue(operand);
        if !self.check_writable(place, loc) {
            return self.poison(loc);
        }
        let (target, source) = (self.ty(place), self.ty(operand));
        let ty = if target.is_pointer() && source.is_integer() && matches!(op, Arithmetic::Add | Arithmetic::Sub) {
            self.stride(place, loc).map(|_| Type::LONG)
        } else if source.is_vector() && !target.is_vector() {
            return self.bad_operands(place, operand, loc);
        } else {
            self.operation_type(op, place, operand, loc)
        };
        let Some(ty) = ty else { return self.poison(loc) };
        let operand = self.convert(operand, ty);
        self.value(ExprKind::Update { op, place, operand, fuse: self.contracts, gives_old }, target, loc)
    }

    pub fn increment(&mut self, op: Arithmetic, place: ExprId, gives_old: bool, loc: Loc) -> ExprId {
        let ty = self.ty(place);
        if !ty.has_numbers() && !ty.is_pointer() {
            return self.fail_on(loc, "cannot increment or decrement value of type {}", ty);
        }
        let one = self.constant(1, Type::INT, loc);
        self.update(op, place, one, gives_old, loc)
    }
}
