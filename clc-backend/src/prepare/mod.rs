//! Gets optimised code ready for widening: every variable has an address, and every call takes scalars.

mod aliasing;
mod calls;
mod fission;
mod globals;
mod ids;
mod lane_tests;
mod packing;
mod private;
mod rewrite;
mod row_walks;
mod sampling;
mod waiting;

use clc_ir::{FuncId, Function, GlobalId, Module, Op, Query, SecondaryMap, passes};
use rustc_hash::FxHashMap;

pub(crate) use self::aliasing::Aliasing;
pub(crate) use self::fission::split_crowded_loops;
pub(crate) use self::globals::{Address, Constants, Variable, used_globals};
pub(crate) use self::ids::{derive_group_ids, swap_axes};
pub(crate) use self::lane_tests::merge_lane_tests;
pub(crate) use self::packing::pack_narrow_accesses;
pub(crate) use self::private::{FIRST_OFFSET, interleave_private_memory};
pub(crate) use self::rewrite::{callees_first, instructions, rewrite};
pub(crate) use self::row_walks::unroll_row_walks;
pub(crate) use self::sampling::fix_sampling;
pub(crate) use self::waiting::has_waiting_loop;
use crate::Target;
use crate::frame::ScratchLayout;

/// A kernel's function and those that it still calls.
#[derive(Clone)]
pub(crate) struct Code {
    pub kernel: Function,
    pub callees: FxHashMap<FuncId, Function>,
}

impl Code {
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        std::iter::once(&self.kernel).chain(self.callees.values())
    }

    pub fn functions_mut(&mut self) -> impl Iterator<Item = &mut Function> {
        std::iter::once(&mut self.kernel).chain(self.callees.values_mut())
    }

    /// The callees, each before those that call it.
    pub fn callees_first(&self) -> Vec<FuncId> {
        callees_first(&self.kernel, |callee| &self.callees[&callee])
    }
}

/// What holds for all of a variant's functions.
pub(crate) struct Prepared {
    pub target: Target,
    pub variables: SecondaryMap<GlobalId, Variable>,
    /// Of the kernel's own function.
    pub aliasing: Aliasing,
    /// Whether a callee's result follows from its arguments alone.
    pub is_pure: SecondaryMap<FuncId, bool>,
    pub callees_use_ids: bool,
    /// How many instructions a callee runs, roughly.
    pub callee_sizes: SecondaryMap<FuncId, u32>,
    /// For each work-item.
    pub private_bytes: usize,
}

/// Leaves every function with canonical loops.
pub(crate) fn prepare(
    module: &Module,
    code: &mut Code,
    target: Target,
    mut aliasing: Aliasing,
    may_widen: bool,
    scratch: &mut ScratchLayout,
) -> (Prepared, Constants) {
    // An address made from a number may lie any distance from its base.
    aliasing.small_memory &= !code.functions().any(aliasing::indexes_a_number);
    if may_widen {
        calls::flatten_vectors(code);
    }
    code.functions_mut().for_each(passes::canonicalise_loops);
    let private_bytes = private::assign_addresses(code);
    let (constants, variables) = globals::lay_out(module, &used_globals(module, code.functions()), scratch);
    let (is_pure, callee_sizes) = calls::summarise(code);
    let is_id = |op| matches!(op, Op::Query(Query::GlobalId(_) | Query::LocalId(_) | Query::GroupId(_)));
    let callees_use_ids = code.callees.values().any(|callee| instructions(callee).any(|value| is_id(callee[value].op)));
    (Prepared { target, variables, aliasing, is_pure, callees_use_ids, callee_sizes, private_bytes }, constants)
}
