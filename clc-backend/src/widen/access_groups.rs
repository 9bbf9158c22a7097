//! Finds loads or stores of neighbouring fields, which one wide access can serve together.

use std::ops::Range;

use clc_ir::{AddressSpace, BinaryOp, Block, CastOp, Flags, Function, Op, SecondaryMap, Type, Value};
use smallvec::SmallVec;

use crate::flow::Order;
use crate::prepare::Aliasing;
use crate::shape::Shapes;

/// How many groups are looked for at once, which keeps the search linear.
const MAX_OPEN: usize = 8;
const MAX_MEMBERS: usize = 64;
const MAX_TERMS: usize = 6;

/// Accesses of one size in one block, each with its distance from the lowest, in program order. The loads may all
/// happen at the first, and the stores at the last.
pub(crate) type Group = Vec<(Value, i64)>;

/// An address as an object, a sum of multiples of values, and a constant.
#[derive(PartialEq)]
struct Sum {
    root: Value,
    terms: SmallVec<[(Value, i64); 4]>,
}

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

/// The type that a load or store moves.
pub(crate) fn accessed_type(function: &Function, access: Value) -> Type {
    function.ty(function[access].args.get(1).copied().unwrap_or(access))
}

/// The groups of two or more among the accesses of a block that `wanted` picks.
pub(crate) fn find_adjacent(
    function: &Function,
    block: Block,
    aliasing: &Aliasing,
    wanted: impl Fn(Value) -> bool,
) -> Vec<Group> {
    let mut open: Vec<Open> = Vec::new();
    let mut closed: Vec<Open> = Vec::new();
    for &value in &function[block].insts {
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
        let (sum, offset) = decompose(function, inst.args[0], aliasing.small_memory);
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
        let conflicts =
            |group: &Open| (group.is_store || is_store) && aliasing.may_overlap(function, group.sum.root, sum.root);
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

fn decompose(function: &Function, pointer: Value, small_memory: bool) -> (Sum, i64) {
    // A last constant takes none of the room for terms, or a record's first field would be decomposed further than the rest.
    let (root, mut constant) = function.split_offset(pointer);
    let mut sum = Sum { root, terms: SmallVec::new() };
    // Each with its factor, and whether it is inside an extension, where it must not wrap.
    let mut pending: SmallVec<[(Value, i64, bool); 8]> = SmallVec::new();
    while function[sum.root].op == Op::PtrAdd && pending.len() < MAX_TERMS {
        pending.push((function[sum.root].args[1], 1, false));
        sum.root = function[sum.root].args[0];
    }
    while let Some((value, factor, extended)) = pending.pop() {
        let inst = &function[value];
        let right = inst.args.get(1).and_then(|&arg| function.as_signed_constant(arg));
        let is_exact = !extended || small_memory || inst.flags.contains(Flags::NO_SIGNED_WRAP);
        let has_room = pending.len() + sum.terms.len() < MAX_TERMS;
        match (inst.op, right) {
            (Op::Const(bits), _) => {
                constant = constant.wrapping_add(factor.wrapping_mul(inst.ty.scalar.sign_extend(bits)))
            }
            (Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)), _) if is_exact && has_room => {
                let sign = if op == BinaryOp::Sub { -1 } else { 1 };
                pending.extend([(inst.args[0], factor, extended), (inst.args[1], factor.wrapping_mul(sign), extended)]);
            }
            (Op::Binary(BinaryOp::Mul), Some(by)) if is_exact => {
                pending.push((inst.args[0], factor.wrapping_mul(by), extended))
            }
            (Op::Binary(BinaryOp::Shl), Some(by @ 0..31)) if is_exact => {
                pending.push((inst.args[0], factor << by, extended))
            }
            (Op::Cast(op @ (CastOp::SignExtend | CastOp::ZeroExtend)), _)
                if function.ty(inst.args[0]) == Type::I32 && (small_memory || op == CastOp::SignExtend) =>
            {
                pending.push((inst.args[0], factor, true));
            }
            _ => sum.terms.push((value, factor)),
        }
    }
    sum.terms.sort_unstable();
    // In small memory, only the low 32 bits of the sum are known.
    (sum, if small_memory { constant as i32 as i64 } else { constant })
}

/// The groups among a function's accesses whose addresses differ along a row.
pub(crate) struct AccessGroups {
    groups: Vec<Group>,
    group_of: SecondaryMap<Value, Option<u32>>,
}

impl AccessGroups {
    pub fn of(function: &Function, order: &Order, shapes: &Shapes, aliasing: &Aliasing) -> Self {
        let wanted = |access: Value| {
            let pointer = function[access].args[0];
            let size = u64::from(accessed_type(function, access).bytes());
            function.ty(pointer).space() != Some(AddressSpace::Private)
                && shapes.get(pointer).exact_stride().is_none_or(|stride| stride.unsigned_abs() > size)
        };
        let mut this = Self { groups: Vec::new(), group_of: SecondaryMap::new() };
        for (_, block) in order.blocks() {
            for group in find_adjacent(function, block, aliasing, wanted) {
                for &(member, _) in &group {
                    this.group_of[member] = Some(this.groups.len() as u32);
                }
                this.groups.push(group);
            }
        }
        this
    }

    pub fn get(&self, access: Value) -> Option<&Group> {
        self.group_of[access].map(|index| &self.groups[index as usize])
    }
}
