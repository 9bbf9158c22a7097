//! What follows from a branch that lanes take differently.
//!
//! Each of the branch's edges starts a label, and labels flow forward until one path is left. Where two labels meet,
//! lanes arrive with different histories. If a loop's back edge is reached while other paths have left the loop, lanes
//! leave it in different rounds.

use std::collections::BTreeMap;

use clc_ir::Function;

use crate::flow::{Order, Place};

pub(crate) struct Divergence {
    branches: Vec<bool>,
    joins: Vec<bool>,
    partial: Vec<bool>,
    loops: Vec<bool>,
}

impl Divergence {
    pub(super) fn new(order: &Order) -> Self {
        let none = vec![false; order.len()];
        Self { branches: none.clone(), joins: none.clone(), partial: none, loops: vec![false; order.loops.len()] }
    }

    pub fn is_branch(&self, place: Place) -> bool {
        self.branches[place]
    }

    /// Whether lanes reach the block along different edges, or in different rounds of a loop.
    pub fn is_join(&self, place: Place) -> bool {
        self.joins[place]
    }

    /// Whether the block may run for only some of the lanes that entered the function.
    pub fn is_partial(&self, place: Place) -> bool {
        self.partial[place]
    }

    pub fn is_loop(&self, index: usize) -> bool {
        self.loops[index]
    }

    pub(super) fn add_branch(&mut self, function: &Function, order: &Order, branch: Place) {
        if std::mem::replace(&mut self.branches[branch], true) {
            return;
        }
        let mut labels = BTreeMap::new();
        for target in order.successors(function, branch) {
            self.reach(&mut labels, target, target);
        }
        while labels.len() > 1 {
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
    }

    fn add_loop(&mut self, function: &Function, order: &Order, index: usize, labels: &mut BTreeMap<Place, Place>) {
        let span = &order.loops[index];
        self.loops[index] = true;
        self.partial[span.header..span.end].fill(true);
        for exit in order.exits(function, index) {
            self.joins[exit] = true;
            labels.insert(exit, exit);
        }
    }

    fn reach(&mut self, labels: &mut BTreeMap<Place, Place>, target: Place, label: Place) {
        let known = labels.entry(target).or_insert(label);
        if *known != label {
            *known = target;
            self.joins[target] = true;
        }
    }
}
