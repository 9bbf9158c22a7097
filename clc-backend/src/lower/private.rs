//! Gives private variables their offsets, and cuts private accesses into the words of the lane-by-lane layout.

use clc_ir::{
    Access, AddressSpace, BinaryOp, Builder, CastOp, FuncId, Function, Op, Query, Scalar, Type, Value, passes,
};
use rustc_hash::FxHashMap;

use crate::analysis::Sum;
use crate::base::{Code, FIRST_PRIVATE_OFFSET, accessed_type, instructions, is_real_address, operands, rewrite};

/// What a private pointer holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PrivatePointers {
    /// An offset into memory that is laid out lane by lane, which is the quicker.
    Offsets,
    /// A real address, like any global one. Each work-item's memory is in one piece.
    Addresses,
}

/// Replaces slots by their places, and gives the bytes that one work-item needs. Nothing recurses, so each function's
/// variables have a fixed place, after those of all its callers.
pub(super) fn assign_addresses(code: &mut Code, pointers: PrivatePointers) -> usize {
    let (mut starts, mut end, mut align) = (FxHashMap::default(), FIRST_PRIVATE_OFFSET, 16);
    for (id, function) in code.callers_first() {
        let start = id.and_then(|id| starts.get(&id).copied()).unwrap_or(FIRST_PRIVATE_OFFSET);
        end = end.max(place_slots(function, start, &mut starts, pointers));
        if pointers == PrivatePointers::Addresses {
            align = function.slots.values().map(|slot| slot.align.into()).fold(align, u64::max);
            function.map_spaces(|space| if space.reaches_slots() { AddressSpace::Global } else { space });
        }
    }
    if end == FIRST_PRIVATE_OFFSET { 0 } else { end.next_multiple_of(align) as usize }
}

fn place_slots(
    function: &mut Function,
    start: u64,
    starts: &mut FxHashMap<FuncId, u64>,
    pointers: PrivatePointers,
) -> u64 {
    let mut used: Vec<Value> =
        operands(function).filter(|&value| matches!(function[value].op, Op::SlotAddress(_))).collect();
    used.sort_unstable();
    used.dedup();

    let (entry, mut end, mut places) = (function.entry, start, Vec::new());
    let body = std::mem::take(&mut function[entry].insts);
    let out = &mut Builder::new(function, entry);
    let base = (pointers == PrivatePointers::Addresses && !used.is_empty()).then(|| {
        let start = out.push(Op::Query(Query::PrivateMemory), &[], Type::I64);
        out.cast(CastOp::Bitcast, start, Type::ptr(AddressSpace::Private))
    });
    for address in used {
        let Op::SlotAddress(slot) = out.function[address].op else { continue };
        let offset = end.next_multiple_of(u64::from(out.function.slots[slot].align).max(8));
        end = offset + u64::from(out.function.slots[slot].bytes).max(1);
        let place = match base {
            Some(base) => out.ptr_offset(base, offset as i64),
            None => out.constant(out.ty(address), offset),
        };
        places.push((address, place));
    }
    function[entry].insts.extend(body);
    rewrite(function, &places, |out, value| match out.function[value].op {
        Op::Call(callee) => {
            starts.entry(callee).and_modify(|start| *start = end.max(*start)).or_insert(end);
            None
        }
        Op::Query(Query::PrivateMemory) if pointers == PrivatePointers::Offsets => Some(out.constant(Type::I64, 0)),
        _ => None,
    });
    end
}

/// The type of a private access, and the alignment that has been proved of it.
fn private_access(function: &Function, value: Value) -> Option<(Type, u32)> {
    let (Op::Load(access) | Op::Store(access)) = function[value].op else { return None };
    (!is_real_address(function.ty(function[value].args[0]))).then(|| (accessed_type(function, value), access.align))
}

/// The word that suits the functions' private accesses: 64 bits where those are the greater part.
fn private_word<'a>(functions: impl Iterator<Item = &'a Function>) -> Type {
    let accesses =
        functions.flat_map(|function| instructions(function).filter_map(|value| private_access(function, value)));
    let balance: i64 = accesses.map(|(ty, _)| if ty.bytes() == 8 { 1 } else { -2 }).sum();
    if balance > 0 { Type::I64 } else { Type::I32 }
}

/// Makes every private access one of a whole word, and leaves loops canonical.
pub(crate) fn interleave_private_memory(functions: &mut [&mut Function]) {
    let word = private_word(functions.iter().map(|function| &**function));
    for function in functions {
        if split_accesses(function, word) {
            passes::simplify(function);
            passes::canonicalise_loops(function);
        }
    }
}

/// Gives whether anything changed.
fn split_accesses(function: &mut Function, word: Type) -> bool {
    let mut changed = false;
    rewrite(function, &[], |out, value| {
        let (ty, align) = private_access(out.function, value)?;
        // No part may lie across two words.
        let part_bytes = ty.bytes().min(align.max(1)).min(word.bytes());
        if part_bytes == ty.bytes() && part_bytes == word.bytes() {
            return None;
        }
        changed = true;
        let args = out.function[value].args.clone();
        let bits = Type::new(Scalar::int(8 * ty.bytes()), 1);
        let part = Scalar::int(8 * part_bytes);
        let reinterpret = if ty == Type::BOOL { CastOp::ZeroExtend } else { CastOp::Bitcast };
        let stored = args.get(1).map(|&stored| out.cast(reinterpret, stored, bits));
        let mut result = out.constant(bits, 0);
        for offset in (0..ty.bytes()).step_by(part_bytes as usize) {
            let address = out.ptr_offset(args[0], offset.into());
            if let Some(stored) = stored {
                let shifted = out.binary_constant(BinaryOp::LShr, stored, (8 * offset).into());
                let piece = out.resize(shifted, part, false);
                store_part(out, address, piece, word);
            } else {
                let piece = load_part(out, address, part, word);
                let piece = out.resize(piece, bits.scalar, false);
                let piece = out.binary_constant(BinaryOp::Shl, piece, (8 * offset).into());
                result = out.binary(BinaryOp::Or, result, piece);
            }
        }
        Some(if ty == Type::BOOL {
            out.compare_constant(clc_ir::Comparison::Ne, result, 0)
        } else {
            out.cast(reinterpret, result, ty)
        })
    });
    changed
}

/// The word that holds an address, and the number of the addressed bit in it.
fn locate(out: &mut Builder, address: Value, word: Type) -> (Value, Value) {
    let sum = Sum::of(out.function, address, |value| out.ty(value) != Type::I32);
    let root = sum.root.map(|root| (out.cast(CastOp::Bitcast, root, Type::I64), 1));
    let mut low = out.constant(Type::I32, sum.constant as u64);
    for (term, factor) in root.into_iter().chain(sum.terms) {
        let term = out.resize(term, Scalar::I32, true);
        let term = out.binary_constant(BinaryOp::Mul, term, factor as u64);
        low = out.binary(BinaryOp::Add, term, low);
    }
    let start = out.binary_constant(BinaryOp::And, low, !u64::from(word.bytes() - 1));
    let null = out.constant(out.ty(address), 0);
    let byte = out.binary_constant(BinaryOp::And, low, (word.bytes() - 1).into());
    let bit = out.binary_constant(BinaryOp::Shl, byte, 3);
    (out.push(Op::Element { shift: 0 }, &[null, start], out.ty(null)), out.resize(bit, word.scalar, false))
}

fn load_part(out: &mut Builder, address: Value, part: Scalar, word: Type) -> Value {
    if part == word.scalar {
        return out.load(word, address, word.bytes());
    }
    let (address, bit) = locate(out, address, word);
    let whole = out.load(word, address, word.bytes());
    let shifted = out.binary(BinaryOp::LShr, whole, bit);
    out.resize(shifted, part, false)
}

fn store_part(out: &mut Builder, address: Value, piece: Value, word: Type) {
    let (part, store) = (out.ty(piece).scalar, Op::Store(Access { align: word.bytes() }));
    if part == word.scalar {
        out.push(store, &[address, piece], Type::VOID);
        return;
    }
    let (address, bit) = locate(out, address, word);
    let ones = out.constant(word, part.all_ones());
    let place = out.binary(BinaryOp::Shl, ones, bit);
    let rest = out.unary(clc_ir::UnaryOp::Not, place);
    let old = out.load(word, address, word.bytes());
    let kept = out.binary(BinaryOp::And, old, rest);
    let piece = out.resize(piece, word.scalar, false);
    let piece = out.binary(BinaryOp::Shl, piece, bit);
    let new = out.binary(BinaryOp::Or, kept, piece);
    out.push(store, &[address, new], Type::VOID);
}
