//! Statements. What follows a jump goes into a block that nothing reaches.

use clc_ir::{Block, Comparison, EntityRef, Terminator, Value};

use super::function::Lowering;
use crate::tree::{Case, ExprId, LabelId, Loop, Stmt, Switch};

impl Lowering<'_, '_> {
    pub fn statements(&mut self, statements: &[Stmt]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn label(&mut self, label: LabelId) -> Block {
        *self.labels[label].get_or_insert_with(|| self.builder.function.add_block())
    }

    /// Goes on at a label, unless nothing has been seen to jump there.
    fn enter_if_used(&mut self, label: LabelId) {
        if let Some(block) = self.labels[label] {
            self.enter_label(block);
        }
    }

    /// A label's block may have been made by a jump in cold code, which does not make it cold.
    fn enter_label(&mut self, block: Block) {
        self.builder.function[block].cold = false;
        self.enter(block);
    }

    fn statement(&mut self, statement: &Stmt) {
        match *statement {
            Stmt::Expr(expr) => drop(self.term(expr)),
            Stmt::Declare(variable) => self.declare(variable),
            Stmt::At(loc) => self.note_statement(loc),
            Stmt::Block(ref statements) => self.in_new_scope(|this| this.statements(statements)),
            Stmt::If { ref arms, ref otherwise } => self.if_chain(arms, otherwise.as_deref()),
            Stmt::Loop(ref iteration) => self.iteration(iteration),
            Stmt::Switch(ref switch) => self.switch(switch),
            Stmt::Label(label) => {
                let block = self.label(label);
                self.enter_label(block);
            }
            Stmt::Goto(label) => {
                let block = self.label(label);
                self.builder.jump(block, &[]);
                self.builder.block = self.new_block();
            }
            Stmt::Return(value) => {
                let result = value.and_then(|value| self.result(value));
                self.note_return();
                self.builder.terminate(Terminator::Return(result));
                self.builder.block = self.new_block();
            }
        }
    }

    fn result(&mut self, value: ExprId) -> Option<Value> {
        let Some(address) = self.result_address else { return Some(self.value(value)) };
        self.initialize(self.memory_at(address, self.tree.ty(value).into()), value);
        None
    }

    /// Marks as cold a block and those made since there were `count`.
    fn chill(&mut self, first: Block, count: usize) {
        let blocks = &mut self.builder.function.blocks;
        for block in (count..blocks.len()).map(Block::new).chain([first]) {
            blocks[block].cold = true;
        }
    }

    fn if_chain(&mut self, arms: &[(ExprId, Stmt)], otherwise: Option<&Stmt>) {
        let join = self.new_block();
        let mut unlikely_rest = None;
        for (index, (condition, body)) in arms.iter().enumerate() {
            let taken = self.new_block();
            let rest = if index + 1 == arms.len() && otherwise.is_none() { join } else { self.new_block() };
            self.note_statement(self.tree.exprs[*condition].loc);
            self.branch(*condition, taken, rest);
            let (likely, count) = (self.likely(*condition), self.builder.function.blocks.len());
            self.builder.block = taken;
            self.statement(body);
            self.builder.jump(join, &[]);
            self.builder.block = rest;
            match likely {
                Some(false) => self.chill(taken, count),
                Some(true) if rest != join => {
                    unlikely_rest = unlikely_rest.or(Some((rest, self.builder.function.blocks.len())));
                }
                _ => {}
            }
        }
        if let Some(body) = otherwise {
            self.statement(body);
            self.enter(join);
        }
        if let Some((first, count)) = unlikely_rest {
            self.chill(first, count);
        }
    }

    fn iteration(&mut self, iteration: &Loop) {
        let Loop { condition, tests_first, ref body, step, next, exit, unroll } = *iteration;
        let (header, exit) = (self.new_block(), self.label(exit));
        self.builder.function[header].unroll = unroll;
        self.enter(header);
        if let Some(condition) = condition.filter(|_| tests_first) {
            let inside = self.new_block();
            self.note_statement(self.tree.exprs[condition].loc);
            self.branch(condition, inside, exit);
            self.builder.block = inside;
        }
        self.statement(body);
        self.enter_if_used(next);
        if let Some(step) = step {
            self.note_statement(self.tree.exprs[step].loc);
            self.term(step);
        }
        match condition.filter(|_| !tests_first) {
            Some(condition) => {
                self.note_statement(self.tree.exprs[condition].loc);
                self.branch(condition, header, exit);
            }
            None => self.builder.jump(header, &[]),
        }
        self.builder.block = exit;
    }

    fn switch(&mut self, switch: &Switch) {
        self.note_statement(self.tree.exprs[switch.value].loc);
        let value = self.value(switch.value);
        let (exit, default) = (self.label(switch.exit), self.label(switch.default));
        self.dispatch(value, self.tree.ty(switch.value).element().is_signed(), &switch.cases, default);
        self.builder.block = self.new_block();
        self.statement(&switch.body);
        self.enter(exit);
    }

    /// Finds the case by binary search.
    fn dispatch(&mut self, value: Value, signed: bool, cases: &[Case], default: Block) {
        const MOST_TRIED_IN_TURN: usize = 3;
        if cases.len() > MOST_TRIED_IN_TURN {
            let (low, high) = cases.split_at(cases.len() / 2);
            let less = if signed { Comparison::SLt } else { Comparison::ULt };
            let is_low = self.builder.compare_constant(less, value, high[0].low as u64);
            let blocks = [self.new_block(), self.new_block()];
            self.builder.branch(is_low, blocks[0], blocks[1]);
            for (block, half) in blocks.into_iter().zip([low, high]) {
                self.builder.block = block;
                self.dispatch(value, signed, half, default);
            }
            return;
        }
        for case in cases {
            let matches = if case.low == case.high {
                self.builder.compare_constant(Comparison::Eq, value, case.low as u64)
            } else {
                let above_low = self.builder.binary_constant(clc_ir::BinaryOp::Sub, value, case.low as u64);
                self.builder.compare_constant(Comparison::ULe, above_low, (case.high - case.low) as u64)
            };
            let (target, rest) = (self.label(case.label), self.new_block());
            self.builder.branch(matches, target, rest);
            self.builder.block = rest;
        }
        self.builder.jump(default, &[]);
    }
}
