//! Partial linearisation, after Moll and Hack: which block runs next when lanes have gone different ways.
//!
//! Blocks run in the order of `Order`. Each has a set of deferred places, where other lanes may be waiting. A uniform
//! branch stays a branch, and each of its edges leads to the earliest of its target and the deferred places. A
//! divergent branch defers all but the earliest. A block that may have no lanes skips to the earliest deferred place.

use clc_ir::{Function, Op};
use smallvec::SmallVec;

use super::{Order, OrderPlace, Shapes};
use crate::base::Target;

/// Running this many instructions for no lane costs about as much as a test and a branch that may be mispredicted.
const WORTH_SKIPPING: usize = 12;

#[derive(Clone, Debug, Default)]
pub(crate) struct Step {
    /// The place that owns the mask of the lanes that run here.
    pub mask: OrderPlace,
    /// Where to go at once if the mask is empty.
    pub skip: Option<OrderPlace>,
    /// Whether the mask may be empty even after that test.
    pub may_be_empty: bool,
    /// Where to go next: one place for each edge of a uniform branch, otherwise one.
    pub next: SmallVec<[OrderPlace; 2]>,
    pub predecessors: u32,
}

/// A step for each place.
pub(crate) struct Linearised(pub Vec<Step>);

/// What the edges seen so far say of a place.
#[derive(Clone, Default)]
struct Arrival {
    /// Sorted from the last to the first.
    deferred: Vec<OrderPlace>,
    /// The masks that arrive whole, until an edge brings only part of one, or arrives late.
    whole_masks: SmallVec<[OrderPlace; 1]>,
    is_partial: bool,
    may_be_empty: bool,
}

impl Linearised {
    pub fn of(function: &Function, order: &Order, shapes: &Shapes, target: &Target) -> Self {
        let mut steps = vec![Step::default(); order.len()];
        let mut arrivals = vec![Arrival::default(); order.len()];
        let reconverges = reconvergence(function, order);
        let weights = weights(function, order, target);
        for place in 0..order.exit() {
            let arrival = std::mem::take(&mut arrivals[place]);
            let divergent_header = order.loop_headed_at(place).is_some_and(|index| shapes.divergence.is_loop(index));
            let parent = &steps[order.parent(place)];
            let (mask, mut may_be_empty) = match *arrival.whole_masks {
                _ if place == 0 || divergent_header => (place, false),
                _ if reconverges[place] => (parent.mask, parent.may_be_empty),
                [mask] if !arrival.is_partial => (mask, arrival.may_be_empty),
                _ => (place, arrival.is_partial || arrival.may_be_empty),
            };

            let mut skip = None;
            let is_block = order.block(place).is_some();
            if may_be_empty && is_block && weights[order.subtree_end(place)] - weights[place] >= WORTH_SKIPPING {
                skip = Some(pass_on(&mut arrivals, &arrival.deferred, &[], order.exit()));
                may_be_empty = false;
            }

            let targets: SmallVec<[OrderPlace; 2]> = match order.loop_ended_at(place) {
                Some(index) if shapes.divergence.is_loop(index) => order.exits(function, index).collect(),
                Some(_) => SmallVec::new(),
                None => order.successors(function, place).collect(),
            };
            let is_divergent = !is_block || shapes.divergence.is_branch(place);
            let stops: SmallVec<[OrderPlace; 2]> =
                targets.iter().map(|&target| first_stop(order, shapes, place, target)).collect();
            for (&target, &stop) in targets.iter().zip(&stops) {
                steps[target].predecessors += u32::from(is_block);
                let arrival = &mut arrivals[target];
                arrival.is_partial |= is_divergent || stop != target;
                arrival.may_be_empty |= may_be_empty;
                if !arrival.whole_masks.contains(&mask) && arrival.whole_masks.len() < 2 {
                    arrival.whole_masks.push(mask);
                }
            }
            let mut go = |stops: &[OrderPlace]| pass_on(&mut arrivals, &arrival.deferred, stops, order.exit());
            let next = match stops.is_empty() {
                true => SmallVec::new(),
                false if is_divergent => SmallVec::from_slice(&[go(&stops)]),
                false => stops.iter().map(|&stop| go(&[stop])).collect(),
            };
            steps[place] = Step { mask, skip, may_be_empty, next, predecessors: steps[place].predecessors };
        }
        Self(steps)
    }
}

/// Lanes that leave a divergent loop wait at its end for the others.
fn first_stop(order: &Order, shapes: &Shapes, from: OrderPlace, target: OrderPlace) -> OrderPlace {
    let left = order.loops_around(from).take_while(|&index| !order.loops[index].contains(target));
    left.filter(|&index| shapes.divergence.is_loop(index))
        .map(|index| order.loops[index].end)
        .find(|&end| end != from)
        .unwrap_or(target)
}

/// Gives the earliest of `deferred` and `stops`, and defers the others there.
fn pass_on(arrivals: &mut [Arrival], deferred: &[OrderPlace], stops: &[OrderPlace], exit: OrderPlace) -> OrderPlace {
    let mut waiting: SmallVec<[OrderPlace; 8]> = deferred.iter().chain(stops).copied().collect();
    waiting.sort_unstable_by(|a, b| b.cmp(a));
    waiting.dedup();
    let next = waiting.pop().unwrap_or(exit);
    for &place in &waiting {
        arrivals[place].is_partial = true;
    }
    let known = &mut arrivals[next].deferred;
    known.extend(waiting);
    known.sort_unstable_by(|a, b| b.cmp(a));
    known.dedup();
    next
}

/// For each place, whether every lane that runs its parent comes to it: no edge between the two goes past it.
fn reconvergence(function: &Function, order: &Order) -> Vec<bool> {
    let own = |place: OrderPlace| match order.block(place) {
        Some(_) => order.successors(function, place).max().unwrap_or(place),
        None => place,
    };
    let mut furthest: Vec<OrderPlace> = (0..order.len()).map(own).collect();
    let mut furthest_in_subtree = furthest.clone();
    for place in (1..order.exit()).rev() {
        let parent = order.parent(place);
        furthest_in_subtree[parent] = furthest_in_subtree[parent].max(furthest_in_subtree[place]);
    }
    let mut reconverges = vec![false; order.len()];
    for place in 1..order.exit() {
        let parent = order.parent(place);
        reconverges[place] = furthest[parent] <= place;
        furthest[parent] = furthest[parent].max(furthest_in_subtree[place]);
    }
    reconverges
}

/// Running sums of what it costs to run each place for no lane. What must not be run so counts as worth skipping.
fn weights(function: &Function, order: &Order, target: &Target) -> Vec<usize> {
    let mut sums = vec![0];
    for place in 0..order.len() {
        let weight = match order.block(place).map(|block| &function[block]) {
            Some(data) if !data.cold => data.insts.iter().map(|&value| inst_weight(function[value].op, target)).sum(),
            _ => WORTH_SKIPPING,
        };
        sums.push(sums[place] + weight);
    }
    sums
}

fn inst_weight(op: Op, target: &Target) -> usize {
    use clc_ir::BinaryOp::{FDiv, SDiv, SRem, UDiv, URem};
    match op {
        // Masks of few lanes are often empty and often not, so their tests are mispredicted more.
        Op::Binary(FDiv) | Op::Unary(clc_ir::UnaryOp::Sqrt) if target.register_bits == 128 => WORTH_SKIPPING / 3,
        Op::Binary(FDiv | SDiv | UDiv | SRem | URem) | Op::Unary(clc_ir::UnaryOp::Sqrt) => WORTH_SKIPPING,
        _ if op.is_pure() => 1,
        _ => WORTH_SKIPPING,
    }
}
