//! Instruments a kernel's functions, each after its callees.

use clc_ir::analysis::Summaries;
use clc_ir::{
    AddressSpace, Flags, FuncId, Function, HostCall, Kernel, Module, Op, Position, SecondaryMap, SubGroupOp, passes,
};

use super::atomics::Roles;
use super::excerpt::excerpt;
use super::helpers::Helpers;
use super::shadowing::{Extras, Instrumenter, is_outside_image};
use super::unset_variables::{hides_private_pointers, start_unset};
use super::{Granules, Objects, endless, shadow};
use crate::base::{CheckKind, CheckKinds, Interests, instructions};

/// What the host needs to make sense of instrumented code's calls.
pub(crate) struct Instrumented {
    pub kinds: CheckKinds,
    pub objects: Objects,
    /// By the numbers that marks have.
    pub sites: Vec<Position>,
    pub granules: Granules,
    pub has_groups: bool,
    /// The size of the sub-groups, if they have barriers.
    pub ordered_sub_group: Option<u64>,
}

/// Gives a module with the one kernel and its checks.
pub(crate) fn instrument(
    source: &Module,
    kernel: &Kernel,
    kinds: CheckKinds,
    interests: Interests,
) -> (Module, Instrumented) {
    let (mut module, has_groups) = (excerpt(source, kernel), interests.needs_groups);
    let mut insts = module.functions.values().flat_map(|function| function.values.values());
    let ordered_sub_group =
        interests.sub_group.filter(|_| insts.any(|inst| inst.op == Op::SubGroup(SubGroupOp::Barrier))).map(u64::from);
    let (summaries, root) = (Summaries::of_module(&module), module.kernels[0].function);
    let first_unset = if kinds.has(CheckKind::Unset) { start_unset(&mut module) } else { module.globals.next_key() };
    let (mut extras, mut roles) = (SecondaryMap::<FuncId, Extras>::new(), Vec::new());
    let mut synchronises = false;
    for (id, function) in &mut module.functions {
        extras[id] = extras_of(function, module.is_built_in[id], kinds, &extras);
        if kinds.has(CheckKind::Races) && !extras[id].is_library {
            watch_shared_loads(function);
        }
        passes::promote(function);
        if extras[id].is_followed {
            passes::scalarise(function, false);
            passes::promote(function);
        }
        function.values.values_mut().for_each(|inst| inst.flags = inst.flags.without(Flags::WATCHED));
        let own = if kinds.has(CheckKind::Races) { Roles::of(function, &summaries) } else { Roles::default() };
        let is_access = |value: clc_ir::Value| matches!(function[value].op, Op::Load(_) | Op::Atomic(_));
        synchronises |= instructions(function).any(|value| is_access(value) && own.acquires(function, value));
        roles.push(own);
    }
    let mut shared = Instrumenter {
        kinds,
        objects: Objects::new(&module, first_unset),
        helpers: Helpers::new(module.functions.next_key()),
        host: module.host_calls.push(HostCall::Fault),
        sites: Vec::new(),
        granules: Granules::of(&module, |id| extras[id].is_followed),
        has_groups,
        has_atomics: summaries[root].has_atomic,
        synchronises,
        follows_private: !module
            .functions
            .iter()
            .any(|(id, function)| extras[id].is_followed && hides_private_pointers(function)),
        extras,
    };
    for ((id, function), roles) in module.functions.iter_mut().zip(roles) {
        endless::bound_loops(function, &summaries);
        shadow::instrument(&mut shared, id, function, roles, id == root);
    }
    let Instrumenter { objects, helpers, sites, granules, .. } = shared;
    module.functions.extend(helpers.into_functions());
    (module, Instrumented { kinds, objects, sites, granules, has_groups, ordered_sub_group })
}

/// A read races whether or not its value is used.
fn watch_shared_loads(function: &mut Function) {
    for value in Vec::from_iter(instructions(function)) {
        let inst = &function[value];
        if matches!(inst.op, Op::Load(_)) && function.ty(inst.args[0]).space().is_some_and(AddressSpace::is_shared) {
            function[value].flags = inst.flags | Flags::WATCHED;
        }
    }
}

fn extras_of(
    function: &Function,
    is_library: bool,
    kinds: CheckKinds,
    callees: &SecondaryMap<FuncId, Extras>,
) -> Extras {
    let types = function.params().iter().map(|&param| function.ty(param)).chain([function.result]);
    let has_pointers = types.into_iter().any(|ty| ty.scalar.is_ptr());
    let checks_image = is_library
        && kinds.has(CheckKind::Images)
        && (is_outside_image(function) || function.callees().into_iter().any(|callee| callees[callee].checks_image));
    Extras {
        is_library,
        has_pointers,
        checks_image,
        is_followed: kinds.follow_accesses() && (has_pointers || !is_library),
    }
}
