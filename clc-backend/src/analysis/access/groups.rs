//! Finds loads or stores of neighbouring fields, which one wide access can serve together.

use std::cell::LazyCell;
use std::ops::Range;

use clc_ir::{Flags, Function, Op, Value};

use crate::analysis::{Analysed, Sum};
use crate::base::accessed_type;

/// How many groups are looked for at once, which keeps the search linear.
const MAX_OPEN: usize = 8;
const MAX_MEMBERS: usize = 64;

/// Accesses of one size in one block, each with its distance from the lowest, in program order. The loads may all
/// happen at the first, and the stores at the last.
pub(crate) type Group = Vec<(Value, i64)>;

struct Open {
    sum: Sum,
    is_store: bool,
    bytes: u32,
    members: Group,
    /// For loads: the bytes that are written after the first member, and that no later member may read.
    written: Vec<Range<i64>>,
}

impl Open {
    fn touched(&self) -> impl Iterator<Item = Range<i64>> {
        self.members.iter().map(|&(_, offset)| offset..offset.saturating_add(self.bytes.into()))
    }
}

/// The groups of two or more among the accesses that `wanted` picks.
pub(crate) fn find_adjacent(analysed: &Analysed, wanted: impl Fn(Value) -> bool) -> Vec<Group> {
    let Analysed { program, function, order, is_kernel, .. } = *analysed;
    let aliases = LazyCell::new(|| program.aliases(function, is_kernel));
    let may_overlap = |a: Value, b: Value| aliases.may_overlap(function, a, b);
    order.blocks().flat_map(|(_, block)| in_block(function, &function[block].insts, may_overlap, &wanted)).collect()
}

fn in_block(
    function: &Function,
    insts: &[Value],
    may_overlap: impl Fn(Value, Value) -> bool,
    wanted: impl Fn(Value) -> bool,
) -> Vec<Group> {
    let mut open: Vec<Open> = Vec::new();
    let mut closed: Vec<Open> = Vec::new();
    for &value in insts {
        let inst = &function[value];
        if !matches!(inst.op, Op::Load(_) | Op::Store(_)) || inst.flags.contains(Flags::VOLATILE) {
            if inst.has_effect() && !matches!(inst.op, Op::StoreCarried(_)) {
                closed.append(&mut open);
            }
            continue;
        }
        let is_wanted = wanted(value);
        if open.is_empty() && !is_wanted {
            continue;
        }
        let (is_store, bytes) = (inst.op.has_effect(), accessed_type(function, value).bytes());
        let (sum, offset) = Sum::of(function, inst.args[0], |_| true).split_constant();
        let own = offset..offset.saturating_add(bytes.into());
        let overlaps = |other: &Range<i64>| other.start < own.end && own.start < other.end;
        let fits = |group: &Open| {
            let is_apart = |&(_, other): &(Value, i64)| {
                let distance = offset.abs_diff(other);
                distance != 0 && distance < 128 && distance % u64::from(bytes) == 0
            };
            is_wanted
                && (group.is_store, group.bytes) == (is_store, bytes)
                && group.sum == sum
                && group.members.len() < MAX_MEMBERS
                && group.members.iter().all(is_apart)
                && !group.written.iter().any(overlaps)
        };
        // Fields that are updated one after another, as in `p->x += a; p->y += b`, still make two groups.
        let is_passed = |group: &Open| {
            let is_touched = group.is_store && group.touched().any(|other| overlaps(&other));
            group.sum == sum && group.written.len() < MAX_MEMBERS && !is_touched
        };
        let conflicts = |group: &Open| {
            (group.is_store || is_store) && may_overlap(function[group.members[0].0].args[0], inst.args[0])
        };
        closed.extend(open.extract_if(.., |group| !fits(group) && conflicts(group) && !is_passed(group)));
        for group in open.iter_mut().filter(|group| is_store && !group.is_store && group.sum == sum) {
            group.written.push(own.clone());
        }
        if let Some(group) = open.iter_mut().find(|group| fits(group)) {
            group.members.push((value, offset));
        } else if is_wanted {
            if open.len() == MAX_OPEN {
                closed.push(open.remove(0));
            }
            // Earlier stores that are still waiting for their group's last will happen after this load.
            let waiting = open.iter().filter(|group| !is_store && group.is_store && group.sum == sum);
            let written = waiting.flat_map(Open::touched).collect();
            open.push(Open { sum, is_store, bytes, members: vec![(value, offset)], written });
        }
    }
    let groups = closed.into_iter().chain(open).map(|group| group.members).filter(|members| members.len() > 1);
    groups.map(from_lowest).collect()
}

pub(super) fn from_lowest(mut members: Group) -> Group {
    let lowest = members.iter().map(|&(_, offset)| offset).min().unwrap_or(0);
    members.iter_mut().for_each(|(_, offset)| *offset = offset.wrapping_sub(lowest));
    members
}
