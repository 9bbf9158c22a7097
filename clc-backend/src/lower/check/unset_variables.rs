//! Makes the start of a private variable visible: one that may be read before it is set begins as a copy of a constant
//! that stands for it. That outlasts the variable's promotion to values.

use clc_ir::analysis::{Cfg, Dominators};
use clc_ir::{
    AddressSpace, Block, CastOp, Function, Global, GlobalId, Inst, Module, Op, SecondaryMap, Slot, Type, Value,
};

use crate::base::instructions;

/// Gives the first of the constants that it adds.
pub(super) fn start_unset(module: &mut Module) -> GlobalId {
    let first = module.globals.next_key();
    for (_, function) in module.functions.iter_mut().filter(|&(id, _)| !module.is_built_in[id]) {
        let mut copies = Vec::new();
        for (slot, address) in doubtful_slots(function) {
            let data = function.slots[slot].clone();
            let (bytes, align) = (data.bytes, data.align);
            let Some(name) = data.name.filter(|_| bytes > 0) else { continue };
            let stand_in = module.globals.push(Global {
                name: name.to_string(),
                space: AddressSpace::Constant,
                is_built_in: false,
                declared_private: true,
                host_access: None,
                bytes,
                align,
                contents: Vec::new(),
                relocations: Vec::new(),
            });
            let source = function.intern(Op::GlobalAddress(stand_in), Type::ptr(AddressSpace::Constant));
            copies.push(function.values.push(Inst::new(Op::Copy { bytes, align }, &[address, source], Type::VOID)));
        }
        let entry = function.entry;
        function[entry].insts.splice(0..0, copies);
    }
    first
}

/// The slots that are used, and not first by a store of the whole that comes before every other use.
fn doubtful_slots(function: &Function) -> Vec<(Slot, Value)> {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(function, &cfg);
    let (mut set_in, mut doubtful) = (SecondaryMap::<Slot, Option<Block>>::new(), Vec::new());
    for &block in cfg.order() {
        let uses = function[block].insts.iter().flat_map(|&value| {
            function[value].args.iter().enumerate().map(move |(index, &arg)| (arg, (index == 0).then_some(value)))
        });
        for (address, user) in uses.chain(function[block].terminator.operands().map(|operand| (operand, None))) {
            let Op::SlotAddress(slot) = function[address].op else { continue };
            let written = user.and_then(|user| match function[user].op {
                Op::Store(_) => Some(function.ty(function[user].args[1]).bytes()),
                Op::Copy { bytes, .. } | Op::Zero { bytes, .. } => Some(bytes),
                _ => None,
            });
            match set_in[slot] {
                Some(first) if dominators.dominates(first, block) => {}
                None if written == Some(function.slots[slot].bytes) => set_in[slot] = Some(block),
                _ => doubtful.push((slot, address)),
            }
        }
    }
    doubtful.sort_unstable();
    doubtful.dedup();
    doubtful
}

/// Whether a private pointer may lose its object, so that a store through it could not reach its taints.
pub(super) fn hides_private_pointers(function: &Function) -> bool {
    let is_private = |value: Value| function.ty(value).space() == Some(AddressSpace::Private);
    instructions(function).map(|value| &function[value]).any(|inst| match inst.op {
        Op::Cast(CastOp::Bitcast) => is_private(inst.args[0]) && !inst.ty.scalar.is_ptr(),
        Op::Store(_) => is_private(inst.args[1]),
        _ => false,
    })
}
