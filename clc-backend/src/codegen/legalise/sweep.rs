//! Drops the instructions and block parameters that nothing needs.

use clc_ir::{Block, EntityRef, Function, Op, SecondaryMap, Terminator, Value};

pub(super) fn drop_unused(function: &mut Function) {
    let needed = needed_values(function);
    let is_needed = |value: &Value| needed[value.index()];
    for block in (0..function.blocks.len()).map(Block::new) {
        let mut terminator = std::mem::take(&mut function[block].terminator);
        for edge in terminator.edges_mut() {
            let mut params = function[edge.block].params.iter();
            edge.args.retain(|_| params.next().is_some_and(is_needed));
        }
        function[block].terminator = terminator;
    }
    for data in function.blocks.values_mut() {
        data.params.retain(is_needed);
        data.insts.retain(is_needed);
    }
}

fn needed_values(function: &Function) -> Vec<bool> {
    let mut work = function.params().to_vec();
    // What flows into each parameter, as linked lists through `incoming`, counted from 1.
    let mut first = SecondaryMap::<Value, u32>::with_capacity(function.values.len());
    let mut incoming: Vec<(Value, u32)> = Vec::new();
    for data in function.blocks.values() {
        work.extend(data.insts.iter().filter(|&&value| function[value].has_effect()));
        if let Terminator::Branch(condition, _) = data.terminator {
            work.push(condition);
        }
        for edge in data.terminator.edges() {
            for (&param, &arg) in function[edge.block].params.iter().zip(&edge.args) {
                incoming.push((arg, first[param]));
                first[param] = incoming.len() as u32;
            }
        }
    }
    let mut needed = vec![false; function.values.len()];
    while let Some(value) = work.pop() {
        if std::mem::replace(&mut needed[value.index()], true) {
            continue;
        }
        work.extend_from_slice(&function[value].args);
        let mut link = if function[value].op == Op::Param { first[value] } else { 0 };
        while link != 0 {
            let (arg, next) = incoming[link as usize - 1];
            work.push(arg);
            link = next;
        }
    }
    needed
}
