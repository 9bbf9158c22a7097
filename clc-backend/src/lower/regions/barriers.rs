//! Numbers a kernel's barriers, and finds the uses that a barrier may part from their definitions.

use clc_ir::analysis::{Cfg, Dominators};
use clc_ir::{Block, Builder, Function, Op, Position, SecondaryMap, SubGroupOp, Type, Value};

use crate::analysis::Order;

const PAUSE: Op = Op::SubGroup(SubGroupOp::Pause);

/// Lets sub-groups take turns: each pauses at the end of every round of a loop. Those of its work-items that have gone
/// ahead meanwhile wait for the rest before they work with them.
pub(crate) fn add_pauses(function: &mut Function) {
    let order = Order::of(function);
    for latch in order.loops.iter().filter_map(|span| order.block(span.end - 1)) {
        Builder::new(function, latch).push(PAUSE, &[], Type::VOID);
    }
    crate::base::rewrite(function, &[], |out, value| {
        if matches!(out.function[value].op, op @ Op::SubGroup(_) if op != PAUSE) {
            out.push(PAUSE, &[], Type::VOID);
        }
        None
    });
}

/// The kernel's entry counts as barrier 0. Then come the pauses, and then the others, each in the order of the code.
pub(super) struct Barriers {
    /// The block that follows each.
    pub starts: Vec<Block>,
    pub positions: Vec<Position>,
    pub numbers: SecondaryMap<Block, Option<u32>>,
    pub pauses: u32,
}

impl Barriers {
    /// Replaces each barrier by a jump to a new block.
    pub fn split_at(function: &mut Function) -> Self {
        let mut this = Self { starts: Vec::new(), positions: Vec::new(), numbers: SecondaryMap::new(), pauses: 0 };
        this.add(function.entry, Position::NONE);
        let mut of_group = Vec::new();
        for (_, mut block) in Order::of(function).blocks() {
            for value in std::mem::take(&mut function[block].insts) {
                if !matches!(function[value].op, Op::Barrier | PAUSE) {
                    function[block].insts.push(value);
                    continue;
                }
                let next = function.add_block();
                function[next].terminator = std::mem::take(&mut function[block].terminator);
                Builder::new(function, block).jump(next, &[]);
                match function[value].op {
                    PAUSE => this.add(next, function[value].position),
                    _ => of_group.push((next, function[value].position)),
                }
                block = next;
            }
        }
        this.pauses = this.starts.len() as u32 - 1;
        of_group.into_iter().for_each(|(start, position)| this.add(start, position));
        this
    }

    fn add(&mut self, start: Block, position: Position) {
        self.numbers[start] = Some(self.starts.len() as u32);
        self.starts.push(start);
        self.positions.push(position);
    }
}

/// The way from a definition to a use goes down the tree of dominators, so it is enough to know of each step whether it
/// may pass a barrier. That takes no list of live values, whose size would go with the square of the kernel's.
pub(super) struct Crossings {
    /// For each block, the depth of the last such step on the way to it.
    last_step: SecondaryMap<Block, u32>,
    /// Of the block that defines each value. Constants and the kernel's parameters are everywhere, and have none.
    depths: SecondaryMap<Value, Option<u32>>,
}

impl Crossings {
    pub fn of(function: &Function, order: &Order, barriers: &Barriers) -> Self {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(function, &cfg);
        let mut starts_before = vec![0];
        for place in 0..order.len() {
            let is_start = order.block(place).is_some_and(|block| barriers.numbers[block].is_some());
            starts_before.push(starts_before[place] + usize::from(is_start));
        }
        let mut this = Self { last_step: SecondaryMap::new(), depths: SecondaryMap::new() };
        for (place, block) in order.blocks() {
            let (data, depth) = (&function[block], dominators.depth(block));
            let params = data.params.iter().filter(|_| place > 0);
            params.chain(&data.insts).for_each(|&value| this.depths[value] = Some(depth));
            let Some(above) = dominators.idom(block) else { continue };
            let passed = match order.loop_headed_at(place) {
                Some(index) => place..order.loops[index].end,
                None if cfg.predecessors(block).len() > 1 => order.place(above) + 1..place + 1,
                None => place..place + 1,
            };
            let is_crossing = starts_before[passed.end] > starts_before[passed.start];
            this.last_step[block] = if is_crossing { depth } else { this.last_step[above] };
        }
        this
    }

    /// Whether a barrier may lie between a value's definition and its use in a block.
    pub fn parts(&self, value: Value, user: Block) -> bool {
        self.depths[value].is_some_and(|depth| self.last_step[user] > depth)
    }
}
