//! Instruments a kernel's functions, each after its callees.

use clc_ir::analysis::Summaries;
use clc_ir::{HostCall, Kernel, Module, SecondaryMap, passes};

use super::excerpt::excerpt;
use super::shadowing::Instrumenter;
use super::{Objects, endless, shadow};
use crate::base::instructions;

/// Gives a module with the one kernel and its checks, and the objects that its faults name.
pub(crate) fn instrument(source: &Module, kernel: &Kernel) -> (Module, Objects) {
    let mut module = excerpt(source, kernel);
    let (summaries, root) = (Summaries::of_module(&module), module.kernels[0].function);
    let mut shared = Instrumenter {
        objects: Objects::new(&module),
        fault: module.host_calls.push(HostCall::Fault),
        is_library: SecondaryMap::new(),
        takes_shadows: SecondaryMap::new(),
    };
    for (id, function) in &mut module.functions {
        let types = function.params().iter().map(|&param| function.ty(param)).chain([function.result]);
        shared.takes_shadows[id] = types.into_iter().any(|ty| ty.scalar.is_ptr());
        // A function that only returns an address has no instruction to carry a position.
        let is_bare_address = function.result.scalar.is_ptr() && instructions(function).next().is_none();
        shared.is_library[id] =
            !is_bare_address && instructions(function).all(|value| function[value].position.line == 0);
        passes::promote(function);
        endless::bound_loops(function, &summaries);
        shadow::instrument(&mut shared, id, function, id == root);
    }
    module.functions.extend(shared.objects.search_functions());
    (module, shared.objects)
}
