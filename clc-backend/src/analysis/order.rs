//! An order of a function's blocks in which every loop, and everything that a block dominates, is one stretch.
//!
//! The function has canonical loops. Each loop is followed by a place of its own, its end, which stands for its back
//! edge, and the last place stands for returning. So every edge leads to a later place.

use clc_ir::analysis::{Cfg, Dominators, Loops};
use clc_ir::{Block, Edge, Function, SecondaryMap, Value};
use rustc_hash::FxHashMap;

const MAX_MEAN_DEPTH: usize = 32;

/// An index into the order.
pub(crate) type OrderPlace = usize;

#[derive(Clone, Copy, Debug)]
pub(crate) struct LoopSpan {
    pub header: OrderPlace,
    /// Follows the latch.
    pub end: OrderPlace,
    pub parent: Option<usize>,
}

impl LoopSpan {
    pub fn contains(&self, place: OrderPlace) -> bool {
        (self.header..=self.end).contains(&place)
    }
}

#[derive(Clone, Copy)]
struct Node {
    block: Option<Block>,
    /// The nearest dominator that is in no loop which this place is outside of.
    parent: OrderPlace,
    subtree_end: OrderPlace,
    innermost: Option<usize>,
}

pub(crate) struct Order {
    nodes: Vec<Node>,
    places: SecondaryMap<Block, OrderPlace>,
    /// Each before those inside it.
    pub loops: Vec<LoopSpan>,
}

enum Visit {
    Enter(Block, OrderPlace),
    Leave(OrderPlace),
}

impl Order {
    pub fn of(function: &Function) -> Self {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(function, &cfg);
        let loops = Loops::new(function, &cfg, &dominators);
        let mut children: SecondaryMap<Block, Vec<Block>> = SecondaryMap::new();
        for &block in cfg.order() {
            let mut parent = dominators.idom(block);
            while let Some(left) =
                parent.and_then(|parent| loops.loop_of(parent)).filter(|&of| !loops.contains(of, block))
            {
                parent = dominators.idom(loops.header(left));
            }
            if let Some(parent) = parent {
                children[parent].push(block);
            }
        }

        let mut this = Self { nodes: Vec::new(), places: SecondaryMap::new(), loops: Vec::new() };
        let mut innermost = None;
        let mut stack = vec![Visit::Enter(function.entry, 0)];
        while let Some(visit) = stack.pop() {
            let place = this.nodes.len();
            match visit {
                Visit::Enter(block, parent) => {
                    if loops.headed_by(block).is_some() {
                        this.loops.push(LoopSpan { header: place, end: place, parent: innermost });
                        innermost = Some(this.loops.len() - 1);
                    }
                    this.places[block] = place;
                    this.nodes.push(Node { block: Some(block), parent, subtree_end: place, innermost });
                    stack.push(Visit::Leave(place));
                    stack.extend(children[block].iter().rev().map(|&child| Visit::Enter(child, place)));
                }
                Visit::Leave(left) => {
                    if let Some(index) = this.loop_headed_at(left) {
                        this.loops[index].end = place;
                        this.nodes.push(Node { block: None, parent: left, subtree_end: place + 1, innermost });
                        innermost = this.loops[index].parent;
                    }
                    this.nodes[left].subtree_end = this.nodes.len();
                }
            }
        }
        this.nodes.push(Node { block: None, parent: 0, subtree_end: this.nodes.len() + 1, innermost: None });
        this
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The place that stands for returning.
    pub fn exit(&self) -> OrderPlace {
        self.nodes.len() - 1
    }

    pub fn block(&self, place: OrderPlace) -> Option<Block> {
        self.nodes[place].block
    }

    pub fn place(&self, block: Block) -> OrderPlace {
        self.places[block]
    }

    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = (OrderPlace, Block)> + '_ {
        self.nodes.iter().enumerate().filter_map(|(place, node)| Some((place, node.block?)))
    }

    pub fn parent(&self, place: OrderPlace) -> OrderPlace {
        self.nodes[place].parent
    }

    /// The first place after those that this one dominates.
    pub fn subtree_end(&self, place: OrderPlace) -> OrderPlace {
        self.nodes[place].subtree_end
    }

    pub fn children(&self, place: OrderPlace) -> impl Iterator<Item = OrderPlace> + '_ {
        let within = move |child: OrderPlace| Some(child).filter(|&child| child < self.subtree_end(place));
        std::iter::successors(within(place + 1), move |&child| within(self.subtree_end(child)))
    }

    /// From the innermost out.
    pub fn loops_around(&self, place: OrderPlace) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(self.nodes[place].innermost, |&index| self.loops[index].parent)
    }

    pub fn loop_headed_at(&self, place: OrderPlace) -> Option<usize> {
        self.nodes[place].innermost.filter(|&index| self.loops[index].header == place)
    }

    pub fn loop_ended_at(&self, place: OrderPlace) -> Option<usize> {
        self.nodes[place].innermost.filter(|&index| self.loops[index].end == place && self.nodes[place].block.is_none())
    }

    pub fn is_header(&self, place: OrderPlace) -> bool {
        self.loop_headed_at(place).is_some()
    }

    /// Where each of a block's edges leads, or where it returns to.
    pub fn successors<'a>(&'a self, function: &'a Function, from: OrderPlace) -> impl Iterator<Item = OrderPlace> + 'a {
        let terminator = self.block(from).map(|block| &function[block].terminator);
        let returns = terminator.is_some_and(|terminator| terminator.edges().is_empty());
        let targets = terminator.into_iter().flat_map(|terminator| terminator.successors()).map(move |block| {
            let place = self.place(block);
            self.loop_headed_at(place).filter(|_| place <= from).map_or(place, |index| self.loops[index].end)
        });
        targets.chain(returns.then_some(self.exit()))
    }

    /// A loop's header, the edge that enters it and the back edge.
    pub fn loop_edges<'a>(&self, function: &'a Function, span: LoopSpan) -> Option<(Block, &'a Edge, &'a Edge)> {
        let header = self.block(span.header)?;
        let from = |place| function[self.block(place)?].terminator.edges().iter().find(|edge| edge.block == header);
        Some((header, from(self.parent(span.header))?, from(span.end - 1)?))
    }

    /// The places that dominate a loop's latch, from that back to the header.
    pub fn passed_in_every_round(&self, span: LoopSpan) -> impl Iterator<Item = OrderPlace> + '_ {
        std::iter::successors(Some(span.end - 1), move |&place| (place != span.header).then(|| self.parent(place)))
    }

    /// Where each value is defined. Constants count as the entry's.
    pub fn homes(&self, function: &Function) -> SecondaryMap<Value, OrderPlace> {
        let mut homes = SecondaryMap::with_capacity(function.values.len());
        for (place, block) in self.blocks() {
            function[block].params.iter().chain(&function[block].insts).for_each(|&value| homes[value] = place);
        }
        homes
    }

    /// For each parameter of a loop's header, what the next round gets.
    pub fn next_values(&self, function: &Function) -> FxHashMap<Value, Value> {
        let loops = self.loops.iter().filter_map(|&span| self.loop_edges(function, span));
        loops
            .flat_map(|(header, _, back)| function[header].params.iter().copied().zip(back.args.iter().copied()))
            .collect()
    }

    /// Whether loops nest so deeply that to go through each loop's places would cost too much.
    pub fn is_deep(&self) -> bool {
        self.loops.iter().map(|span| span.end - span.header).sum::<usize>() > MAX_MEAN_DEPTH * self.len()
    }

    /// The target of each edge that leaves a loop.
    pub fn exits<'a>(&'a self, function: &'a Function, index: usize) -> impl Iterator<Item = OrderPlace> + 'a {
        let span = self.loops[index];
        (span.header..span.end)
            .flat_map(|place| self.successors(function, place))
            .filter(move |&target| target > span.end)
    }
}
