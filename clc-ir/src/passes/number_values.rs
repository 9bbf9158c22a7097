//! Merges equal pure instructions, and applies no other rule.

use super::edit::Replacements;
use crate::analysis::uses::size;
use crate::analysis::{Cfg, Dominators};
use crate::fold::{Key, Table};
use crate::{EntityRef, Function};

/// Changes no edge's target and no value's number.
pub fn number_values(function: &mut Function) {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(function, &cfg);
    let mut table = Table::with_capacity(size(function, cfg.order()) * 2);
    let mut homes = vec![function.entry; function.values.len()];
    let mut replacements = Replacements::default();
    for &block in dominators.preorder() {
        let mut insts = std::mem::take(&mut function[block].insts);
        insts.retain(|&value| {
            replacements.apply_to_inst(function, value);
            let inst = &function[value];
            if !inst.op.is_pure() {
                return true;
            }
            match table.find(function, Key { op: inst.op, args: &inst.args, ty: inst.ty, flags: inst.flags }) {
                (_, Some(earlier)) if dominators.dominates(homes[earlier.index()], block) => {
                    replacements.insert(value, earlier);
                    false
                }
                (bucket, _) => {
                    table.insert(bucket, value);
                    homes[value.index()] = block;
                    true
                }
            }
        });
        function[block].insts = insts;
        function[block].terminator.map_operands(|value| replacements.resolve(value));
    }
}
