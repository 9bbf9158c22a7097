//! What follows from a branch that lanes take differently.
//!
//! Each of the branch's edges starts a label, and labels flow forward until one path is left. Where two labels meet,
//! lanes arrive with different histories. If a loop's back edge is reached while other paths have left the loop, lanes
//! leave it in different rounds.
//!
//! Following each branch can cost the square of the function's size, as can the masks that it calls for. So the work has
//! a budget, and past it the function is tangled: it gets the most cautious answers, and is not worth widening.

use std::collections::BTreeMap;

use clc_ir::Function;

use crate::analysis::{Order, OrderPlace};

/// How many labels may be moved on, for any function and for each of its places.
const BASE_BUDGET: usize = 20_000;
const BUDGET_PER_PLACE: usize = 24;

pub(crate) struct Divergence {
    budget: usize,
    branches: Vec<bool>,
    joins: Vec<bool>,
    partial: Vec<bool>,
    loops: Vec<bool>,
}

impl Divergence {
    pub(super) fn new(order: &Order) -> Self {
        let none = vec![false; order.len()];
        let (budget, loops) = (BASE_BUDGET + BUDGET_PER_PLACE * order.len(), vec![false; order.loops.len()]);
        Self { budget, branches: none.clone(), joins: none.clone(), partial: none, loops }
    }

    pub fn is_tangled(&self) -> bool {
        self.budget == 0
    }

    pub fn is_branch(&self, place: OrderPlace) -> bool {
        self.branches[place]
    }

    /// Whether lanes reach the block along different edges, or in different rounds of a loop.
    pub fn is_join(&self, place: OrderPlace) -> bool {
        self.joins[place]
    }

    /// Whether the block may run for only some of the lanes that entered the function.
    pub fn is_partial(&self, place: OrderPlace) -> bool {
        self.partial[place]
    }

    pub fn is_loop(&self, index: usize) -> bool {
        self.loops[index]
    }

    pub(super) fn add_branch(&mut self, function: &Function, order: &Order, branch: OrderPlace) {
        if std::mem::replace(&mut self.branches[branch], true) || self.is_tangled() {
            return;
        }
        let mut labels = BTreeMap::new();
        for target in order.successors(function, branch) {
            self.reach(&mut labels, target, target);
        }
        while labels.len() > 1 {
            self.budget = self.budget.saturating_sub(1 + labels.len() / 8);
            if self.is_tangled() {
                break;
            }
            let Some((place, label)) = labels.pop_first() else { break };
            self.partial[place] = true;
            match order.loop_ended_at(place) {
                Some(index) if order.loops[index].contains(branch) => {
                    self.add_loop(function, order, index, &mut labels)
                }
                Some(_) => {}
                None => order.successors(function, place).for_each(|target| self.reach(&mut labels, target, label)),
            }
        }
        if self.is_tangled() {
            self.joins[1..].fill(true);
            self.partial.fill(true);
            self.loops.fill(true);
        }
    }

    fn add_loop(
        &mut self,
        function: &Function,
        order: &Order,
        index: usize,
        labels: &mut BTreeMap<OrderPlace, OrderPlace>,
    ) {
        let span = &order.loops[index];
        self.loops[index] = true;
        self.budget = self.budget.saturating_sub((span.end - span.header) / 4);
        self.partial[span.header..span.end].fill(true);
        for exit in order.exits(function, index) {
            self.joins[exit] = true;
            labels.insert(exit, exit);
            // Each exit's mask lives throughout the loop.
            self.budget = self.budget.saturating_sub((span.end - span.header) / 16);
        }
    }

    fn reach(&mut self, labels: &mut BTreeMap<OrderPlace, OrderPlace>, target: OrderPlace, label: OrderPlace) {
        let known = labels.entry(target).or_insert(label);
        if *known != label {
            *known = target;
            self.joins[target] = true;
        }
    }
}
