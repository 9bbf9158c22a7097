//! Which values are live where a region starts.

use clc_ir::analysis::Cfg;
use clc_ir::{Block, Function, SecondaryMap, Value};

/// For each of `starts`, the values that are defined before it and used from it on, in the order of their numbers. The
/// function's parameters are left out: every region has them.
pub(super) fn live_into(function: &Function, starts: &[Block]) -> Vec<Vec<Value>> {
    let cfg = Cfg::new(function);
    let mut homes: SecondaryMap<Value, Option<Block>> = SecondaryMap::with_capacity(function.values.len());
    let mut uses: Vec<(Value, Block)> = Vec::new();
    for &block in cfg.order() {
        let data = &function[block];
        let params = if block == function.entry { &[] } else { &data.params[..] };
        params.iter().chain(&data.insts).for_each(|&value| homes[value] = Some(block));
        let operands = data.insts.iter().flat_map(|&value| function[value].args.iter().copied());
        let foreign =
            operands.chain(data.terminator.operands()).filter(|&value| homes[value].is_some_and(|home| home != block));
        uses.extend(foreign.map(|value| (value, block)));
    }
    uses.sort_unstable();

    let mut start_index: SecondaryMap<Block, Option<usize>> = SecondaryMap::new();
    starts.iter().enumerate().for_each(|(index, &block)| start_index[block] = Some(index));
    let mut live = vec![Vec::new(); starts.len()];
    let mut last_seen: SecondaryMap<Block, Option<Value>> = SecondaryMap::new();
    let mut pending = Vec::new();
    for (value, user) in uses {
        pending.push(user);
        while let Some(block) = pending.pop() {
            if homes[value] != Some(block) && last_seen[block].replace(value) != Some(value) {
                if let Some(index) = start_index[block] {
                    live[index].push(value);
                }
                pending.extend(cfg.predecessors(block));
            }
        }
    }
    live
}
