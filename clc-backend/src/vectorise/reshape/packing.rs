//! Joins neighbouring byte and short accesses, such as the lanes of a `uchar4`, into accesses of 32-bit words. Those
//! fill a vector's lanes, and take a quarter of the gathers.

use clc_ir::{BinaryOp, Function, Op, Scalar, Type, Value};
use rustc_hash::FxHashMap;

use crate::analysis::{Analysed, Group, Order, Program, Role, find_adjacent};
use crate::base::{Lanes, accessed_type, instructions, is_real_address, rewrite};

const WORD: i64 = 4;

pub(crate) fn pack_narrow_accesses(program: &Program, function: &mut Function) {
    let words = find_words(program, function);
    if words.is_empty() {
        return;
    }
    let word_of: FxHashMap<Value, (usize, i64)> = (words.iter().enumerate())
        .flat_map(|(index, word)| word.iter().map(move |&(member, offset)| (member, (index, offset))))
        .collect();
    let mut contents: Vec<Option<Value>> = vec![None; words.len()];
    rewrite(function, &[], |out, value| {
        let &(index, offset) = word_of.get(&value)?;
        let inst = out.function[value].clone();
        let address = out.ptr_offset(inst.args[0], -offset);
        let Some(&stored) = inst.args.get(1) else {
            let word = *contents[index].get_or_insert_with(|| out.load(Type::I32, address, 1));
            let shifted = out.binary_constant(BinaryOp::LShr, word, 8 * offset as u64);
            return Some(out.resize(shifted, inst.ty.scalar, false));
        };
        let part = out.resize(stored, Scalar::I32, false);
        let part = out.binary_constant(BinaryOp::Shl, part, 8 * offset as u64);
        let word = contents[index].map_or(part, |earlier| out.binary(BinaryOp::Or, earlier, part));
        contents[index] = Some(word);
        let is_last = words[index].last().is_some_and(|&(last, _)| last == value);
        Some(if is_last { out.store(address, word, 1) } else { word })
    });
}

/// Groups that make up one word. Stores must fill it, and loads must reach both of its ends.
fn find_words(program: &Program, function: &Function) -> Vec<Group> {
    let is_narrow = |access: Value| {
        matches!(function[access].op, Op::Load(_) | Op::Store(_))
            && matches!(accessed_type(function, access), Type::I8 | Type::I16)
            && is_real_address(function.ty(function[access].args[0]))
    };
    if instructions(function).filter(|&value| is_narrow(value)).nth(1).is_none() {
        return Vec::new();
    }
    let order = Order::of(function);
    let analysed = Analysed::new(program, function, &order, Lanes { columns: 16, rows: 1 }, Role::Kernel);
    // Where the next work-item's bytes follow at once, each access is a plain vector as it stands.
    let is_sparse = |access: Value| {
        let stride = analysed.likely_stride(function[access].args[0]);
        is_narrow(access) && stride.is_none_or(|stride| stride != 0 && stride % WORD == 0)
    };
    let mut words = Vec::new();
    for group in find_adjacent(&analysed, is_sparse) {
        let size = i64::from(accessed_type(function, group[0].0).bytes());
        let span = group.iter().map(|&(_, offset)| offset + size).max().unwrap_or(0);
        for start in (0..span).step_by(WORD as usize) {
            let word: Group = group
                .iter()
                .map(|&(member, offset)| (member, offset - start))
                .filter(|(_, offset)| (0..WORD).contains(offset))
                .collect();
            let is_store = matches!(function[group[0].0].op, Op::Store(_));
            if if is_store { word.len() as i64 * size == WORD } else { word.len() > 1 && start + WORD <= span } {
                words.push(word);
            }
        }
    }
    words
}
