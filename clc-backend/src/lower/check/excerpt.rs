//! Makes a module of one kernel and what it reaches, so that its checks cost nothing for the rest of the program.

use clc_ir::analysis::Summaries;
use clc_ir::{EntityRef, FuncId, GlobalId, Kernel, Module, Op, Value};
use rustc_hash::FxHashMap;

use crate::base::{operands, rewrite, used_globals};

/// Each function comes before those that call it, so the kernel's is the last.
pub(super) fn excerpt(source: &Module, kernel: &Kernel) -> Module {
    let summaries = Summaries::of_callees(&source.functions[kernel.function], |callee| &source.functions[callee]);
    let functions = [summaries.callees_first(), &[kernel.function]].concat();
    let globals = used_globals(source, functions.iter().map(|&id| &source.functions[id]));
    let new_function: FxHashMap<FuncId, FuncId> = functions.iter().copied().zip((0..).map(FuncId::new)).collect();
    let new_global: FxHashMap<GlobalId, GlobalId> = globals.iter().copied().zip((0..).map(GlobalId::new)).collect();

    let kernels = vec![Kernel { function: new_function[&kernel.function], ..kernel.clone() }];
    let mut module = Module { kernels, files: source.files.clone(), debug: source.debug.clone(), ..Module::default() };
    for id in globals {
        let mut global = source.globals[id].clone();
        global.relocations.iter_mut().for_each(|relocation| relocation.target = new_global[&relocation.target]);
        module.globals.push(global);
    }
    for id in functions {
        let mut function = source.functions[id].clone();
        let renumbered = |value: Value| match function[value].op {
            Op::GlobalAddress(old) => {
                Some((value, function.intern(Op::GlobalAddress(new_global[&old]), function.ty(value))))
            }
            _ => None,
        };
        let addresses: Vec<(Value, Value)> = operands(&source.functions[id]).filter_map(renumbered).collect();
        rewrite(&mut function, &addresses, |out, value| {
            match &mut out.function[value].op {
                Op::Call(callee) => *callee = new_function[callee],
                Op::HostCall(call) => *call = module.host_calls.push(source.host_calls[*call].clone()),
                _ => {}
            }
            None
        });
        module.is_built_in[new_function[&id]] = source.is_built_in[id];
        module.functions.push(function);
    }
    module
}
