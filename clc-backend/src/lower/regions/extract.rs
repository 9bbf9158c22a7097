//! Copies one region out of a kernel, as a function of its own.

use clc_ir::{Args, Block, Builder, Edge, Function, Inst, Op, Terminator, Type, Value, passes};
use rustc_hash::{FxHashMap, FxHashSet};

use super::barriers::{Barriers, Crossings};
use super::carrying::Carrying;
use super::partition::Part;
use crate::base::{FINISHED, dispatch};

pub(crate) struct Region {
    /// Takes the kernel's parameters and, if it has several entries, the number of one. Gives the next barrier's number,
    /// unless the kernel has none.
    pub function: Function,
    /// The function before it was reshaped, if it has loops that may be vectorised.
    pub plain: Option<Function>,
    /// The barriers that it follows, and those that it can reach, in ascending order.
    pub entries: Vec<u32>,
    pub successors: Vec<u32>,
}

pub(super) struct Extraction<'a> {
    pub source: &'a Function,
    pub barriers: &'a Barriers,
    pub crossings: &'a Crossings,
    pub carrying: &'a Carrying,
}

struct Copier<'a> {
    from: &'a Extraction<'a>,
    out: Function,
    blocks: FxHashMap<Block, Block>,
    values: FxHashMap<Value, Value>,
    /// With one entry, what was defined before the barrier is brought back there. With more, it is where it is used.
    has_one_entry: bool,
    restored: FxHashMap<(Value, Block), Value>,
    /// A value that is brought back at the entry may be defined again, round a loop, so it is kept in a slot.
    slots: FxHashMap<Value, Value>,
}

impl Extraction<'_> {
    pub fn region(&self, part: &Part) -> Region {
        let source = self.source;
        let types: Vec<Type> = source.params().iter().map(|&param| source.ty(param)).collect();
        let mut out = Function::new(&*source.name, &types, Type::I32);
        let mut copier = Copier {
            from: self,
            values: source.params().iter().copied().zip(out.params().iter().copied()).collect(),
            blocks: part.blocks.iter().map(|&block| (block, out.add_block())).collect(),
            out,
            has_one_entry: part.entries.len() == 1,
            restored: FxHashMap::default(),
            slots: FxHashMap::default(),
        };
        if copier.has_one_entry {
            copier.make_slots(&part.blocks);
        }
        let mut successors: Vec<u32> = part.blocks.iter().filter_map(|&block| copier.copy_block(block)).collect();
        successors.sort_unstable();
        successors.dedup();

        let mut function = copier.out;
        let start = |&number: &u32| (number, Edge::new(copier.blocks[&self.barriers.starts[number as usize]], &[]));
        let starts: Vec<(u32, Edge)> = part.entries.iter().map(start).collect();
        let entry = function.entry;
        let number =
            if copier.has_one_entry { function.undef(Type::I32) } else { function.add_param(entry, Type::I32) };
        dispatch(&mut Builder::new(&mut function, entry), number, &starts);
        passes::promote(&mut function);
        passes::simplify(&mut function);
        passes::make_reducible(&mut function);
        passes::canonicalise_loops(&mut function);
        Region { function, plain: None, entries: part.entries.clone(), successors }
    }
}

impl Copier<'_> {
    fn make_slots(&mut self, members: &[Block]) {
        let Extraction { source, crossings, .. } = *self.from;
        let mut parted = FxHashSet::default();
        for (block, data) in members.iter().map(|&block| (block, &source[block])) {
            let operands = data.insts.iter().flat_map(|&value| source[value].args.iter().copied());
            parted.extend(operands.chain(data.terminator.operands()).filter(|&value| crossings.parts(value, block)));
        }
        let defined = members.iter().flat_map(|&block| source[block].params.iter().chain(&source[block].insts));
        for &value in defined.filter(|value| parted.contains(value)) {
            let (slot, entry) = (self.out.add_slot(source.ty(value).bytes(), 1, None), self.out.entry);
            let before = self.restore(value, entry);
            Builder::new(&mut self.out, entry).store(slot, before, 1);
            self.slots.insert(value, slot);
        }
    }

    /// Loads or recomputes a value at the end of a block of the copy.
    fn restore(&mut self, value: Value, block: Block) -> Value {
        let Extraction { source, carrying, .. } = *self.from;
        let inst = &source[value];
        if inst.op.is_constant() {
            let op = self.out.import_op(source, inst.op);
            return self.out.intern(op, inst.ty);
        }
        if let Some(&copy) = self.restored.get(&(value, block)) {
            return copy;
        }
        let copy = match (carrying.numbers[value], inst.op) {
            (Some(number), _) => Inst::new(Op::LoadCarried(number), &[], inst.ty),
            (None, Op::Param) => return self.values[&value],
            (None, op) => Inst {
                op: self.out.import_op(source, op),
                args: inst.args.iter().map(|&arg| self.restore(arg, block)).collect(),
                ..inst.clone()
            },
        };
        let copy = self.out.append(block, copy);
        self.restored.insert((value, block), copy);
        copy
    }

    /// `user` is a block of the source.
    fn operand(&mut self, value: Value, user: Block) -> Value {
        let (source, block) = (self.from.source, self.blocks[&user]);
        match self.slots.get(&value) {
            Some(&slot) => Builder::new(&mut self.out, block).load(source.ty(value), slot, 1),
            None if source[value].op.is_constant() || self.from.crossings.parts(value, user) => {
                self.restore(value, if self.has_one_entry { self.out.entry } else { block })
            }
            None => self.values[&value],
        }
    }

    fn define(&mut self, value: Value, copy: Value, block: Block) {
        let mut out = Builder::new(&mut self.out, block);
        match self.slots.get(&value) {
            Some(&slot) => _ = out.store(slot, copy, 1),
            None => _ = self.values.insert(value, copy),
        }
        if let Some(number) = self.from.carrying.numbers[value] {
            out.push(Op::StoreCarried(number), &[copy], Type::VOID);
        }
    }

    /// Gives the barrier that follows, if the region ends here.
    fn copy_block(&mut self, block: Block) -> Option<u32> {
        let source = self.from.source;
        let (data, copy) = (&source[block], self.blocks[&block]);
        (self.out[copy].cold, self.out[copy].unroll) = (data.cold, data.unroll);
        for &param in data.params.iter().filter(|_| block != source.entry) {
            let new = self.out.add_param(copy, source.ty(param));
            self.define(param, new, copy);
        }
        for &value in &data.insts {
            let inst = &source[value];
            let args: Args = inst.args.iter().map(|&arg| self.operand(arg, block)).collect();
            let op = self.out.import_op(source, inst.op);
            let new = self.out.append(copy, Inst { op, args, ..inst.clone() });
            self.define(value, new, copy);
        }
        let next = match &data.terminator {
            Terminator::Jump(edge) => self.from.barriers.numbers[edge.block],
            Terminator::Branch(..) => None,
            Terminator::Return(_) | Terminator::Unreachable => Some(FINISHED),
        };
        let mut terminator = data.terminator.clone();
        if let Some(next) = next {
            terminator = Terminator::Return(Some(self.out.constant(Type::I32, next.into())));
        } else {
            terminator.map_operands(|value| self.operand(value, block));
            terminator.edges_mut().iter_mut().for_each(|edge| edge.block = self.blocks[&edge.block]);
        }
        self.out[copy].terminator = terminator;
        next
    }
}
