//! Which values are live, and how far away their next use is.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::webs::Spans;
use crate::codegen::x86::machine::{Action, Class, Code, RESULT, Reg, SOURCES, TIED};

/// The next use of a value that has none.
pub(super) const DEAD: u32 = u32::MAX;
/// What an edge into a cold block adds to a distance. A value that is this far from its use is not needed here.
pub(super) const FAR: u32 = 1 << 18;
/// What an edge out of a loop adds.
const BEYOND_LOOP: u32 = 1 << 22;
const FURTHEST: u32 = 1 << 30;
/// A constant can always be made again, so it counts as live only this close to a use.
const CONSTANT_REACH: u32 = 800;
/// And only the nearest do: all the constants of a `switch` are close to its start, and so to every way back there.
const MOST_CONSTANTS: usize = 96;

#[derive(Clone, Copy, Debug)]
pub(super) struct Live {
    pub reg: Reg,
    /// In instructions, from the start of the block.
    pub distance: u32,
}

#[derive(Clone, Default)]
pub(super) struct BlockLiveness {
    /// What is live on entry, apart from parameters.
    pub values: Vec<Live>,
    /// The distance to each parameter's first use.
    pub params: Vec<u32>,
    /// The most values of each class that are live at once, apart from constants.
    pub pressure: [u32; 3],
}

pub(super) struct Liveness {
    pub blocks: Vec<BlockLiveness>,
    /// For each operand of each instruction, the number of the instruction that next uses its value. Past the end of
    /// the block, that is as if the shortest way there followed straight on.
    pub next_uses: Vec<[u32; 6]>,
    /// A value whose register this one would do well to share: the parameter that it ends up in.
    pub destinations: SecondaryMap<Reg, Reg>,
    pub spans: Spans,
}

/// A set of values with a number each, which is emptied in the time that it took to fill.
struct NextUses {
    numbers: Vec<u32>,
    touched: Vec<Reg>,
}

impl NextUses {
    fn new(code: &Code) -> Self {
        Self { numbers: vec![DEAD; code.regs.len()], touched: Vec::new() }
    }

    fn get(&self, reg: Reg) -> u32 {
        self.numbers[reg.index()]
    }

    fn lower(&mut self, reg: Reg, number: u32) {
        let known = &mut self.numbers[reg.index()];
        if *known == DEAD {
            self.touched.push(reg);
        }
        *known = number.min(*known);
    }

    fn take(&mut self, reg: Reg) -> u32 {
        std::mem::replace(&mut self.numbers[reg.index()], DEAD)
    }

    /// Moves the values to a list, with their distances from `start`.
    fn drain(&mut self, list: &mut Vec<Live>, start: u32) {
        for reg in self.touched.drain(..) {
            let number = std::mem::replace(&mut self.numbers[reg.index()], DEAD);
            list.extend((number != DEAD).then(|| Live { reg, distance: number - start }));
        }
    }
}

impl Liveness {
    pub fn new(code: &Code) -> Self {
        let mut liveness = Self {
            blocks: vec![BlockLiveness::default(); code.blocks.len()],
            next_uses: vec![[DEAD; 6]; code.insts.len()],
            destinations: SecondaryMap::with_default(Reg::NONE),
            spans: Spans::new(code),
        };
        for edge in code.blocks.iter().flat_map(|block| &block.edges) {
            for (&arg, &param) in edge.args.iter().zip(&code.blocks[edge.target].params) {
                // Being its own destination marks a value that crosses an edge.
                liveness.destinations[arg] = arg;
                liveness.destinations[param] = param;
            }
        }
        let mut uses = NextUses::new(code);
        // The last sweep meets each back edge before its header, so what is live at the headers is found first.
        if code.blocks.iter().any(|block| block.depth > 0) {
            for index in (0..code.blocks.len()).rev() {
                liveness.leave(code, index, &mut uses);
                liveness.skim(code, index, &mut uses);
                liveness.enter(code, index, &mut uses);
            }
            liveness.complete_headers(code, &mut uses);
        }
        liveness.last_sweep(code, &mut uses);
        liveness
    }

    /// A sweep that sees no back edges misses, at a header, only what the loop around it needs for its next round.
    /// That is what is live at the outer header: it is made outside that loop, so it is live in all of it.
    fn complete_headers(&mut self, code: &Code, uses: &mut NextUses) {
        let mut around: Vec<(usize, usize)> = Vec::new();
        for (header, block) in code.blocks.iter().enumerate() {
            let Some(end) = block.loop_end else { continue };
            around.truncate(block.depth as usize - 1);
            if let Some(&(outer, outer_end)) = around.last() {
                let way_round = BEYOND_LOOP + (code.blocks[outer_end - 1].insts.end - block.insts.start) as u32;
                self.blocks[header].values.drain(..).for_each(|live| uses.lower(live.reg, live.distance));
                for live in self.blocks[outer].values.iter().filter(|live| !code.is_constant(live.reg)) {
                    uses.lower(live.reg, (live.distance + way_round).min(FURTHEST));
                }
                uses.drain(&mut self.blocks[header].values, 0);
            }
            around.push((header, end));
        }
    }

    /// Catches up with instructions that have moved within their blocks.
    pub fn refresh(&mut self, code: &Code) {
        self.spans = Spans::new(code);
        self.last_sweep(code, &mut NextUses::new(code));
    }

    fn last_sweep(&mut self, code: &Code, uses: &mut NextUses) {
        for index in (0..code.blocks.len()).rev() {
            self.leave(code, index, uses);
            self.record(code, index, uses);
            self.enter(code, index, uses);
        }
    }

    /// Starts from what the block's successors need.
    fn leave(&self, code: &Code, index: usize, uses: &mut NextUses) {
        let block = &code.blocks[index];
        for edge in &block.edges {
            let turns_cold = code.blocks[edge.target].cold && !block.cold;
            let detour = 1 + u32::from(edge.leaves_loop) * BEYOND_LOOP + u32::from(turns_cold) * FAR;
            let number = |distance: u32| block.insts.end as u32 + distance.saturating_add(detour).min(FURTHEST);
            let target = &self.blocks[edge.target];
            for live in &target.values {
                if !code.is_constant(live.reg) || (block.depth > 0 && live.distance + detour < CONSTANT_REACH) {
                    uses.lower(live.reg, number(live.distance));
                }
            }
            for (position, &arg) in edge.args.iter().enumerate().filter(|&(_, &arg)| !code.is_constant(arg)) {
                uses.lower(arg, number(target.params.get(position).copied().unwrap_or(DEAD)));
            }
        }
    }

    fn skim(&self, code: &Code, index: usize, uses: &mut NextUses) {
        for at in code.blocks[index].insts.clone().rev() {
            let regs = &code.insts[at].regs;
            if regs[RESULT].is_some() {
                uses.take(regs[RESULT]);
            }
            for &reg in regs[SOURCES].iter().filter(|reg| reg.is_some()) {
                uses.lower(reg, at as u32);
            }
        }
    }

    fn record(&mut self, code: &Code, index: usize, uses: &mut NextUses) {
        let block = &code.blocks[index];
        let (start, end) = Spans::of_block(code, index);
        let mut live = [0; 3];
        for &reg in uses.touched.iter().filter(|&&reg| !code.is_constant(reg)) {
            live[code.class(reg) as usize] += 1;
            self.spans.open(reg, end);
        }
        let mut pressure = live;
        for at in block.insts.clone().rev() {
            let inst = &code.insts[at];
            let point = Spans::of_inst(index, at);
            let next = &mut self.next_uses[at];
            let result = inst.regs[RESULT];
            if result.is_some() {
                next[RESULT] = uses.take(result);
                if next[RESULT] != DEAD {
                    live[code.class(result) as usize] -= 1;
                    self.spans.close(result, point + 1, self.destinations[result] == result);
                }
                let (tied, destination) = (inst.regs[TIED], self.destinations[result]);
                let becomes_result = tied.is_some() && uses.get(tied) == DEAD && !code.is_constant(tied);
                if destination.is_some() && becomes_result && !self.destinations[tied].is_some() {
                    self.destinations[tied] = destination;
                }
            }
            let sources = || SOURCES.map(|position| (position, inst.regs[position])).filter(|(_, reg)| reg.is_some());
            for (position, reg) in sources() {
                next[position] = uses.get(reg);
            }
            for (_, reg) in sources() {
                if uses.get(reg) == DEAD && !code.is_constant(reg) {
                    live[code.class(reg) as usize] += 1;
                    self.spans.open(reg, point);
                }
                uses.lower(reg, at as u32);
            }
            // Registers that no value can be in here.
            let taken = match inst.action {
                Action::Clobber => [9, 7, 32],
                Action::Pin(_) => [2, 0, 0],
                _ => [0; 3],
            };
            for class in Class::ALL.map(|class| class as usize) {
                pressure[class] = pressure[class].max(live[class] + taken[class]);
            }
        }
        for &reg in uses.touched.iter().filter(|&&reg| uses.get(reg) != DEAD && !code.is_constant(reg)) {
            self.spans.close(reg, start, self.destinations[reg] == reg);
        }
        self.blocks[index].pressure = pressure;
    }

    /// Keeps what is live at the start of the block.
    fn enter(&mut self, code: &Code, index: usize, uses: &mut NextUses) {
        let block = &code.blocks[index];
        let distance = |number: u32| if number == DEAD { DEAD } else { number - block.insts.start as u32 };
        let liveness = &mut self.blocks[index];
        liveness.params.clear();
        liveness.params.extend(block.params.iter().map(|&param| distance(uses.take(param))));
        liveness.values.clear();
        uses.drain(&mut liveness.values, block.insts.start as u32);
        if liveness.values.len() > MOST_CONSTANTS {
            let mut constants: Vec<Live> = liveness.values.extract_if(.., |live| code.is_constant(live.reg)).collect();
            constants.sort_by_key(|live| live.distance);
            liveness.values.extend(constants.into_iter().take(MOST_CONSTANTS));
        }
    }
}
