//! Unrolls loops that are so short that counting takes a good part of their time.

use clc_ir::{Block, Function, Op, Unroll, passes};

use crate::analysis::Order;

const MAX_INSTRUCTIONS: usize = 24;
const TRIPS: u32 = 4;

/// The second block of each such loop that has only two.
fn bodies(function: &Function) -> Vec<Block> {
    let order = Order::of(function);
    let pairs = order.loops.iter().filter(|span| span.end - span.header == 2);
    let pairs = pairs.filter_map(|span| order.block(span.header).zip(order.block(span.header + 1)));
    let is_short = |&(header, body): &(Block, Block)| {
        let insts = || function[header].insts.iter().chain(&function[body].insts);
        function[header].unroll == Unroll::Auto
            && insts().count() <= MAX_INSTRUCTIONS
            && insts().all(|&value| !function[value].has_effect() || matches!(function[value].op, Op::Store(_)))
    };
    let mut bodies: Vec<Block> = pairs.filter(is_short).map(|(_, body)| body).collect();
    bodies.sort_unstable();
    bodies
}

pub(crate) fn has_short_loop(function: &Function) -> bool {
    !bodies(function).is_empty()
}

/// Takes and leaves canonical loops.
pub(crate) fn unroll_short_loops(function: &mut Function) {
    let bodies = bodies(function);
    if passes::unroll_partly(function, &|body| bodies.binary_search(&body).is_ok().then_some(TRIPS)) {
        passes::simplify(function);
        passes::canonicalise_loops(function);
    }
}
