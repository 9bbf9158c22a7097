//! Conditions, and the operators that evaluate an operand only sometimes.
//!
//! In the built-in library those evaluate both sides instead, so that its code stays free of branches.

use clc_ir::{BinaryOp, Block, Comparison, Value};

use super::function::Lowering;
use crate::tree::{ExprId, ExprKind, Logic, Type, fold};

impl Lowering<'_, '_> {
    pub fn new_block(&mut self) -> Block {
        self.builder.function.add_block()
    }

    /// Falls through into `block`, and goes on there.
    pub fn enter(&mut self, block: Block) {
        self.builder.jump(block, &[]);
        self.builder.block = block;
    }

    /// Whether a scalar is other than zero, as a `Bool`.
    pub fn truth(&mut self, id: ExprId) -> Value {
        let term = self.term(id);
        self.is_nonzero(term, self.tree.ty(id))
    }

    /// Takes away what leaves a condition's truth as it is, or only turns it round.
    fn plain_condition(&self, mut id: ExprId) -> (ExprId, bool, Option<bool>) {
        let (mut is_negated, mut likely) = (false, None);
        loop {
            let ty = self.tree.ty(id);
            id = match self.tree.exprs[id].kind {
                ExprKind::Not(operand) => {
                    is_negated = !is_negated;
                    operand
                }
                ExprKind::Expect(operand, expected) => {
                    likely = likely.or(Some(expected != is_negated));
                    operand
                }
                ExprKind::Convert(operand) if ty == Type::BOOL => operand,
                ExprKind::Convert(operand)
                    if ty.is_integer()
                        && self.tree.ty(operand).is_integer()
                        && self.bytes(ty) >= self.bytes(self.tree.ty(operand)) =>
                {
                    operand
                }
                _ => return (id, is_negated, likely),
            };
        }
    }

    /// What `__builtin_expect` says that a condition will be.
    pub fn likely(&self, condition: ExprId) -> Option<bool> {
        self.plain_condition(condition).2
    }

    /// The operands of a chain of one logical operator, from the left.
    fn logical_operands(&self, logic: Logic, mut id: ExprId) -> Vec<ExprId> {
        let mut operands = Vec::new();
        while let ExprKind::Logical(own, left, right) = self.tree.exprs[id].kind
            && own == logic
        {
            operands.push(right);
            id = left;
        }
        operands.push(id);
        operands.reverse();
        operands
    }

    /// Ends the block in hand with a branch on a condition.
    pub fn branch(&mut self, condition: ExprId, if_true: Block, if_false: Block) {
        let (id, is_negated, _) = self.plain_condition(condition);
        let (if_true, if_false) = if is_negated { (if_false, if_true) } else { (if_true, if_false) };
        match self.tree.exprs[id].kind {
            ExprKind::Constant(bits) => {
                let holds = fold::is_true(self.tree.ty(id).element(), bits);
                self.builder.jump(if holds { if_true } else { if_false }, &[]);
            }
            ExprKind::Logical(logic, _, last) if !self.tree.is_library => {
                let operands = self.logical_operands(logic, id);
                for &operand in &operands[..operands.len() - 1] {
                    let next = self.new_block();
                    match logic {
                        Logic::And => self.branch(operand, next, if_false),
                        Logic::Or => self.branch(operand, if_true, next),
                    }
                    self.builder.block = next;
                }
                self.branch(last, if_true, if_false);
            }
            _ => {
                let holds = self.truth(id);
                self.builder.branch(holds, if_true, if_false);
            }
        }
    }

    /// Lowers one of two arms as the condition says, and joins their values if they have a type.
    pub fn choose<T>(
        &mut self,
        condition: ExprId,
        arms: [T; 2],
        ty: Option<clc_ir::Type>,
        mut lower: impl FnMut(&mut Self, T) -> Option<Value>,
    ) -> Value {
        let [if_true, if_false, join] = [(); 3].map(|()| self.new_block());
        self.branch(condition, if_true, if_false);
        for (block, arm) in [if_true, if_false].into_iter().zip(arms) {
            self.builder.block = block;
            let value = lower(self, arm).filter(|_| ty.is_some());
            self.builder.jump(join, value.as_slice());
        }
        self.builder.block = join;
        if let Some(ty) = ty { self.builder.function.add_param(join, ty) } else { self.nothing() }
    }

    /// `&&` or `||`, as a `Bool`.
    pub fn logical(&mut self, id: ExprId) -> Value {
        if let (ExprKind::Logical(logic, left, right), true) = (self.tree.exprs[id].kind, self.tree.is_library) {
            let (left, right) = (self.truth(left), self.truth(right));
            return self.builder.binary(if logic == Logic::And { BinaryOp::And } else { BinaryOp::Or }, left, right);
        }
        let ty = clc_ir::Type::BOOL;
        self.choose(id, [1, 0], Some(ty), |lowering, bits| Some(lowering.builder.constant(ty, bits)))
    }

    pub fn conditional(&mut self, condition: ExprId, arms: [ExprId; 2], ty: Type) -> Value {
        let chooser = if self.tree.ty(condition).is_vector() {
            let mask = self.value(condition);
            self.builder.compare_constant(Comparison::SLt, mask, 0)
        } else if ty != Type::VOID && (self.tree.is_library || arms.iter().all(|&arm| self.is_at_hand(arm))) {
            self.truth(condition)
        } else {
            let ty = (ty != Type::VOID).then(|| self.ir(ty));
            return self.choose(condition, arms, ty, |lowering, arm| Some(lowering.value(arm)));
        };
        let [a, b] = arms.map(|arm| self.value(arm));
        self.builder.select(chooser, a, b)
    }

    /// Whether a value costs nothing and is always safe to get.
    fn is_at_hand(&self, id: ExprId) -> bool {
        match self.tree.exprs[id].kind {
            ExprKind::Constant(_) => true,
            ExprKind::Load(place) => {
                let place = &self.tree.exprs[place];
                let is_plain = place.ty.space().is_private() && !place.ty.qualifiers.is_volatile;
                is_plain && matches!(place.kind, ExprKind::Variable(_))
            }
            _ => false,
        }
    }
}
