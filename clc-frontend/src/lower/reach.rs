//! Lowers each function when a kernel is first found to reach it.

use std::sync::Arc;

use clc_ir::passes::{Generic, resolve_spaces};
use clc_ir::{AddressSpace, FuncId, Module};

use super::function::{self, Call};
use super::kernels;
use super::linker::{Linker, Origin, Progress, Wanted, declare};
use super::numbered::Numbered;
use crate::Language;
use crate::parse::parse;
use crate::preprocess;
use crate::source::Loc;
use crate::tree::{FunctionId, Initializer};
use crate::unit::Unit;

impl Linker<'_> {
    pub fn link(mut self, units: &[Unit], wanted: Wanted) -> Module {
        self.define_module_variables(wanted);
        for (unit, tree) in self.trees.iter().enumerate() {
            for (id, _) in tree.functions.iter().filter(|(_, function)| function.is_kernel && function.body.is_some()) {
                let is_launched = tree.signature(id).params.iter().any(|param| param.is_aggregate());
                let function = self.program_function(unit, id, is_launched);
                self.module.kernels.push(kernels::describe(tree, id, function, &self.session.interner));
                self.lower_from(function);
            }
        }
        self.link_module_kernels(wanted);
        let mut variables = self
            .trees
            .iter()
            .enumerate()
            .flat_map(|(unit, tree)| tree.variables.iter().map(move |(id, variable)| (unit, id, variable)));
        // They count towards the program's size whether or not a kernel uses them.
        while let Some((unit, id, variable)) = variables.find(|(.., variable)| {
            variable.ty.space() == AddressSpace::Global && !matches!(variable.initializer, Initializer::None)
        }) {
            self.global(self.unit(unit), id, variable.loc);
            self.fill_globals(self.unit(unit));
        }
        if !self.trees.is_empty() {
            self.fill_globals(self.unit(0));
        }
        self.fill_module_variables();
        if !self.session.diagnostics.has_errors() {
            let has_old_unit = self.trees.iter().any(|tree| tree.options.language != Language::Modern);
            resolve_spaces(&mut self.module, if has_old_unit { Generic::PrivateToo } else { Generic::Declared });
        }
        self.module.debug = self.debugging.finish(self.session, units).map(Arc::new);
        self.module.files = self.session.sources.file_names().to_vec();
        self.module
    }

    /// Lowers all that `root` reaches, depth first, so that a call of an open function is recursion.
    pub(super) fn lower_from(&mut self, root: FuncId) {
        let mut path = vec![(None, vec![Call { callee: root, loc: Loc::NONE }])];
        while let Some((caller, calls)) = path.last_mut() {
            let Some(call) = calls.pop() else {
                if let Some(caller) = *caller {
                    self.origins[caller].1 = Progress::Done;
                }
                path.pop();
                continue;
            };
            match self.origins[call.callee].1 {
                Progress::Waiting if !self.session.diagnostics.is_full() => {
                    self.origins[call.callee].1 = Progress::Open;
                    let mut calls = self.lower(call);
                    calls.reverse();
                    path.push((Some(call.callee), calls));
                }
                Progress::Open => {
                    let name = &self.module.functions[call.callee].name;
                    let message = format!("recursion is not allowed in OpenCL: this call leads back to '{name}'");
                    self.session.diagnostics.error(call.loc, message);
                }
                _ => {}
            }
        }
    }

    /// Gives a function its body, and gives the calls in it that can be reached.
    fn lower(&mut self, call: Call) -> Vec<Call> {
        let text = match self.origins[call.callee].0 {
            Origin::Library(ref text) => text.source(),
            Origin::Module { module, function, is_launched } => {
                return self.translate(module, function, is_launched, call.callee);
            }
            Origin::Program { unit, function, is_launched } => {
                let declared = &self.trees[unit].functions[function];
                if declared.body.is_none() {
                    self.report(call.loc, "undefined reference to function", declared.link_name);
                }
                return self.lower_body(self.unit(unit), function, is_launched, call.callee);
            }
        };
        let unit = preprocess::snippet(self.session, &mut self.library_macros, &text);
        let tree = parse(self.session, &mut self.words, &unit, true);
        let source = Numbered { tree: &tree, number: self.trees.len() + call.callee.as_u32() as usize };
        match tree.functions.keys().next_back().filter(|_| !self.session.diagnostics.has_errors()) {
            Some(function) => self.lower_body(source, function, false, call.callee),
            None => Vec::new(),
        }
    }

    fn lower_body(&mut self, source: Numbered<'_>, id: FunctionId, is_launched: bool, target: FuncId) -> Vec<Call> {
        let mut function = declare(source.tree, id, is_launched, &self.session.interner);
        let calls = function::lower(self, source, id, &mut function);
        self.module.functions[target] = function;
        self.fill_globals(source);
        calls
    }
}
