//! Copies one region out of a kernel, as a function of its own.

use clc_ir::{Args, Block, Builder, Edge, Function, Inst, Op, Position, Terminator, Type, Value, passes};
use rustc_hash::FxHashMap;

use super::carrying::Carrying;
use super::{FINISHED, Region};

struct Extractor<'a> {
    source: &'a Function,
    carrying: &'a Carrying,
    out: Function,
    blocks: FxHashMap<Block, Block>,
    values: FxHashMap<Value, Value>,
    /// A value that is live at the start may be defined again, round a loop, so it is kept in a slot.
    slots: FxHashMap<Value, Value>,
}

pub(super) fn region(
    source: &Function,
    starts: &[(Block, Position)],
    index: usize,
    live: &[Value],
    carrying: &Carrying,
) -> Region {
    let (start, position) = starts[index];
    let number_of = |block: Block| starts.iter().position(|&(start, _)| start == block);
    let types: Vec<Type> = source.params().iter().map(|&param| source.ty(param)).collect();
    let out = Function::new(&*source.name, &types, Type::I32);
    let values = source.params().iter().copied().zip(out.params().iter().copied()).collect();
    let mut this =
        Extractor { source, carrying, out, blocks: FxHashMap::default(), values, slots: FxHashMap::default() };

    // In reverse postorder of the kernel, a definition comes before the uses that it dominates.
    let mut pending = vec![start];
    while let Some(block) = pending.pop() {
        if let std::collections::hash_map::Entry::Vacant(entry) = this.blocks.entry(block) {
            entry.insert(this.out.add_block());
            pending.extend(source[block].terminator.successors().filter(|&next| number_of(next).is_none()));
        }
    }
    let members: Vec<Block> =
        source.reverse_postorder().into_iter().filter(|block| this.blocks.contains_key(block)).collect();
    this.restore(live, &members, start);

    let mut successors = Vec::new();
    for &block in &members {
        this.copy_block(block);
        let next = match &source[block].terminator {
            Terminator::Jump(edge) => number_of(edge.block).map(|number| number as u32),
            Terminator::Branch(..) => None,
            Terminator::Return(_) | Terminator::Unreachable => Some(FINISHED),
        };
        this.copy_terminator(block, next);
        successors.extend(next.filter(|next| !successors.contains(next)));
    }

    let mut function = this.out;
    passes::promote(&mut function);
    passes::simplify(&mut function);
    passes::make_reducible(&mut function);
    passes::canonicalise_loops(&mut function);
    Region { function, successors, position }
}

impl Extractor<'_> {
    /// Fills the entry block, which brings back the live values.
    fn restore(&mut self, live: &[Value], members: &[Block], start: Block) {
        let entry = self.out.entry;
        let mut restored = self.values.clone();
        for &value in live {
            let copy = self.restored(value, &mut restored);
            self.values.insert(value, copy);
        }
        let defined =
            members.iter().flat_map(|&block| self.source[block].params.iter().chain(&self.source[block].insts));
        for &value in defined.filter(|value| live.binary_search(value).is_ok()) {
            let slot = self.out.add_slot(self.source.ty(value).bytes(), 1, None);
            Builder::new(&mut self.out, entry).store(slot, self.values[&value], 1);
            self.slots.insert(value, slot);
        }
        Builder::new(&mut self.out, entry).jump(self.blocks[&start], &[]);
    }

    fn restored(&mut self, value: Value, restored: &mut FxHashMap<Value, Value>) -> Value {
        let (inst, entry) = (&self.source[value], self.out.entry);
        if inst.op.is_constant() {
            return self.operand(value, entry);
        }
        if let Some(&copy) = restored.get(&value) {
            return copy;
        }
        let copy = match self.carrying.numbers[value] {
            Some(number) => Inst::new(Op::LoadCarried(number), &[], inst.ty),
            None => Inst {
                op: self.out.import_op(self.source, inst.op),
                args: inst.args.iter().map(|&arg| self.restored(arg, restored)).collect(),
                ..inst.clone()
            },
        };
        let copy = self.out.append(entry, copy);
        restored.insert(value, copy);
        copy
    }

    fn operand(&mut self, value: Value, block: Block) -> Value {
        let inst = &self.source[value];
        if inst.op.is_constant() {
            let op = self.out.import_op(self.source, inst.op);
            return self.out.intern(op, inst.ty);
        }
        match self.slots.get(&value) {
            Some(&slot) => Builder::new(&mut self.out, block).load(inst.ty, slot, 1),
            None => self.values[&value],
        }
    }

    fn define(&mut self, value: Value, copy: Value, block: Block) {
        let mut out = Builder::new(&mut self.out, block);
        match self.slots.get(&value) {
            Some(&slot) => _ = out.store(slot, copy, 1),
            None => _ = self.values.insert(value, copy),
        }
        if let Some(number) = self.carrying.numbers[value] {
            out.push(Op::StoreCarried(number), &[copy], Type::VOID);
        }
    }

    fn copy_block(&mut self, block: Block) {
        let (data, copy) = (&self.source[block], self.blocks[&block]);
        (self.out[copy].cold, self.out[copy].unroll) = (data.cold, data.unroll);
        for &param in data.params.iter().filter(|_| block != self.source.entry) {
            let new = self.out.add_param(copy, self.source.ty(param));
            self.define(param, new, copy);
        }
        for &value in &data.insts {
            let inst = &self.source[value];
            let args: Args = inst.args.iter().map(|&arg| self.operand(arg, copy)).collect();
            let op = self.out.import_op(self.source, inst.op);
            let new = self.out.append(copy, Inst { op, args, ..inst.clone() });
            self.define(value, new, copy);
        }
    }

    /// `next` is the region that follows, if this one ends here.
    fn copy_terminator(&mut self, block: Block, next: Option<u32>) {
        let copy = self.blocks[&block];
        let mut terminator = self.source[block].terminator.clone();
        if let Some(next) = next {
            terminator = Terminator::Return(Some(self.out.constant(Type::I32, next.into())));
        } else {
            terminator.map_operands(|value| self.operand(value, copy));
            terminator.edges_mut().iter_mut().for_each(|edge: &mut Edge| edge.block = self.blocks[&edge.block]);
        }
        self.out[copy].terminator = terminator;
    }
}
