//! Makes constants of a launch's samplers and image formats.

use clc_ir::{Function, Inst, Kernel, Op, ParameterKind, Type};

use crate::base::{Facts, rewrite};

pub(crate) fn fix_sampling(function: &mut Function, kernel: &Kernel, facts: &Facts) {
    let entry = function.entry;
    let is_fixed = |kind| matches!(kind, ParameterKind::Sampler | ParameterKind::Image(..));
    let fixed = kernel.parameters.iter().enumerate().filter(|(_, parameter)| is_fixed(parameter.kind));
    let mut prologue = Vec::new();
    let mut replaced = Vec::new();
    for ((index, parameter), &bits) in fixed.zip(&facts.sampling) {
        let param = function.params()[index];
        if parameter.kind == ParameterKind::Sampler {
            replaced.push((param, function.constant(Type::I32, bits)));
            continue;
        }
        let format = function.constant(Type::I64, bits);
        let descriptor = function.values.push(Inst::new(Op::Extract(0), &[param], Type::I64));
        let image = function.values.push(Inst::new(Op::Build, &[descriptor, format], function.ty(param)));
        prologue.extend([descriptor, image]);
        replaced.push((param, image));
    }
    if !replaced.is_empty() {
        rewrite(function, &replaced, |_, _| None);
        function[entry].insts.splice(0..0, prologue);
    }
}
