//! The parts that a function's accesses play in work-items' agreements with each other.

use clc_ir::analysis::Summaries;
use clc_ir::{AddressSpace, AtomicOp, EntitySet, Flags, Function, Op, SecondaryMap, Terminator, Value};

use super::marks::Flavour;
use crate::base::instructions;

#[derive(Default)]
pub(super) struct Roles {
    /// What a compare-and-swap expects, and the values that this is a copy of.
    expected: EntitySet<Value>,
    /// What a branch, a caller or the rest of the group may act on, and the values that this follows from.
    deciding: EntitySet<Value>,
    /// The pointers that those of atomic operations are derived from.
    atomic_roots: EntitySet<Value>,
}

fn root(function: &Function, pointer: Value) -> Value {
    let parent = |&pointer: &Value| (function[pointer].op == Op::PtrAdd).then(|| function[pointer].args[0]);
    std::iter::successors(Some(pointer), parent).take(16).last().unwrap_or(pointer)
}

impl Roles {
    pub fn of(function: &Function, summaries: &Summaries) -> Self {
        let (mut this, mut incoming) = (Self::default(), SecondaryMap::<Value, Vec<Value>>::new());
        let (mut expected, mut deciding) = (Vec::new(), Vec::new());
        for terminator in function.reverse_postorder().into_iter().map(|block| &function[block].terminator) {
            if let Terminator::Branch(value, _) | Terminator::Return(Some(value)) = *terminator {
                deciding.push(value);
            }
            for edge in terminator.edges() {
                function[edge.block].params.iter().zip(&edge.args).for_each(|(&param, &arg)| incoming[param].push(arg));
            }
        }
        for inst in instructions(function).map(|value| &function[value]) {
            match inst.op {
                Op::Atomic(op) => {
                    this.atomic_roots.insert(root(function, inst.args[0]));
                    expected.extend((op == AtomicOp::CompareExchange).then(|| inst.args[1]));
                }
                Op::Call(callee) if summaries[callee].has_atomic => {
                    let (pointers, numbers): (Vec<Value>, Vec<Value>) =
                        inst.args.iter().partition(|&&arg| function.ty(arg).scalar.is_ptr());
                    this.atomic_roots.extend(pointers.into_iter().map(|pointer| root(function, pointer)));
                    expected.extend(numbers);
                }
                Op::Store(_) if function.ty(inst.args[0]).space() != Some(AddressSpace::Global) => {
                    deciding.push(inst.args[1]);
                }
                _ => {}
            }
        }
        let sources = |mut pending: Vec<Value>, passes: fn(Op) -> bool| {
            let mut found = EntitySet::new();
            while let Some(value) = pending.pop() {
                if found.insert(value) {
                    pending.extend(&incoming[value]);
                    pending.extend(function[value].args.iter().filter(|_| passes(function[value].op)));
                }
            }
            found
        };
        this.expected = sources(expected, |op| matches!(op, Op::Cast(_) | Op::Select | Op::Extract(_) | Op::Build));
        this.deciding = sources(deciding, Op::is_pure);
        this
    }

    /// Whether a work-item may learn from an access that another has got somewhere. A loop that only retries does not.
    pub fn acquires(&self, function: &Function, access: Value) -> bool {
        let inst = &function[access];
        let retries = inst.op == Op::Atomic(AtomicOp::CompareExchange) && self.expected.contains(access);
        self.deciding.contains(access) && !retries && self.flavour(function, access) == Flavour::Atomic
    }

    /// A `volatile` access to what is otherwise used atomically counts as atomic: a lock is often polled and released so.
    pub fn flavour(&self, function: &Function, access: Value) -> Flavour {
        let inst = &function[access];
        match inst.op {
            Op::Atomic(_) => Flavour::Atomic,
            _ if inst.flags.contains(Flags::ATOMIC) => Flavour::Atomic,
            Op::Load(_) if self.expected.contains(access) => Flavour::Seed,
            _ if inst.flags.contains(Flags::VOLATILE)
                && self.atomic_roots.contains(root(function, inst.args[0]))
                && inst.args.get(1).is_none_or(|&stored| function[stored].op.is_constant()) =>
            {
                Flavour::Atomic
            }
            Op::Load(_) => Flavour::Read,
            _ => Flavour::Write,
        }
    }
}
