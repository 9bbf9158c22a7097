//! An order of a function's blocks in which every loop, and everything that a block dominates, is one stretch.
//!
//! The function has canonical loops. Each loop is followed by a place of its own, its end, which stands for its back
//! edge, and the last place stands for returning. So every edge leads to a later place.

use clc_ir::analysis::{Cfg, Dominators, Loops};
use clc_ir::{Block, Function, SecondaryMap};

/// An index into the order.
pub(crate) type Place = usize;

#[derive(Clone, Copy, Debug)]
pub(crate) struct LoopSpan {
    pub header: Place,
    /// Follows the latch.
    pub end: Place,
    pub parent: Option<usize>,
}

impl LoopSpan {
    pub fn contains(&self, place: Place) -> bool {
        (self.header..=self.end).contains(&place)
    }
}

#[derive(Clone, Copy)]
struct Node {
    block: Option<Block>,
    /// The nearest dominator that is in no loop which this place is outside of.
    parent: Place,
    subtree_end: Place,
    innermost: Option<usize>,
}

pub(crate) struct Order {
    nodes: Vec<Node>,
    places: SecondaryMap<Block, Place>,
    /// Each before those inside it.
    pub loops: Vec<LoopSpan>,
}

enum Visit {
    Enter(Block, Place),
    Leave(Place),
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
    pub fn exit(&self) -> Place {
        self.nodes.len() - 1
    }

    pub fn block(&self, place: Place) -> Option<Block> {
        self.nodes[place].block
    }

    pub fn place(&self, block: Block) -> Place {
        self.places[block]
    }

    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = (Place, Block)> + '_ {
        self.nodes.iter().enumerate().filter_map(|(place, node)| Some((place, node.block?)))
    }

    pub fn parent(&self, place: Place) -> Place {
        self.nodes[place].parent
    }

    /// The first place after those that this one dominates.
    pub fn subtree_end(&self, place: Place) -> Place {
        self.nodes[place].subtree_end
    }

    pub fn children(&self, place: Place) -> impl Iterator<Item = Place> + '_ {
        let within = move |child: Place| Some(child).filter(|&child| child < self.subtree_end(place));
        std::iter::successors(within(place + 1), move |&child| within(self.subtree_end(child)))
    }

    /// From the innermost out.
    pub fn loops_around(&self, place: Place) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(self.nodes[place].innermost, |&index| self.loops[index].parent)
    }

    pub fn loop_headed_at(&self, place: Place) -> Option<usize> {
        self.nodes[place].innermost.filter(|&index| self.loops[index].header == place)
    }

    pub fn loop_ended_at(&self, place: Place) -> Option<usize> {
        self.nodes[place].innermost.filter(|&index| self.loops[index].end == place && self.nodes[place].block.is_none())
    }

    pub fn is_header(&self, place: Place) -> bool {
        self.loop_headed_at(place).is_some()
    }

    /// Where each of a block's edges leads, or where it returns to.
    pub fn successors<'a>(&'a self, function: &'a Function, from: Place) -> impl Iterator<Item = Place> + 'a {
        let terminator = self.block(from).map(|block| &function[block].terminator);
        let returns = terminator.is_some_and(|terminator| terminator.edges().is_empty());
        let targets = terminator.into_iter().flat_map(|terminator| terminator.successors()).map(move |block| {
            let place = self.place(block);
            self.loop_headed_at(place).filter(|_| place <= from).map_or(place, |index| self.loops[index].end)
        });
        targets.chain(returns.then_some(self.exit()))
    }

    /// The target of each edge that leaves a loop.
    pub fn exits<'a>(&'a self, function: &'a Function, index: usize) -> impl Iterator<Item = Place> + 'a {
        let span = self.loops[index];
        (span.header..span.end)
            .flat_map(|place| self.successors(function, place))
            .filter(move |&target| target > span.end)
    }
}
