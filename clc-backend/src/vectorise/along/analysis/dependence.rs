//! Whether trips that run side by side could see each other's memory in the wrong order.
//!
//! A vector makes one access for all its trips before it makes the next. That goes wrong only where an access of a later
//! trip overtakes one of an earlier trip, they share a byte, and one of them is a store.

use std::collections::{BTreeMap, BTreeSet};

use clc_ir::Value;

use super::body::Body;
use super::streams::{LoopAccess, Stream};
use crate::base::MAX_LANES;

/// Pairs of accesses are looked at, so their number is bounded.
const MAX_PAIRS: usize = 4096;
const MAX_TESTS: usize = 32;

/// What the loop's entry must find of two streams, given by their numbers.
pub(crate) enum Separation {
    /// They have one stride. The second's address less the first's is not strictly between `low` and `high` plus the
    /// stride times any distance between two lanes.
    Distance { streams: [usize; 2], low: i64, high: i64 },
    /// All that one covers in all the trips is apart from all that the other does.
    Ranges([usize; 2]),
}

pub(crate) struct Dependences {
    pub most_lanes: u16,
    pub tests: Vec<Separation>,
}

impl Dependences {
    /// None if an address that is in no stream may meet a store, or be that of one.
    pub(super) fn of(
        body: &Body,
        accesses: &[LoopAccess],
        streams: &[Stream],
        may_overlap: impl Fn(Value, Value) -> bool,
    ) -> Option<Self> {
        if accesses.iter().filter(|access| access.is_store).count() * accesses.len() > MAX_PAIRS {
            return None;
        }
        let stride = |access: &LoopAccess| access.place.map(|(stream, _)| streams[stream].address.stride);
        // The widener moves the fields of a record together, and takes the sides of a branch in any order.
        let keeps_order = |first: &LoopAccess, second: &LoopAccess| {
            let is_dense = |access: &LoopAccess| stride(access).is_some_and(|stride| stride.abs() <= access.bytes);
            (first.block == second.block || body.is_certain(first.block) || body.is_certain(second.block))
                && is_dense(first)
                && is_dense(second)
        };
        let (mut most_lanes, mut distances, mut ranges) = (MAX_LANES, BTreeMap::new(), BTreeSet::new());
        let numbered = || accesses.iter().enumerate();
        for ((index, ahead), (other, behind)) in numbered().flat_map(|a| numbered().map(move |b| (a, b))) {
            // A scatter stores from the lowest lane up, and a store to one address takes the highest lane's value.
            let is_ordered = match index.cmp(&other) {
                std::cmp::Ordering::Less => false,
                std::cmp::Ordering::Equal => stride(ahead).is_none_or(|stride| stride == 0),
                std::cmp::Ordering::Greater => keeps_order(behind, ahead),
            };
            if !ahead.is_store && !behind.is_store || is_ordered || !may_overlap(ahead.value, behind.value) {
                continue;
            }
            let ((first, from), (second, to)) = (ahead.place?, behind.place?);
            let (low, high) = (from - to - behind.bytes, from - to + ahead.bytes);
            let stride = streams[first].address.stride;
            if first == second {
                let meets = |&lanes: &u16| low + stride * i64::from(lanes) < 0 && high + stride * i64::from(lanes) > 0;
                most_lanes = (1..most_lanes).find(meets).unwrap_or(most_lanes);
            } else if stride == streams[second].address.stride {
                let known: &mut (i64, i64) = distances.entry([first, second]).or_insert((low, high));
                *known = (known.0.min(low), known.1.max(high));
            } else {
                ranges.insert([first.min(second), first.max(second)]);
            }
        }
        let distances = distances.into_iter().map(|(streams, (low, high))| Separation::Distance { streams, low, high });
        let tests: Vec<Separation> = distances.chain(ranges.into_iter().map(Separation::Ranges)).collect();
        (tests.len() <= MAX_TESTS).then_some(Self { most_lanes, tests })
    }
}
