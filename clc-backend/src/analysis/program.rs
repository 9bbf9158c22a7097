//! What holds for all of a variant's functions.

use clc_ir::analysis::{Aliases, Summaries};
use clc_ir::{Function, GlobalId, Type};
use rustc_hash::FxHashMap;

use super::shape::Given;
use super::{Order, Shape, Shapes};
use crate::base::{Lanes, Target};

pub(crate) struct Program {
    pub target: Target,
    pub summaries: Summaries,
    /// As `clc_ir::Options` has them.
    pub overlap_classes: Vec<u32>,
    /// Some pointer to shared memory may be seen as a number.
    pub exposes_addresses: bool,
    pub variables: FxHashMap<GlobalId, Variable>,
    /// For each work-item.
    pub private_bytes: usize,
    /// A guess, for the prices.
    pub has_long_loops: bool,
    /// Loops have been cut into strips, so the processor foresees their loads.
    pub is_in_strips: bool,
    /// Empty until the kernel has been cut at its barriers.
    pub carried: Vec<CarriedSlot>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum VariableAddress {
    Absolute(u64),
    Scratch(usize),
}

/// A `constant`, `global` or `local` variable.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    pub address: VariableAddress,
    pub bytes: u32,
    pub align: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    /// One value for the group.
    Shared,
    /// One for each work-item, written a whole vector at a time: every item reaches the same barrier.
    Items,
    /// One for each work-item, of which only the active ones are written.
    ActiveItems,
}

/// Where a value that lives across a barrier is kept, in scratch memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CarriedSlot {
    pub ty: Type,
    /// Across the whole group.
    pub shape: Shape,
    pub storage: Storage,
    pub offset: usize,
}

/// Where a function's arguments come from.
#[derive(Clone, Copy)]
pub(crate) enum Role<'a> {
    /// It is the kernel or one of its regions, whose parameters are uniform.
    Kernel,
    Callee(&'a [Shape]),
}

impl Program {
    pub fn shapes(&self, function: &Function, order: &Order, lanes: Lanes, role: Role) -> Shapes {
        let given = Given {
            lanes,
            params: if let Role::Callee(params) = role { params } else { &[] },
            carried: &|index| self.carried[index as usize].shape,
            is_uniform: &|callee| self.summaries[callee].is_uniform(),
        };
        Shapes::of(function, order, &given)
    }

    /// The shapes that values have when one vector holds the whole group.
    pub fn shapes_across_group(&self, function: &Function, order: &Order, role: Role) -> Shapes {
        self.shapes(function, order, Lanes { columns: 2, rows: 2 }, role)
    }

    pub fn aliases(&self, function: &Function, is_kernel: bool) -> Aliases {
        // One region does not see the addresses that another has exposed.
        let classes = (is_kernel && !self.exposes_addresses).then_some(&self.overlap_classes[..]);
        Aliases::new(function, &function.reverse_postorder(), classes)
    }
}
