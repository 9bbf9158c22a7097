//! The operator `?:`, on scalars and on vectors.

use super::Checker;
use crate::source::Loc;
use crate::tree::{ExprId, ExprKind, Type, element_bytes};

impl Checker<'_> {
    pub fn conditional(&mut self, condition: ExprId, a: ExprId, b: ExprId, loc: Loc) -> ExprId {
        let [condition, a, b] = [condition, a, b].map(|operand| self.rvalue(operand));
        if [condition, a, b].iter().any(|&operand| self.ty(operand) == Type::Error) {
            return self.poison(loc);
        }
        let ty = match self.ty(condition) {
            mask if mask.is_vector() && mask.has_integers() => self.selected_type(mask, a, b, loc),
            ty if ty.is_scalar() => self.chosen_type(a, b, loc),
            ty => return self.fail_on(loc, "used type {} where a scalar or a vector of integers is required", ty),
        };
        let Some(ty) = ty else { return self.poison(loc) };
        if self.ty(condition).has_floats() {
            self.breach(loc, "OpenCL does not allow a floating-point condition in '?:'; compare it with 0");
        }
        let (a, b) = (self.convert(a, ty), self.convert(b, ty));
        match self.known_truth(condition).filter(|_| !self.ty(condition).is_vector()) {
            Some(true) => a,
            Some(false) => b,
            None => self.value(ExprKind::Conditional(condition, a, b), ty, loc),
        }
    }

    /// GNU's `a ?: b`, which evaluates `a` once.
    pub fn first_unless_zero(&mut self, a: ExprId, b: ExprId, loc: Loc) -> ExprId {
        let a = self.rvalue(a);
        if self.tree.constant(a).is_some() || !(self.ty(a).is_scalar() || self.ty(a).is_vector()) {
            return self.conditional(a, a, b, loc);
        }
        let (variable, declaration) = self.temporary(a);
        let (condition, a) = (self.variable(variable, loc), self.variable(variable, loc));
        let result = self.conditional(condition, a, b, loc);
        self.sequence(vec![declaration], Some(result), loc)
    }

    fn incompatible_operands(&mut self, a: Type, b: Type, loc: Loc) -> Option<Type> {
        self.error(loc, format!("incompatible operand types ('{}' and '{}')", self.describe(a), self.describe(b)));
        None
    }

    /// The result's type under a scalar condition.
    fn chosen_type(&mut self, a: ExprId, b: ExprId, loc: Loc) -> Option<Type> {
        match (self.ty(a), self.ty(b)) {
            (x, y) if x.has_numbers() && y.has_numbers() => self.common_type(a, b, loc),
            (x, y) if x == y => Some(x),
            (Type::VOID, _) | (_, Type::VOID) => Some(Type::VOID),
            (x, y) if x.is_pointer() || y.is_pointer() => {
                let is_void = |value| {
                    !self.is_null(value)
                        && self.tree.types.pointee(self.ty(value)).is_some_and(|to| to.ty == Type::VOID)
                };
                let void_pointer = [a, b].into_iter().find(|&value| is_void(value)).map(|value| self.ty(value));
                let common = self.common_pointer(a, b, loc)?;
                Some(void_pointer.filter(|&void| self.points_within(common, void)).unwrap_or(common))
            }
            (Type::EVENT, _) if self.is_null(b) => Some(Type::EVENT),
            (_, Type::EVENT) if self.is_null(a) => Some(Type::EVENT),
            (x, y) => self.incompatible_operands(x, y, loc),
        }
    }

    /// The result's type under a vector condition, which it must match in the number and size of its lanes.
    fn selected_type(&mut self, mask: Type, a: ExprId, b: ExprId, loc: Loc) -> Option<Type> {
        let (x, y) = (self.ty(a), self.ty(b));
        if !x.has_numbers() || !y.has_numbers() {
            return self.incompatible_operands(x, y, loc);
        }
        let width = element_bytes(mask.element());
        let common = self.common_type(a, b, loc)?;
        let element = match common.is_vector() || common.has_floats() || element_bytes(common.element()) == width {
            true => common.element(),
            // Two scalars are not promoted.
            false => std::cmp::max_by_key(x.element(), y.element(), |&of| (element_bytes(of), !of.is_signed())),
        };
        if element_bytes(element) != width || (common.is_vector() && common.lanes() != mask.lanes()) {
            let (mask, result) = (self.describe(mask), self.describe(common));
            let message = "must have elements of the same number and size";
            self.error(loc, format!("vector condition type '{mask}' and result type '{result}' {message}"));
            return None;
        }
        Some(Type::Basic(element, mask.lanes()))
    }
}
