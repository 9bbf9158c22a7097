//! All that is known of a loop whose trips may run side by side.

use clc_ir::analysis::{Flow, Loop};
use clc_ir::{Function, Value};

use super::body::Body;
use super::dependence::Dependences;
use super::exits::{Exits, Limit};
use super::linear::{Extension, Forms, Linear};
use super::streams::{self, LoopAccess, Stream};
use super::variables::Variables;

pub(crate) struct LoopPlan {
    pub body: Body,
    pub variables: Variables,
    pub exits: Exits,
    pub accesses: Vec<LoopAccess>,
    pub streams: Vec<Stream>,
    pub extensions: Vec<Extension>,
    pub roundings: Vec<(Linear, i64)>,
    pub dependences: Dependences,
    /// The loads that a vector makes before it knows whether all its trips happen. Each stays within one page, of which
    /// the first trip reads a part, and so cannot fault.
    pub ahead_of_exits: Vec<usize>,
    /// The first lane makes the last trip, which suits addresses that fall.
    pub is_reversed: bool,
    /// Where constants show it.
    pub most_trips: Option<u64>,
}

impl LoopPlan {
    /// `may_overlap` is given two pointers.
    pub fn of(function: &Function, flow: &Flow, id: Loop, may_overlap: impl Fn(Value, Value) -> bool) -> Option<Self> {
        let body = Body::of(function, flow, id)?;
        let mut variables = Variables::of(function, &body, true)?;
        let mut forms = Forms::new(function, &body, &variables.kinds);
        let exits = Exits::of(function, &body, &mut forms)?;
        let (accesses, streams) = streams::find(function, &body, &mut forms);
        let stride = |access: &LoopAccess| access.place.map(|(stream, _)| streams[stream].address.stride);

        let last_watched = body.blocks.iter().rposition(|&block| exits.is_watched(block));
        let before_exits = &body.blocks[..last_watched.map_or(0, |last| last + 1)];
        let mut ahead_of_exits = Vec::new();
        for (index, access) in accesses.iter().enumerate().filter(|(_, access)| before_exits.contains(&access.block)) {
            // The scalar loop makes a vector's trips again if one of them leaves.
            if access.is_store || !body.is_certain(access.block) {
                return None;
            }
            ahead_of_exits.extend((stride(access)? != 0).then_some(index));
        }
        if exits.limits.is_empty() && ahead_of_exits.is_empty() {
            return None;
        }

        // Such vectors end where pages do, and a result must not depend on where a buffer lies.
        if !ahead_of_exits.is_empty() && variables.regroups() {
            variables = Variables::of(function, &body, false)?;
        }
        let pointer = |access: Value| function[access].args[0];
        let dependences = Dependences::of(&body, &accesses, &streams, |a, b| may_overlap(pointer(a), pointer(b)))?;
        let is_free = |access: &LoopAccess| !access.is_store || stride(access).is_some_and(|stride| stride != 0);
        let is_reversed =
            accesses.iter().all(is_free) && accesses.iter().filter_map(stride).map(i64::signum).sum::<i64>() < 0;
        let trips = |limit: &Limit| {
            let gap = u64::try_from(forms.first_gap(&limit.low, &limit.high)?).ok()?;
            Some((gap + u64::from(!limit.is_strict())).div_ceil(limit.pace()))
        };
        let most_trips = exits.limits.iter().filter_map(trips).min();
        let (extensions, roundings) = (forms.extensions, forms.roundings);
        Some(Self {
            body,
            variables,
            exits,
            accesses,
            streams,
            extensions,
            roundings,
            dependences,
            ahead_of_exits,
            is_reversed,
            most_trips,
        })
    }

    /// How many trips each lane is ahead of its left neighbour.
    pub fn direction(&self) -> i64 {
        if self.is_reversed { -1 } else { 1 }
    }
}
