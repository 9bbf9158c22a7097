//! Rewrites one copy of a function, once the spaces of its generic parameters are known.

use super::flow::{Flow, Set};
use super::instances::Instances;
use super::tags::{convert, is_in, untagged};
use crate::{
    AddressSpace, Args, AtomicOp, BinaryOp, Builder, CastOp, Comparison, FuncId, Function, Inst, Op, SecondaryMap,
    Terminator, Type, Value,
};

pub(super) struct Retyper<'r, 'a> {
    out: Builder<'r>,
    flow: &'r Flow,
    params: &'r [Set],
    instances: &'r mut Instances<'a>,
    /// Of each value that was a generic pointer.
    sets: SecondaryMap<Value, Option<Set>>,
    replaced: SecondaryMap<Value, Option<Value>>,
}

impl<'r, 'a> Retyper<'r, 'a> {
    pub fn run(function: &'r mut Function, flow: &'r Flow, params: &'r [Set], instances: &'r mut Instances<'a>) {
        let mut sets = SecondaryMap::new();
        for (value, inst) in function.values.iter_mut().filter(|(_, inst)| instances.generic.has(inst.ty)) {
            let set = flow.sets[value].given(params, instances.stored);
            sets[value] = Some(set);
            // A constant is made anew where it is used.
            inst.ty = if inst.op.is_constant() { inst.ty } else { set.ty() };
        }
        if instances.generic.has(function.result) {
            function.result = flow.returns.given(params, instances.stored).ty();
        }
        let (entry, order) = (function.entry, function.reverse_postorder());
        let mut this =
            Self { out: Builder::new(function, entry), flow, params, instances, sets, replaced: SecondaryMap::new() };
        for block in order {
            this.out.block = block;
            let mut terminator = std::mem::take(&mut this.out.function[block].terminator);
            for value in std::mem::take(&mut this.out.function[block].insts) {
                this.out.position = this.out.function[value].position;
                this.replaced[value] = this.instruction(value);
            }
            this.terminator(&mut terminator);
            this.out.terminate(terminator);
        }
    }

    fn operand(&mut self, value: Value) -> Value {
        let new = self.replaced[value].unwrap_or(value);
        self.sets[value].map_or(new, |set| convert(&mut self.out, new, set.ty()))
    }

    /// As that type, if it was a generic pointer.
    fn operand_as(&mut self, value: Value, ty: Type) -> Value {
        let new = self.operand(value);
        if self.sets[value].is_some() { convert(&mut self.out, new, ty) } else { new }
    }

    fn terminator(&mut self, terminator: &mut Terminator) {
        if let Terminator::Branch(value, _) | Terminator::Return(Some(value)) = terminator {
            *value = self.operand_as(*value, self.out.function.result);
        }
        for edge in terminator.edges_mut() {
            for (index, arg) in edge.args.iter_mut().enumerate() {
                *arg = self.operand_as(*arg, self.out.ty(self.out.function[edge.block].params[index]));
            }
        }
    }

    /// Appends the instruction, or gives the value that stands for it.
    fn instruction(&mut self, value: Value) -> Option<Value> {
        let mut inst = self.out.function[value].clone();
        let old = inst.args.clone();
        let wanted = match (inst.op, &old[..]) {
            (Op::Call(callee), _) => return Some(self.call(value, callee)),
            (Op::Cast(op), &[from]) if let Some(cast) = self.cast(value, op, from) => return Some(cast),
            (Op::Compare(_), &[a, b]) => self.sets[a].zip(self.sets[b]).map(|(a, b)| (a | b).ty()),
            (Op::PtrAdd | Op::Select, _) => Some(inst.ty),
            _ => None,
        };
        for arg in &mut inst.args {
            *arg = if let Some(ty) = wanted { self.operand_as(*arg, ty) } else { self.operand(*arg) };
        }
        let addresses = match inst.op {
            Op::PtrAdd if inst.ty == Type::I64 => {
                return Some(self.out.binary(BinaryOp::Add, inst.args[0], inst.args[1]));
            }
            Op::Store(_) if self.sets[old[1]].is_some() => {
                let held = self.flow.variables.contains(&old[0]).then(|| self.flow.sets[old[0]]);
                let held = held.map_or(self.instances.stored, |set| set.given(self.params, self.instances.stored));
                inst.args[1] = convert(&mut self.out, inst.args[1], held.ty());
                1
            }
            Op::Load(_) | Op::Store(_) | Op::Atomic(_) | Op::Zero { .. } | Op::Prefetch => 1,
            Op::Copy { .. } => 2,
            _ => 0,
        };
        let sets = Vec::from_iter(old[..addresses].iter().map(|&address| self.sets[address].unwrap_or_default()));
        if matches!(inst.op, Op::Atomic(_)) || inst.args[..addresses].iter().any(|&arg| self.out.ty(arg) == Type::I64) {
            return Some(self.access(inst, &sets));
        }
        self.out.function[value] = inst;
        self.out.function[self.out.block].insts.push(value);
        None
    }

    fn call(&mut self, value: Value, callee: FuncId) -> Value {
        let inst = self.out.function[value].clone();
        let (callee, params, result) =
            self.instances.get(callee, inst.args.iter().filter_map(|&arg| self.sets[arg]).collect());
        let mut params = params.into_iter();
        let args = inst.args.iter().map(|&arg| match self.sets[arg].and_then(|_| params.next()) {
            Some(set) => self.operand_as(arg, set.ty()),
            None => self.operand(arg),
        });
        let args: Args = args.collect();
        self.out.push(Op::Call(callee), &args, if self.sets[value].is_some() { result } else { inst.ty })
    }

    /// `None` for one that stays as it is.
    fn cast(&mut self, value: Value, op: CastOp, from: Value) -> Option<Value> {
        let is_pointer = |value: Value| self.sets[value].is_some() || self.out.ty(value).scalar.is_ptr();
        let (sides, is_generic) = ([from, value].map(is_pointer), self.sets[from].or(self.sets[value]).is_some());
        let has_tags = self.instances.tags_numbers;
        if !is_generic && (sides[0] == sides[1] || !has_tags) {
            return None;
        }
        let (operand, to) = (self.operand(from), self.out.ty(value));
        let (out, is_tagged) = (&mut self.out, self.sets[from].is_some_and(|set| set.ty() == Type::I64));
        Some(match sides {
            _ if op == CastOp::ToSpace && is_tagged => {
                let (holds, pointer) = (is_in(out, operand, to.space()?), untagged(out, operand, to));
                let null = out.constant(to, 0);
                out.select(holds, pointer, null)
            }
            _ if op == CastOp::ToSpace && out.ty(operand) != to => out.constant(to, 0),
            [true, true] => convert(out, operand, to),
            [true, false] => {
                let number = match (has_tags, is_tagged) {
                    (true, _) => convert(out, operand, Type::I64),
                    (false, true) => untagged(out, operand, Type::I64),
                    (false, false) => operand,
                };
                out.cast(CastOp::Bitcast, number, to)
            }
            [false, _] => {
                let number = out.cast(CastOp::Bitcast, operand, Type::I64);
                let is_plain = self.instances.stored == Set::GLOBAL;
                if is_plain { out.cast(CastOp::Bitcast, number, to) } else { convert(out, number, to) }
            }
        })
    }

    /// `sets` are those of its addresses.
    fn access(&mut self, inst: Inst, sets: &[Set]) -> Value {
        let Some(index) = (0..sets.len()).find(|&index| self.out.ty(inst.args[index]) == Type::I64) else {
            return match inst.op {
                Op::Atomic(op) if self.out.ty(inst.args[0]) == Type::ptr(AddressSpace::Private) => {
                    private_atomic(&mut self.out, op, &inst)
                }
                _ => self.out.function.append(self.out.block, inst),
            };
        };
        let (number, cold) = (inst.args[index], self.out.function[self.out.block].cold);
        let new_block = |function: &mut Function| function.blocks.push(crate::BlockData { cold, ..Default::default() });
        let (done, mut spaces) = (new_block(self.out.function), sets[index].spaces().peekable());
        while let Some(space) = spaces.next() {
            let otherwise = spaces.peek().map(|_| {
                let (holds, [arm, otherwise]) =
                    (is_in(&mut self.out, number, space), [(); 2].map(|()| new_block(self.out.function)));
                self.out.branch(holds, arm, otherwise);
                self.out.block = arm;
                otherwise
            });
            let mut own = inst.clone();
            own.args[index] = untagged(&mut self.out, number, Type::ptr(space));
            let result = Some(self.access(own, sets)).filter(|_| inst.ty != Type::VOID);
            self.out.jump(done, result.as_slice());
            self.out.block = otherwise.unwrap_or(done);
        }
        if inst.ty == Type::VOID { number } else { self.out.function.add_param(done, inst.ty) }
    }
}

/// Nobody else can see it.
fn private_atomic(out: &mut Builder, op: AtomicOp, inst: &Inst) -> Value {
    let old = out.load(inst.ty, inst.args[0], inst.ty.bytes());
    let new = match op.arithmetic() {
        Some(op) => out.binary(op, old, inst.args[1]),
        None if op == AtomicOp::Exchange => inst.args[1],
        None => {
            let matches = out.compare(Comparison::Eq, old, inst.args[1]);
            out.select(matches, inst.args[2], old)
        }
    };
    out.store(inst.args[0], new, inst.ty.bytes());
    old
}
