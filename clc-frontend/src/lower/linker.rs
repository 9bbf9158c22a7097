//! Resolves names across units, and lowers each function when a kernel is first found to reach it.

use std::collections::hash_map::Entry;

use clc_ir::{FuncId, Function, GlobalId, HostCall, HostCallId, Module, PrimaryMap, Type};
use rustc_hash::FxHashMap;

use super::function::{self, Call};
use super::globals::PendingGlobal;
use super::kernels;
use crate::interner::Symbol;
use crate::library::{Caller, Instance, Text, Ty, resolve};
use crate::parse::{Words, parse};
use crate::preprocess;
use crate::session::Session;
use crate::source::Loc;
use crate::tree::{FunctionId, Initializer, Tree, VariableId};

/// A tree with a number of its own. The program's units come first, then one for each built-in that is compiled.
#[derive(Clone, Copy)]
pub struct Numbered<'t> {
    pub tree: &'t Tree,
    pub number: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Origin {
    /// A kernel that is launched differs from one that is called if it takes an aggregate.
    Program {
        unit: usize,
        function: FunctionId,
        is_launched: bool,
    },
    Library(Text),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Waiting,
    /// On the path from the kernel to the function in hand.
    Open,
    Done,
}

/// A function's name and, when it is overloadable, its parameters.
type LinkName = (Symbol, String);

pub struct Linker<'a> {
    pub(super) session: &'a mut Session,
    pub(super) module: Module,
    pub(super) globals: FxHashMap<(usize, VariableId), GlobalId>,
    pub(super) pending_globals: Vec<PendingGlobal>,
    pub(super) external_variables: FxHashMap<Symbol, (usize, VariableId)>,
    trees: &'a [Tree],
    words: Words,
    external_functions: FxHashMap<LinkName, (usize, FunctionId)>,
    functions: FxHashMap<Origin, FuncId>,
    origins: PrimaryMap<FuncId, (Origin, Progress)>,
    host_calls: FxHashMap<Vec<Type>, HostCallId>,
}

fn link_name(tree: &Tree, id: FunctionId) -> LinkName {
    let function = &tree.functions[id];
    let params = tree.signature(id).params.iter().filter(|_| function.is_overloadable);
    (function.link_name, params.map(|&param| tree.types.describe(param.into()) + ",").collect())
}

/// What two units must agree on for one to call the other's function.
fn calling_convention(tree: &Tree, id: FunctionId) -> Vec<(Type, u32)> {
    let signature = tree.signature(id);
    let types = signature.params.iter().chain([&signature.result]);
    types.map(|&ty| (tree.types.ir(ty), tree.types.bytes(ty))).collect()
}

impl<'a> Linker<'a> {
    /// Gathers what the units define for each other, and reports what is defined twice.
    pub fn new(session: &'a mut Session, words: Words, trees: &'a [Tree]) -> Self {
        let mut linker = Self {
            session,
            module: Module::default(),
            globals: FxHashMap::default(),
            pending_globals: Vec::new(),
            external_variables: FxHashMap::default(),
            trees,
            words,
            external_functions: FxHashMap::default(),
            functions: FxHashMap::default(),
            origins: PrimaryMap::new(),
            host_calls: FxHashMap::default(),
        };
        let has_label = |tree: &Tree| tree.functions.values().any(|function| function.link_name != function.name);
        if trees.len() > 1 || trees.iter().any(has_label) {
            (0..trees.len()).for_each(|unit| linker.export(unit));
        }
        linker
    }

    pub(super) fn unit(&self, number: usize) -> Numbered<'a> {
        Numbered { tree: &self.trees[number], number }
    }

    fn export(&mut self, unit: usize) {
        let (trees, mut clashes) = (self.trees, Vec::new());
        let tree = &trees[unit];
        for (id, function) in
            tree.functions.iter().filter(|(_, function)| function.body.is_some() && !function.is_static)
        {
            match self.external_functions.entry(link_name(tree, id)) {
                Entry::Vacant(entry) => drop(entry.insert((unit, id))),
                Entry::Occupied(_) if function.is_inline && !function.is_kernel => {}
                Entry::Occupied(mut entry) => {
                    let (other_unit, other) = entry.insert((unit, id));
                    let other = &trees[other_unit].functions[other];
                    clashes.extend((!other.is_inline || other.is_kernel).then_some((
                        function.link_name,
                        function.loc,
                        other.loc,
                    )));
                }
            }
        }
        for (id, variable) in tree.variables.iter().filter(|(_, variable)| variable.is_external) {
            if let (Some(name), Initializer::Data(_)) = (variable.name, &variable.initializer)
                && let Some((other_unit, other)) = self.external_variables.insert(name, (unit, id))
            {
                clashes.push((name, variable.loc, trees[other_unit].variables[other].loc));
            }
        }
        for (name, loc, previous) in clashes {
            self.report(loc, "multiple definitions of", name);
            self.session.diagnostics.note(previous, "previous definition is here");
        }
    }

    pub(super) fn report(&mut self, loc: Loc, problem: &str, name: Symbol) {
        self.session.diagnostics.error(loc, format!("{problem} '{}'", self.session.interner.text(name)));
    }

    pub fn link(mut self) -> Module {
        for (unit, tree) in self.trees.iter().enumerate() {
            for (id, _) in tree.functions.iter().filter(|(_, function)| function.is_kernel && function.body.is_some()) {
                let is_launched = tree.signature(id).params.iter().any(|param| param.is_aggregate());
                let function = self.program_function(unit, id, is_launched);
                self.module.kernels.push(kernels::describe(tree, id, function, &self.session.interner));
                self.lower_from(function);
            }
        }
        self.module.files = self.session.sources.file_names().to_vec();
        self.module
    }

    /// Lowers all that `root` reaches, depth first, so that a call of an open function is recursion.
    fn lower_from(&mut self, root: FuncId) {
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
            Origin::Program { unit, function, is_launched } => {
                let declared = &self.trees[unit].functions[function];
                if declared.body.is_none() {
                    self.report(call.loc, "undefined reference to function", declared.link_name);
                }
                return self.lower_body(self.unit(unit), function, is_launched, call.callee);
            }
        };
        let unit = preprocess::snippet(self.session, &text);
        let tree = parse(self.session, &mut self.words, &unit, true);
        let source = Numbered { tree: &tree, number: self.trees.len() + call.callee.as_u32() as usize };
        match tree.functions.keys().next_back().filter(|_| !self.session.diagnostics.has_errors()) {
            Some(function) => self.lower_body(source, function, false, call.callee),
            None => Vec::new(),
        }
    }

    fn lower_body(&mut self, source: Numbered<'_>, id: FunctionId, is_launched: bool, target: FuncId) -> Vec<Call> {
        let mut function = function::declare(source.tree, id, is_launched, &self.session.interner);
        let calls = function::lower(self, source, id, &mut function);
        self.module.functions[target] = function;
        self.fill_globals(source);
        calls
    }

    /// The function's number. Until it is lowered it has only its signature, and keeps that if it is never reached.
    fn reserve(&mut self, origin: Origin, declare: impl FnOnce(&Session) -> Function) -> FuncId {
        *self.functions.entry(origin).or_insert_with_key(|origin| {
            self.origins.push((origin.clone(), Progress::Waiting));
            self.module.functions.push(declare(self.session))
        })
    }

    fn program_function(&mut self, unit: usize, function: FunctionId, is_launched: bool) -> FuncId {
        let tree = &self.trees[unit];
        let declare = |session: &Session| function::declare(tree, function, is_launched, &session.interner);
        self.reserve(Origin::Program { unit, function, is_launched }, declare)
    }

    /// The built-in that a function is, if the program declares it again but defines it nowhere.
    pub(super) fn redeclared_builtin(&self, tree: &Tree, id: FunctionId) -> Option<Instance> {
        if tree.functions[id].body.is_some() || self.external_functions.contains_key(&link_name(tree, id)) {
            return None;
        }
        let signature = tree.signature(id);
        let params: Vec<Ty> = signature.params.iter().map(|&param| tree.types.for_library(param)).collect();
        let found = resolve(self.session.interner.text(tree.functions[id].link_name), &params, Caller::User).ok()?;
        let takes_the_same = found.params.iter().zip(&params).all(|(a, b)| a.ir() == b.ir());
        (takes_the_same && found.result.ir() == tree.types.ir(signature.result)).then_some(found)
    }

    /// The function that a call means: the unit's own, or else another unit's.
    pub(super) fn callee(&mut self, caller: Numbered<'_>, id: FunctionId, loc: Loc) -> FuncId {
        let declared = &caller.tree.functions[id];
        if declared.body.is_none()
            && !declared.is_static
            && let Some(&(unit, defined)) = self.external_functions.get(&link_name(caller.tree, id))
        {
            if calling_convention(caller.tree, id) == calling_convention(&self.trees[unit], defined) {
                return self.program_function(unit, defined, false);
            }
            self.report(loc, "the declaration does not match another unit's definition of", declared.name);
            self.session.diagnostics.note(self.trees[unit].functions[defined].loc, "the definition is here");
        }
        self.program_function(caller.number, id, false)
    }

    pub(super) fn builtin(&mut self, text: &Text, instance: &Instance) -> FuncId {
        self.reserve(Origin::Library(text.clone()), |_| {
            let passed = |ty: &Ty| if ty.ir() == Type::BOOL { Type::I8 } else { ty.ir() };
            Function::new("builtin", &instance.params.iter().map(passed).collect::<Vec<_>>(), passed(&instance.result))
        })
    }

    pub(super) fn printf(&mut self, arguments: Vec<Type>) -> HostCallId {
        let add =
            |arguments: &Vec<Type>| self.module.host_calls.push(HostCall::Printf { arguments: arguments.clone() });
        *self.host_calls.entry(arguments).or_insert_with_key(add)
    }
}
