//! Joins each block parameter with those of its arguments that are never live at the same time, and gives the spilled
//! groups their places in the frame. The members of such a web share one spill slot and prefer one register, so most
//! edges need no moves.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::codegen::sets::root;
use crate::codegen::x86::machine::{Code, Reg};

/// Its first and last point. An instruction reads at one point and writes at the next.
type Span = (u32, u32);

/// Where values are live, gathered from the end of the function to its start.
#[derive(Default)]
pub(super) struct Spans {
    /// From a value's first point to its last.
    hulls: Vec<Span>,
    /// The end of the span that is being followed backwards.
    open_ends: Vec<u32>,
    /// The spans of each value that crosses an edge as an argument or a parameter, last first.
    exact: FxHashMap<Reg, Vec<Span>>,
}

impl Spans {
    pub fn new(code: &Code) -> Self {
        let count = code.regs.len();
        Self { hulls: vec![(u32::MAX, 0); count], open_ends: vec![0; count], exact: FxHashMap::default() }
    }

    pub fn of_inst(block: usize, at: usize) -> u32 {
        2 * (at + block) as u32 + 1
    }

    pub fn of_block(code: &Code, block: usize) -> Span {
        let insts = &code.blocks[block].insts;
        (Self::of_inst(block, insts.start) - 1, Self::of_inst(block, insts.end))
    }

    pub fn open(&mut self, reg: Reg, end: u32) {
        self.open_ends[reg.index()] = end;
    }

    pub fn close(&mut self, reg: Reg, start: u32, exactly: bool) {
        let end = self.open_ends[reg.index()];
        self.cover(reg, (start, end));
        if exactly {
            let spans = self.exact.entry(reg).or_default();
            let adjoining = spans.pop_if(|later| later.0 == end + 1);
            spans.push((start, adjoining.map_or(end, |later| later.1)));
        }
    }

    fn cover(&mut self, reg: Reg, (start, end): Span) {
        let hull = &mut self.hulls[reg.index()];
        *hull = (hull.0.min(start), hull.1.max(end));
    }
}

/// The end of each span, by its start.
type SpanSet = BTreeMap<u32, u32>;

fn overlap(few: &SpanSet, many: &SpanSet) -> bool {
    few.iter().any(|(start, end)| many.range(..=end).next_back().is_some_and(|(_, until)| until >= start))
}

/// A web is named by one of its members.
pub(super) struct Webs {
    names: Vec<Reg>,
    hulls: Vec<Span>,
}

impl Webs {
    pub fn new(code: &Code, mut spans: Spans) -> Self {
        let mut edges: Vec<_> = (code.blocks.iter().enumerate())
            .flat_map(|(source, block)| block.edges.iter().map(move |edge| (source, edge)))
            .filter(|(_, edge)| !edge.args.is_empty())
            .collect();
        // The edges that are taken most get first choice.
        edges.sort_by_key(|&(source, edge)| {
            let (from, to) = (&code.blocks[source], &code.blocks[edge.target]);
            (from.cold || to.cold, Reverse(from.depth.min(to.depth)))
        });
        let mut names: Vec<Reg> = code.regs.keys().collect();
        let mut exact: FxHashMap<Reg, SpanSet> =
            spans.exact.drain().map(|(reg, list)| (reg, SpanSet::from_iter(list))).collect();
        // Webs only grow, so a pair that overlaps is tried once, however many edges bring it together.
        let mut tried = FxHashSet::default();
        for (source, edge) in edges {
            let (_, end) = Spans::of_block(code, source);
            for (&arg, &param) in edge.args.iter().zip(&code.blocks[edge.target].params) {
                let mut pair = [arg, param].map(|reg| root(&mut names, reg));
                // The edge writes the parameter's slot while it still reads those of the arguments.
                spans.cover(pair[1], (end, end));
                // The smaller joins the larger, so that no span moves often.
                pair.sort_by_key(|web| exact.get(web).map(SpanSet::len));
                let [joining, kept] = pair;
                if kept != joining
                    && code.regs[arg].shape == code.regs[param].shape
                    && tried.insert(pair)
                    && exact.get(&joining).is_some_and(|few| !overlap(few, &exact[&kept]))
                {
                    let few = exact.remove(&joining).unwrap_or_default();
                    exact.entry(kept).or_default().extend(few);
                    spans.cover(kept, spans.hulls[joining.index()]);
                    names[joining.index()] = kept;
                }
            }
        }
        code.regs.keys().for_each(|reg| names[reg.index()] = root(&mut names, reg));
        Self { names, hulls: spans.hulls }
    }

    pub fn of(&self, reg: Reg) -> Reg {
        self.names[reg.index()]
    }

    /// Gives each value's offset in the spill area, and the size of that. Webs that are apart share a place.
    pub fn place(&self, code: &Code, spilled: &[bool]) -> (Vec<u32>, u32) {
        let mut webs: Vec<Reg> = code.regs.keys().filter(|web| spilled[web.index()]).collect();
        // Small ones come first, since only vectors have displacements that are scaled by their size.
        webs.sort_unstable_by_key(|&web| (code.regs[web].shape.bytes, self.hulls[web.index()].0));
        let mut offsets = vec![0; self.names.len()];
        let mut total: u32 = 0;
        for alike in webs.chunk_by(|&a, &b| code.regs[a].shape.bytes == code.regs[b].shape.bytes) {
            let bytes = u32::from(code.regs[alike[0]].shape.bytes);
            total = total.next_multiple_of(bytes);
            let mut taken = BinaryHeap::new();
            let mut free = BinaryHeap::new();
            for web in alike {
                let (start, end) = self.hulls[web.index()];
                while let Some(&Reverse((_, offset))) = taken.peek().filter(|Reverse((until, _))| *until < start) {
                    taken.pop();
                    free.push(Reverse(offset));
                }
                let Reverse(offset) = free.pop().unwrap_or_else(|| {
                    total += bytes;
                    Reverse(total - bytes)
                });
                taken.push(Reverse((end, offset)));
                offsets[web.index()] = offset;
            }
        }
        (self.names.iter().map(|web| offsets[web.index()]).collect(), total)
    }
}
