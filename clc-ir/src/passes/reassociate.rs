//! Regroups sums, products and logic so that constants meet, and so that what is the same for all work-items or for all
//! trips of a loop is combined first, once. Of the rest, what is ready last is combined last: in a round of a hash,
//! that halves the chain of dependent instructions.

use smallvec::SmallVec;

use crate::analysis::uses::{homes, use_counts};
use crate::analysis::{Flow, Varying};
use crate::{Args, BinaryOp, Block, EntityRef, Flags, Function, Op, Value};

const MAX_LEAVES: usize = 16;

/// A longer sum is an accumulation, which would hold its terms in registers if it waited for them in another order.
const MAX_LEAVES_TO_HASTEN: usize = 8;

type Values = SmallVec<[Value; MAX_LEAVES]>;

/// How often a value changes: whether it differs between work-items, and the depth of the loop that changes it.
type Rank = (bool, u32);

fn is_associative(function: &Function, value: Value) -> bool {
    use BinaryOp::*;
    match function[value].op {
        Op::Binary(Add | Mul | And | Or | Xor) => true,
        Op::Binary(FMul) => function[value].flags.contains(Flags::RELAXED),
        _ => false,
    }
}

struct Regrouper<'a> {
    varying: &'a Varying,
    uses: Vec<u32>,
    homes: Vec<Option<Block>>,
    /// The depth of the deepest loop in which a value changes.
    depths: Vec<u32>,
    /// Each instruction's place in its block: after the one that first stood at that index, in the order of the second.
    places: Vec<(u32, u32)>,
    /// The length of the longest chain of instructions that ends in a value.
    ready: Vec<u32>,
    /// Instructions that belong to the tree of a later one.
    is_inner: Vec<bool>,
}

impl Regrouper<'_> {
    fn rank(&self, value: Value) -> Rank {
        (self.varying.contains(value), self.depths[value.index()])
    }

    /// The instructions of the tree below `root`, `root` first, and its leaves.
    fn tree(&mut self, function: &Function, root: Value) -> (Values, Values) {
        let (mut nodes, mut leaves) = (Values::from_elem(root, 1), Values::new());
        let mut done = 0;
        while let Some(&node) = nodes.get(done) {
            for &arg in &function[node].args {
                let is_inner = function[arg].op == function[root].op
                    && is_associative(function, arg)
                    && self.uses[arg.index()] == 1
                    && self.homes[arg.index()] == self.homes[root.index()]
                    && nodes.len() + 1 < MAX_LEAVES;
                self.is_inner[arg.index()] |= is_inner;
                (if is_inner { &mut nodes } else { &mut leaves }).push(arg);
            }
            done += 1;
        }
        (nodes, leaves)
    }

    /// Says whether it changed the tree.
    fn regroup(&mut self, function: &mut Function, mut nodes: Values, mut leaves: Values) -> bool {
        let root = nodes[0];
        let is_constant = |value: &Value| function[*value].op.is_constant();
        let is_here = |value: Value| self.homes[value.index()] == self.homes[root.index()];
        let place = |places: &[(u32, u32)], value: Value| if is_here(value) { places[value.index()] } else { (0, 0) };
        let is_short = leaves.len() <= MAX_LEAVES_TO_HASTEN;
        let ready = |leaf: &Value| self.ready[leaf.index()];
        let turn = |leaf: &Value| (if is_short { ready(leaf) } else { 0 }, place(&self.places, *leaf));
        leaves.sort_by_key(|leaf| (!is_constant(leaf), self.rank(*leaf), turn(leaf)));
        let finish = leaves[1..].iter().fold(ready(&leaves[0]), |time, leaf| time.max(ready(leaf)) + 1);
        let top = self.rank(root);
        let ranks = leaves.iter().scan((false, 0), |all: &mut Rank, &leaf| {
            *all = (all.0 | self.rank(leaf).0, all.1.max(self.rank(leaf).1));
            Some(*all)
        });
        let cheap_after = ranks.skip(1).filter(|&rank| rank != top).count();
        let cheap_before = nodes.iter().filter(|&&node| self.rank(node) != top).count();
        let is_sooner = is_short && cheap_after == cheap_before && finish < ready(&root);
        if cheap_after <= cheap_before && !is_constant(&leaves[1]) && !is_sooner {
            return false;
        }
        self.ready[root.index()] = finish;
        let all = nodes.iter().fold(function[root].flags, |flags, &node| flags & function[node].flags);
        nodes.sort_by_key(|node| self.places[node.index()]);
        let mut sum = leaves[0];
        let mut last = place(&self.places, sum);
        for (&node, &leaf) in nodes.iter().zip(&leaves[1..]) {
            (function[node].args, function[node].flags) = (Args::from_slice(&[sum, leaf]), all);
            last = last.max(place(&self.places, leaf)).max(self.places[node.index()]);
            if node != root {
                last.1 += 1;
                self.places[node.index()] = last;
            }
            sum = node;
        }
        true
    }
}

/// Says whether it changed anything.
pub(super) fn reassociate(function: &mut Function, Flow { cfg, loops, .. }: &Flow, varying: &Varying) -> bool {
    let count = function.values.len();
    let (uses, homes) = (use_counts(function, cfg.order()), homes(function, cfg.order()));
    let (depths, ready) = (vec![0; count], vec![0; count]);
    let (places, is_inner) = (vec![(0, 0); count], vec![false; count]);
    let mut regrouper = Regrouper { varying, uses, homes, depths, places, ready, is_inner };
    let mut changed = false;
    for &block in cfg.order() {
        let depth = loops.block_depth(block);
        function[block].params.iter().for_each(|param| regrouper.depths[param.index()] = depth);
        let mut insts = std::mem::take(&mut function[block].insts);
        for (&value, place) in insts.iter().zip(1..) {
            let deepest = function[value].args.iter().map(|arg| regrouper.depths[arg.index()]).max();
            regrouper.depths[value.index()] =
                if function[value].op.is_pure() { deepest.unwrap_or(0).min(depth) } else { depth };
            regrouper.places[value.index()] = (place, 0);
        }
        let mut trees = Vec::new();
        for &value in insts.iter().rev() {
            if is_associative(function, value) && !regrouper.is_inner[value.index()] {
                trees.extend(Some(regrouper.tree(function, value)).filter(|(nodes, _)| nodes.len() > 1));
            }
        }
        let mut is_reordered = false;
        for &value in &insts {
            let latest = function[value].args.iter().map(|arg| regrouper.ready[arg.index()]).max();
            regrouper.ready[value.index()] = latest.unwrap_or(0) + 1;
            if let Some((nodes, leaves)) = trees.pop_if(|(nodes, _)| nodes[0] == value) {
                is_reordered |= regrouper.regroup(function, nodes, leaves);
            }
        }
        insts.iter().for_each(|value| regrouper.ready[value.index()] = 0);
        if is_reordered {
            insts.sort_by_key(|value| regrouper.places[value.index()]);
            changed = true;
        }
        function[block].insts = insts;
    }
    changed
}
