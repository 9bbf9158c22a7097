//! Finds loops that wait for another work-item, such as a spin lock.
//!
//! The lanes of a vector leave a loop together, so the lane that took a lock would wait for those that wait for it. One
//! work-item at a time, the lock is always free again.

use clc_ir::analysis::{Cfg, Dominators, Loops};
use clc_ir::{AddressSpace, EntitySet, Flags, Function, Op, Terminator, Value};

/// Whether a loop does nothing but ask shared memory the same question. Unoptimised code does not show what stays the
/// same, so there any question counts.
pub(crate) fn has_waiting_loop(function: &Function, is_optimised: bool) -> bool {
    let is_shared = |value: Value| function.ty(function[value].args[0]).space() != Some(AddressSpace::Private);
    let asks = |value: Value| match function[value].op {
        Op::Atomic(_) => true,
        Op::Load(_) => function[value].flags.contains(Flags::VOLATILE) && is_shared(value),
        _ => false,
    };
    if !function.values.keys().any(asks) {
        return false;
    }
    let cfg = Cfg::new(function);
    let loops = Loops::new(function, &cfg, &Dominators::new(function, &cfg));
    loops.iter().filter(|&id| loops.is_innermost(id)).any(|id| {
        let blocks = || loops.blocks(id).iter().map(|&block| &function[block]);
        let insts = || blocks().flat_map(|block| block.insts.iter().copied());
        let does_work = |value: Value| match function[value].op {
            Op::Store(_) => is_optimised || is_shared(value),
            op => op.has_effect() && op != Op::Fence && !asks(value),
        };
        let mut changing = EntitySet::new();
        changing.extend(blocks().flat_map(|block| block.params.iter().copied()).chain(insts()));
        // The answers must have a say in when the loop ends.
        let mut answered = EntitySet::new();
        for value in insts() {
            let args = &function[value].args;
            let repeats = asks(value) && !args.iter().any(|&arg| changing.contains(arg));
            if repeats || args.iter().any(|&arg| answered.contains(arg)) {
                answered.insert(value);
            }
        }
        let decides = blocks()
            .any(|block| matches!(block.terminator, Terminator::Branch(condition, _) if answered.contains(condition)));
        !insts().any(does_work) && if is_optimised { decides } else { insts().any(asks) }
    })
}
