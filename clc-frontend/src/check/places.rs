//! The expressions that stand for objects: reading them, taking their address, and reaching their parts.

use super::Checker;
use crate::interner::Symbol;
use crate::source::Loc;
use crate::tree::{Arithmetic, Category, Expr, ExprId, ExprKind, Field, Qualified, Type, VariableId};

impl Checker<'_> {
    pub(super) fn place(&mut self, kind: ExprKind, ty: Qualified, category: Category, loc: Loc) -> ExprId {
        self.tree.exprs.push(Expr { kind, ty, category, loc })
    }

    pub(super) fn variable(&mut self, id: VariableId, loc: Loc) -> ExprId {
        let variable = &mut self.tree.variables[id];
        variable.other_uses += 1;
        let ty = variable.ty;
        self.place(ExprKind::Variable(id), ty, Category::Place, loc)
    }

    /// Notes that a place is only read, so that its mention of a variable does not count among the other uses.
    pub(super) fn count_read(&mut self, mut place: ExprId) {
        let mut needs_address = false;
        loop {
            let expr = &self.tree.exprs[place];
            place = match expr.kind {
                _ if expr.category == Category::Value => return,
                ExprKind::Variable(id) => {
                    let variable = &mut self.tree.variables[id];
                    if variable.ty.ty.is_aggregate() || !needs_address {
                        variable.other_uses -= 1;
                    }
                    return;
                }
                ExprKind::Swizzle { vector: whole, .. }
                | ExprKind::Lane { vector: whole, .. }
                | ExprKind::Member { base: whole, .. } => whole,
                ExprKind::Deref(mut address) => {
                    while let ExprKind::Offset { pointer, .. } = self.tree.exprs[address].kind {
                        address = pointer;
                    }
                    let ExprKind::AddressOf(whole) = self.tree.exprs[address].kind else { return };
                    needs_address = true;
                    whole
                }
                _ => return,
            };
        }
    }

    /// The value of an expression: a place is read, and an array gives the address of its first element.
    pub fn rvalue(&mut self, expr: ExprId) -> ExprId {
        let Expr { kind, ty, category, loc } = self.tree.exprs[expr];
        if let ExprKind::Callee(_) = kind {
            return self.fail(loc, "taking address of function is not allowed");
        }
        if category == Category::Value {
            return expr;
        }
        if let Some(element) = self.tree.types.element_of(ty) {
            let pointer = self.tree.types.pointer_to(element);
            return self.value(ExprKind::AddressOf(expr), pointer, loc);
        }
        match ty.ty {
            Type::Error => return self.poison(loc),
            half if self.is_stored_half(half) => {
                return self.fail_on(
                    loc,
                    "loading directly from pointer to type {} is not allowed; use vload_half",
                    half,
                );
            }
            ty if !self.tree.types.is_complete(ty) => return self.fail_on(loc, "incomplete type {} has no value", ty),
            _ => self.count_read(expr),
        }
        let known = if let ExprKind::Variable(id) = kind { self.tree.variables[id].value } else { None };
        self.value(known.map_or(ExprKind::Load(expr), ExprKind::Constant), ty.ty, loc)
    }

    pub fn address_of(&mut self, operand: ExprId, loc: Loc) -> ExprId {
        let Expr { kind, ty, category, .. } = self.tree.exprs[operand];
        match kind {
            ExprKind::Callee(_) => self.rvalue(operand),
            ExprKind::Swizzle { .. } | ExprKind::Lane { .. } => self.fail(loc, "address of vector element requested"),
            _ if category != Category::Place => {
                self.fail_on(loc, "cannot take the address of an rvalue of type {}", ty.ty)
            }
            _ => {
                let pointer = self.pointer_type(ty, loc).ty;
                self.value(ExprKind::AddressOf(operand), pointer, loc)
            }
        }
    }

    pub fn deref(&mut self, pointer: ExprId, loc: Loc) -> ExprId {
        let pointer = self.rvalue(pointer);
        match self.tree.types.pointee(self.ty(pointer)) {
            Some(target) => self.place(ExprKind::Deref(pointer), target, Category::Place, loc),
            None => self.fail_on(loc, "indirection requires pointer operand ({} invalid)", self.ty(pointer)),
        }
    }

    pub fn subscript(&mut self, base: ExprId, index: ExprId, loc: Loc) -> ExprId {
        let index = self.rvalue(index);
        if self.ty(base).is_vector() && self.ty(index).is_integer() {
            return self.lane(base, index, loc);
        }
        let base = self.rvalue(base);
        let (base, index) = if self.ty(index).is_pointer() { (index, base) } else { (base, index) };
        if !self.ty(index).is_integer() {
            return self.fail_on(self.loc(index), "array subscript is not an integer, but {}", self.ty(index));
        }
        if !self.ty(base).is_pointer() {
            return self.fail_on(loc, "subscripted value is not an array, pointer, or vector, but {}", self.ty(base));
        }
        let address = self.offset(Arithmetic::Add, base, index, loc);
        self.deref(address, loc)
    }

    /// The field that has this name or holds it as an anonymous member, with its index.
    pub(super) fn find_field(&self, ty: Type, name: Symbol) -> Option<(usize, Field)> {
        let Type::Record(id) = ty else { return None };
        let record = &self.tree.types.records[id];
        record.by_name.get(&name).map(|&index| (index, record.fields[index]))
    }

    pub fn arrow(&mut self, pointer: ExprId, name: Symbol, loc: Loc) -> ExprId {
        let pointer = self.rvalue(pointer);
        if !self.ty(pointer).is_pointer() {
            let message = "member reference type {} is not a pointer; did you mean to use '.'?";
            return self.fail_on(loc, message, self.ty(pointer));
        }
        let base = self.deref(pointer, loc);
        self.member(base, name, loc)
    }

    pub fn member(&mut self, base: ExprId, name: Symbol, loc: Loc) -> ExprId {
        let Expr { mut ty, category, .. } = self.tree.exprs[base];
        if ty.ty.is_vector() {
            return self.swizzle(base, name, loc);
        }
        let mut offset = 0;
        while let Some((_, field)) = self.find_field(ty.ty, name) {
            ty = self.tree.types.part_of(ty, field.ty, field.offset);
            offset += field.offset;
            if field.name.is_some() {
                let category = if category == Category::Place { category } else { Category::Temporary };
                return self.place(ExprKind::Member { base, offset }, ty, category, loc);
            }
        }
        let message = match ty.ty {
            Type::Record(id) if self.tree.types.is_complete(ty.ty) => {
                let hint = self.suggestion(name, self.tree.types.records[id].by_name.keys().copied());
                format!("no member named '{}' in {{}}{hint}", self.text(name))
            }
            Type::Record(_) => "incomplete definition of type {}".into(),
            Type::Pointer(_) => "member reference type {} is a pointer; did you mean to use '->'?".into(),
            _ => "member reference base type {} is not a structure or union".into(),
        };
        self.fail_on(loc, &message, ty.ty)
    }

    /// Whether a place may be written. If not, says why.
    pub(super) fn check_writable(&mut self, place: ExprId, loc: Loc) -> bool {
        let Expr { kind, ty, category, .. } = self.tree.exprs[place];
        let message = match (category, kind) {
            _ if ty.ty == Type::Error => return false,
            (Category::Temporary, ExprKind::Swizzle { .. }) => {
                "vector is not assignable (contains duplicate components)".into()
            }
            (Category::Value | Category::Temporary, _) => "expression is not assignable".into(),
            (_, ExprKind::Variable(id)) if ty.is_read_only() => {
                let name = self.tree.variables[id].name.map_or("", |name| self.text(name));
                format!("cannot assign to variable '{name}' with read-only type '{}'", self.describe(ty))
            }
            _ if ty.is_read_only() => format!("read-only variable of type '{}' is not assignable", self.describe(ty)),
            _ if self.is_stored_half(ty.ty) => {
                "assigning directly to pointer to type 'half' is not allowed; use vstore_half".into()
            }
            _ if ty.ty.is_image() || matches!(ty.ty, Type::Array(_)) || !self.tree.types.is_complete(ty.ty) => {
                format!("type '{}' is not assignable", self.describe(ty))
            }
            _ => return true,
        };
        self.error(loc, message);
        false
    }
}
