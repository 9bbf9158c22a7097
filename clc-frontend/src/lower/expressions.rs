//! The value of an expression.

use clc_ir::{Op, UnaryOp, Value};
use smallvec::SmallVec;

use super::arithmetic::Term;
use super::function::Lowering;
use crate::tree::{Arithmetic, Expr, ExprId, ExprKind, Type};

/// The operand that is lowered first, for the nodes of which a chain may be of any length.
fn left_operand(expr: &Expr) -> Option<ExprId> {
    match expr.kind {
        ExprKind::Binary { left, .. }
        | ExprKind::Compare(_, left, _)
        | ExprKind::Convert(left)
        | ExprKind::Offset { pointer: left, .. }
        | ExprKind::Comma(left, _) => Some(left),
        _ => None,
    }
}

impl Lowering<'_, '_> {
    /// An aggregate gives its address, and `void` gives a value that means nothing.
    pub fn value(&mut self, id: ExprId) -> Value {
        let term = self.term(id);
        self.settle(term)
    }

    pub fn term(&mut self, mut id: ExprId) -> Term {
        let bottom = self.spine.len();
        while let Some(left) = left_operand(&self.tree.exprs[id]) {
            self.spine.push(id);
            id = left;
        }
        let mut term = self.operand(id);
        while self.spine.len() > bottom
            && let Some(id) = self.spine.pop()
        {
            term = self.apply(&self.tree.exprs[id], term);
        }
        term
    }

    /// Finishes an operator whose left operand has been lowered.
    fn apply(&mut self, expr: &Expr, left: Term) -> Term {
        let ty = expr.ty.ty;
        match expr.kind {
            ExprKind::Binary { op, right, fuse, .. } => {
                self.check_divisor(op, right, expr);
                let right = self.term(right);
                self.locate(expr.loc);
                self.arithmetic(op, [left, right], ty, fuse)
            }
            ExprKind::Compare(relation, _, right) => {
                let (compared, left, right) = (self.tree.ty(right), self.settle(left), self.value(right));
                self.locate(expr.loc);
                self.compare(relation, [left, right], compared)
            }
            ExprKind::Convert(operand) => self.convert(left, self.tree.ty(operand), ty),
            ExprKind::Offset { op, index, .. } => {
                let (pointer, index) = (self.settle(left), self.value(index));
                self.locate(expr.loc);
                Term::Value(self.offset(op, pointer, index, ty))
            }
            ExprKind::Comma(_, right) => self.term(right),
            _ => left,
        }
    }

    fn check_divisor(&mut self, op: Arithmetic, divisor: ExprId, expr: &Expr) {
        let is_zero = self.tree.constant(divisor) == Some(0) && self.tree.ty(divisor).is_integer();
        if is_zero && matches!(op, Arithmetic::Div | Arithmetic::Rem) {
            self.warn(expr.loc, "division by zero is undefined".into());
        }
    }

    fn offset(&mut self, op: Arithmetic, pointer: Value, index: Value, ty: Type) -> Value {
        let stride = self.tree.types.pointee(ty).map_or(1, |target| i64::from(self.bytes(target.ty)));
        self.index(pointer, index, if op == Arithmetic::Sub { -stride } else { stride })
    }

    fn operand(&mut self, id: ExprId) -> Term {
        let expr = &self.tree.exprs[id];
        let ty = expr.ty.ty;
        Term::Value(match expr.kind {
            _ if ty.is_aggregate() => self.memory(id).address,
            ExprKind::Constant(bits) => self.builder.constant(self.ir(ty), bits),
            ExprKind::Load(place) => self.read_from(place),
            ExprKind::Swizzle { .. } | ExprKind::Lane { .. } => self.read_from(id),
            ExprKind::AddressOf(place) => self.memory(place).address,
            ExprKind::Reinterpret(operand) => {
                let value = self.value(operand);
                self.reinterpret(value, self.ir(ty))
            }
            ExprKind::ToSpace(pointer) => {
                let pointer = self.value(pointer);
                self.builder.cast(clc_ir::CastOp::ToSpace, pointer, self.ir(ty))
            }
            ExprKind::Unary(UnaryOp::FNeg, operand) if ty.element() == crate::library::Element::Half => {
                let half = self.value(operand);
                self.builder.binary_constant(clc_ir::BinaryOp::Xor, half, 0x8000)
            }
            ExprKind::Unary(op, operand) => match self.term(operand) {
                Term::Product(a, b) if op == UnaryOp::FNeg => return Term::Product(self.builder.unary(op, a), b),
                term => {
                    let value = self.settle(term);
                    self.locate(expr.loc);
                    self.builder.unary(op, value)
                }
            },
            ExprKind::Not(operand) => {
                let holds = self.truth(operand);
                return Term::Truth(self.builder.unary(UnaryOp::Not, holds), self.ir(ty));
            }
            ExprKind::Logical(..) => return Term::Truth(self.logical(id), self.ir(ty)),
            ExprKind::Conditional(condition, a, b) => self.conditional(condition, [a, b], ty),
            ExprKind::Assign(place, value) => {
                let (value, place) = (self.value(value), self.place(place));
                self.locate(expr.loc);
                self.write(place, value);
                value
            }
            ExprKind::Update { .. } => self.update(expr),
            ExprKind::Vector(parts) => {
                let parts: SmallVec<[Value; 16]> = self.values(parts);
                self.locate(expr.loc);
                self.builder.build(&parts)
            }
            ExprKind::Call(function, args) => self.call(function, args, None, expr.loc),
            ExprKind::Builtin(builtin, args) => self.builtin(&self.tree.builtins[builtin], args, expr.loc),
            ExprKind::Printf(args) => {
                let args = self.values(args);
                let call = self.linker.printf(args[1..].iter().map(|&arg| self.builder.ty(arg)).collect());
                self.locate(expr.loc);
                self.builder.push(Op::HostCall(call), &args, clc_ir::Type::I32)
            }
            ExprKind::Expect(operand, _) => return self.term(operand),
            ExprKind::Statements(block, result) => self.in_new_scope(|this| {
                this.statements(&this.tree.blocks[block]);
                if let Some(result) = result { this.value(result) } else { this.nothing() }
            }),
            kind => unreachable!("{kind:?} is not a value"),
        })
    }

    fn read_from(&mut self, id: ExprId) -> Value {
        let place = self.place(id);
        self.locate(self.tree.exprs[id].loc);
        self.read(place)
    }

    /// As in clang, the operand is evaluated before the place is read.
    fn update(&mut self, expr: &Expr) -> Value {
        let ExprKind::Update { op, place, operand, fuse, gives_old } = expr.kind else { return self.nothing() };
        let (ty, working) = (expr.ty.ty, self.tree.ty(operand));
        self.check_divisor(op, operand, expr);
        let (operand, place) = (self.term(operand), self.place(place));
        self.locate(expr.loc);
        let old = self.read(place);
        let new = if ty.is_pointer() {
            let index = self.settle(operand);
            self.offset(op, old, index, ty)
        } else {
            let left = self.convert(Term::Value(old), ty, working);
            let result = self.arithmetic(op, [left, operand], working, fuse);
            let result = self.convert(result, working, ty);
            self.settle(result)
        };
        self.write(place, new);
        if gives_old { old } else { new }
    }
}
