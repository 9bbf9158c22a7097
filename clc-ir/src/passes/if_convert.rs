//! Turns branches around a little pure code into selects, and `&&` and `||` into logic.
//!
//! A branch on which work-items agree stays a branch after widening, and is cheap, so less is done needlessly to remove
//! one, and it is never merged with one on which they differ.

use super::edit::Replacements;
use crate::analysis::{Cfg, Varying};
use crate::{Args, BinaryOp, Block, Builder, CastOp, Edge, EntityRef, Function, Op, Terminator, UnaryOp, Value};

/// The most work, selects included, that may be done needlessly.
const UNIFORM_LIMIT: usize = 4;
const VARYING_LIMIT: usize = 12;

const MAX_JOINED: usize = 256;

struct Converter<'a> {
    builder: Builder<'a>,
    varying: &'a mut Varying,
    /// How many edges lead to each block.
    arrivals: Vec<usize>,
    replacements: Replacements,
}

impl Converter<'_> {
    /// The cost of running an edge's target whether or not the edge is taken, if that is possible.
    fn cost(&self, edge: &Edge) -> Option<usize> {
        let function = &*self.builder.function;
        let data = &function[edge.block];
        if self.arrivals[edge.block.index()] != 1
            || data.cold
            || !data.params.is_empty()
            || data.insts.len() > 2 * VARYING_LIMIT
        {
            return None;
        }
        let cost = |&value: &Value| match function[value].op {
            Op::Binary(BinaryOp::SDiv | BinaryOp::UDiv | BinaryOp::SRem | BinaryOp::URem) => None,
            Op::Binary(BinaryOp::FDiv) | Op::Unary(UnaryOp::Sqrt) => Some(VARYING_LIMIT - 2),
            Op::Cast(CastOp::Bitcast) => Some(0),
            op => op.is_pure().then_some(1),
        };
        data.insts.iter().map(cost).sum()
    }

    /// Moves a block's instructions to the current one, and gives its terminator.
    fn absorb(&mut self, block: Block) -> Terminator {
        let data = std::mem::take(&mut self.builder.function[block]);
        self.builder.function[self.builder.block].insts.extend(data.insts);
        data.terminator
    }

    /// One edge that stands for two with the same target.
    fn merge(&mut self, condition: Value, if_true: &Edge, if_false: &Edge) -> Edge {
        self.arrivals[if_true.block.index()] -= 1;
        let pick = |(&a, &b): (&Value, &Value)| {
            if a == b {
                return a;
            }
            let select = self.builder.select(condition, a, b);
            self.varying.set(select, [condition, a, b].into_iter().any(|value| self.varying.contains(value)));
            select
        };
        Edge { block: if_true.block, args: if_true.args.iter().zip(&if_false.args).map(pick).collect::<Args>() }
    }

    fn fits(&self, condition: Value, cost: usize, a: &Edge, b: &Edge) -> bool {
        let function = &*self.builder.function;
        let differing = || a.args.iter().zip(&b.args).filter(|(a, b)| a != b);
        // A choice between pointers to different objects is better left for the branch to make.
        let has_pointer = differing().any(|(&arg, _)| function.ty(arg).scalar.is_ptr());
        let fits = match self.varying.contains(condition) {
            true => cost <= VARYING_LIMIT,
            false => cost + differing().count() <= UNIFORM_LIMIT,
        };
        a.block == b.block && fits && (cost == 0 || !has_pointer)
    }

    fn convert_diamond(&mut self, condition: Value, edges: &[Edge; 2]) -> bool {
        let arm = |edge: &Edge| match (self.cost(edge), &self.builder.function[edge.block].terminator) {
            (Some(cost), Terminator::Jump(onward)) => (Some(cost), onward.clone()),
            _ => (None, edge.clone()),
        };
        let [(first_cost, first), (second_cost, second)] = [arm(&edges[0]), arm(&edges[1])];
        if !self.fits(condition, first_cost.unwrap_or(0) + second_cost.unwrap_or(0), &first, &second) {
            return false;
        }
        for (edge, _) in edges.iter().zip([first_cost, second_cost]).filter(|(_, cost)| cost.is_some()) {
            self.absorb(edge.block);
        }
        let edge = self.merge(condition, &first, &second);
        // A long block is left for `tidy` to join on: in a row of diamonds, each would copy all that follows it.
        let is_short = self.builder.function[edge.block].insts.len() <= MAX_JOINED;
        let terminator = if self.arrivals[edge.block.index()] == 1 && is_short {
            for (&param, &arg) in self.builder.function[edge.block].params.iter().zip(&edge.args) {
                self.varying.set(param, self.varying.contains(arg));
                self.replacements.insert(param, arg);
            }
            self.absorb(edge.block)
        } else {
            Terminator::Jump(edge)
        };
        self.builder.terminate(terminator);
        true
    }

    /// Merges the branch at the end of `edges[side]` into this one, if they share a target.
    fn convert_chain(&mut self, condition: Value, edges: &[Edge; 2], side: usize) -> Option<()> {
        let (cost, direct) = (self.cost(&edges[side])?, &edges[1 - side]);
        let Terminator::Branch(second, onward) = self.builder.function[edges[side].block].terminator.clone() else {
            return None;
        };
        let shared = onward.iter().position(|edge| edge.block == direct.block)?;
        let varies = self.varying.contains(condition);
        (varies == self.varying.contains(second) && self.fits(condition, cost, direct, &onward[shared]))
            .then_some(())?;
        self.absorb(edges[side].block);
        let [enters, stays] = [(condition, side == 0), (second, shared == 1)]
            .map(|(value, holds)| if holds { value } else { self.builder.unary(UnaryOp::Not, value) });
        let both = self.builder.binary(BinaryOp::And, enters, stays);
        self.varying.set(enters, varies);
        self.varying.set(both, varies);
        let otherwise = self.merge(enters, &onward[shared], direct);
        self.builder.terminate(Terminator::Branch(both, [onward[1 - shared].clone(), otherwise]));
        Some(())
    }
}

/// Says whether it removed any branch.
pub(super) fn if_convert(function: &mut Function, cfg: &Cfg, varying: &mut Varying) -> bool {
    let arrivals = function.blocks.keys().map(|block| cfg.predecessors(block).len()).collect();
    let builder = Builder::new(function, cfg.order()[0]);
    let mut converter = Converter { builder, varying, arrivals, replacements: Replacements::default() };
    let mut changed = false;
    for &block in cfg.order().iter().rev() {
        converter.builder.block = block;
        while let Terminator::Branch(condition, edges) = converter.builder.function[block].terminator.clone() {
            converter.builder.position = converter.builder.function[condition].position;
            if !converter.convert_diamond(condition, &edges)
                && (0..2).all(|side| converter.convert_chain(condition, &edges, side).is_none())
            {
                break;
            }
            changed = true;
        }
    }
    converter.replacements.apply(converter.builder.function, cfg.order());
    changed
}
