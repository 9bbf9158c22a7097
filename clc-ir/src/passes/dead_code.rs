//! Removes instructions and block parameters that nothing with an effect depends on.

use super::edit::retain_params;
use crate::analysis::Cfg;
use crate::analysis::uses::edges_to;
use crate::{Block, EntityRef, Function, Terminator, Value};

/// Changes no edge's target and no value's number.
pub fn remove_dead_code(function: &mut Function) {
    remove_dead_code_in(function, &Cfg::new(function));
}

pub(super) fn remove_dead_code_in(function: &mut Function, cfg: &Cfg) {
    let live = live_values(function, cfg);
    let mut keep = Vec::new();
    for &block in cfg.order() {
        function[block].insts.retain(|value| live[value.index()]);
        keep.clear();
        keep.extend(function[block].params.iter().map(|param| live[param.index()]));
        if block != function.entry && keep.contains(&false) {
            retain_params(function, block, cfg.predecessors(block), &keep);
        }
    }
}

fn live_values(function: &Function, cfg: &Cfg) -> Vec<bool> {
    let mut places: Vec<Option<(Block, u32)>> = vec![None; function.values.len()];
    let mut live = vec![false; function.values.len()];
    let mut pending: Vec<Value> = Vec::new();
    let mut mark = |value: Value, pending: &mut Vec<Value>| {
        if !std::mem::replace(&mut live[value.index()], true) {
            pending.push(value);
        }
    };
    for &block in cfg.order() {
        let data = &function[block];
        for (param, index) in data.params.iter().zip(0..) {
            places[param.index()] = Some((block, index));
        }
        data.insts.iter().filter(|&&value| function[value].has_effect()).for_each(|&value| mark(value, &mut pending));
        if let Terminator::Branch(value, _) | Terminator::Return(Some(value)) = data.terminator {
            mark(value, &mut pending);
        }
    }
    while let Some(value) = pending.pop() {
        function[value].args.iter().for_each(|&arg| mark(arg, &mut pending));
        if let Some((block, index)) = places[value.index()] {
            for &from in cfg.predecessors(block) {
                edges_to(function, from, block).for_each(|edge| mark(edge.args[index as usize], &mut pending));
            }
        }
    }
    live
}
