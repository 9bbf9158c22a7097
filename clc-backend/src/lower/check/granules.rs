//! How many bytes share a mark: as many as every write covers whole, up to a word.
//!
//! A type's alignment is only a promise, so this follows each pointer that has been moved by less than a word.

use clc_ir::{AddressSpace, BinaryOp, FuncId, Function, Module, Op, Terminator, Value};
use rustc_hash::FxHashMap;

use crate::base::instructions;

const WORD: u32 = 4;

#[derive(Clone, Copy)]
pub(crate) struct Granules {
    local: u32,
    global: u32,
    /// Some read may start inside one granule and end in another.
    pub(super) reads_straddle: bool,
}

impl Granules {
    /// The functions that `is_followed` picks have no vectors and no copies.
    pub(super) fn of(module: &Module, is_followed: impl Fn(FuncId) -> bool) -> Self {
        let (mut this, alignments) = (Self { local: WORD, global: WORD, reads_straddle: false }, alignments(module));
        for (id, function) in module.functions.iter().filter(|&(id, _)| is_followed(id)) {
            for inst in instructions(function).map(|value| &function[value]) {
                let found = || alignments.get(&Node::Value(id, inst.args[0])).copied().unwrap_or(WORD);
                let bytes = match inst.op {
                    Op::Store(access) => function.ty(inst.args[1]).bytes().min(access.align.max(1)).min(found()),
                    Op::Atomic(_) => found(),
                    Op::Load(access) => {
                        this.reads_straddle |= found().min(access.align) < inst.ty.bytes().min(WORD);
                        continue;
                    }
                    _ => continue,
                };
                match function.ty(inst.args[0]).space() {
                    Some(AddressSpace::Local) => this.local = this.local.min(bytes),
                    Some(AddressSpace::Global) => this.global = this.global.min(bytes),
                    Some(AddressSpace::Constant | AddressSpace::Private | AddressSpace::Generic) | None => {}
                }
            }
        }
        this
    }

    pub fn bytes(self, space: AddressSpace) -> u32 {
        match space {
            AddressSpace::Local => self.local,
            AddressSpace::Global | AddressSpace::Constant | AddressSpace::Private | AddressSpace::Generic => {
                self.global
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Value(FuncId, Value),
    Result(FuncId),
    /// Every pointer that lies in memory.
    Memory,
}

/// What the offset of each pointer in its object is a multiple of, where that may be less than a word.
fn alignments(module: &Module) -> FxHashMap<Node, u32> {
    let (mut flows, mut sources) = (FxHashMap::<Node, Vec<Node>>::default(), Vec::new());
    for (id, function) in &module.functions {
        let node = |value| Node::Value(id, value);
        let is_pointer = |value| function.ty(value).scalar.is_ptr();
        let mut flow = |from: Node, to: Node| flows.entry(from).or_default().push(to);
        for terminator in function.reverse_postorder().into_iter().map(|block| &function[block].terminator) {
            let passed = terminator.edges().iter().flat_map(|edge| edge.args.iter().zip(&function[edge.block].params));
            passed.filter(|&(&arg, _)| is_pointer(arg)).for_each(|(&arg, &param)| flow(node(arg), node(param)));
            if let Terminator::Return(Some(result)) = *terminator {
                flow(node(result), Node::Result(id));
            }
        }
        for (value, inst) in instructions(function).map(|value| (value, &function[value])) {
            match inst.op {
                Op::Store(_) if is_pointer(inst.args[1]) => flow(node(inst.args[1]), Node::Memory),
                Op::Call(callee) => {
                    let passed = inst.args.iter().zip(module.functions[callee].params());
                    passed.for_each(|(&arg, &param)| flow(node(arg), Node::Value(callee, param)));
                    flow(Node::Result(callee), node(value));
                }
                _ if !is_pointer(value) => {}
                Op::Load(_) => flow(Node::Memory, node(value)),
                Op::Cast(_) if !is_pointer(inst.args[0]) => sources.push((1, node(value))),
                _ => inst.args.iter().filter(|&&arg| is_pointer(arg)).for_each(|&arg| flow(node(arg), node(value))),
            }
            if inst.op == Op::PtrAdd {
                sources.push((multiple(function, inst.args[1], 4), node(value)));
            }
        }
    }
    let mut found = FxHashMap::default();
    for alignment in [1, 2] {
        let mut pending = Vec::from_iter(sources.iter().filter(|source| source.0 == alignment).map(|source| source.1));
        while let Some(node) = pending.pop() {
            if *found.entry(node).or_insert(alignment) == alignment {
                pending.extend(flows.remove(&node).unwrap_or_default());
            }
        }
    }
    found
}

/// A power of two, up to a word, that divides a number.
fn multiple(function: &Function, number: Value, depth: u32) -> u32 {
    let operand = |index: usize| multiple(function, function[number].args[index], depth - 1);
    let found = match function[number].op {
        Op::Const(bits) => 1 << bits.trailing_zeros().min(2),
        _ if depth == 0 => 1,
        Op::Binary(BinaryOp::Mul) => operand(0) * operand(1),
        Op::Binary(BinaryOp::Add | BinaryOp::Sub) => operand(0).min(operand(1)),
        Op::Binary(BinaryOp::Shl) => {
            operand(0) << function.as_constant(function[number].args[1]).map_or(0, |by| (by % 8).min(2))
        }
        Op::Unary(clc_ir::UnaryOp::Neg) => operand(0),
        Op::Cast(clc_ir::CastOp::SignExtend | clc_ir::CastOp::ZeroExtend) => operand(0),
        _ => 1,
    };
    found.min(WORD)
}
