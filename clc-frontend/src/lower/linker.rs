//! Resolves names across units, and numbers the functions of the module.

use std::collections::hash_map::Entry;

use clc_ir::{AddressSpace, FuncId, Function, GlobalId, HostCall, HostCallId, Module, PrimaryMap, Type};
use clc_spirv::{Id, Translator};
use rustc_hash::FxHashMap;

use super::debugging::Debugging;
use super::numbered::Numbered;
use crate::extensions::Language;
use crate::interner::{Interner, Symbol};
use crate::library::{Caller, Instance, Text, Ty, resolve};
use crate::options::CodeOptions;
use crate::parse::Words;
use crate::preprocess::Macros;
use crate::session::Session;
use crate::source::Loc;
use crate::tree::{self, Address, FunctionId, Initializer, Tree, VariableId};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    /// A kernel that is launched differs from one that is called if it takes an aggregate.
    Program {
        unit: usize,
        function: FunctionId,
        is_launched: bool,
    },
    Module {
        module: usize,
        function: Id,
        is_launched: bool,
    },
    Library(Text),
}

/// Which of the modules' kernels are to be lowered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Everything,
    NoKernel,
    /// Counted through all the modules.
    Kernel(usize),
}

pub struct LinkedModule<'a> {
    pub translator: Translator<'a>,
    pub options: CodeOptions,
}

/// The SPIR-V modules of a link. A pair is a module's number and one of its ids.
#[derive(Default)]
pub(super) struct Modules<'a> {
    pub units: &'a [LinkedModule<'a>],
    /// With whether something has led to it. Only then does it get its contents.
    pub variables: FxHashMap<(usize, Id), (GlobalId, bool)>,
    pub unfilled: Vec<(usize, Id, GlobalId)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    Waiting,
    /// On the path from the kernel to the function in hand.
    Open,
    Done,
}

/// An address that is still to be written into a constant. Constants may point to each other in long chains.
pub struct PendingGlobal {
    pub(super) global: GlobalId,
    pub(super) at: u32,
    pub(super) unit: usize,
    pub(super) address: Address,
    pub(super) loc: Loc,
}

/// A function's name and, when it is overloadable, its parameters.
type LinkName = (Symbol, String);

pub struct Linker<'a> {
    pub(super) session: &'a mut Session,
    pub(super) module: Module,
    pub(super) debugging: Debugging,
    pub(super) globals: FxHashMap<(usize, VariableId), GlobalId>,
    pub(super) pending_globals: Vec<PendingGlobal>,
    pub(super) external_variables: FxHashMap<Symbol, (usize, VariableId)>,
    pub(super) trees: &'a [Tree],
    pub(super) modules: Modules<'a>,
    pub(super) words: Words,
    pub(super) library_macros: Macros,
    external_functions: FxHashMap<LinkName, (usize, FunctionId)>,
    pub(super) functions: FxHashMap<Origin, FuncId>,
    pub(super) origins: PrimaryMap<FuncId, (Origin, Progress)>,
    host_calls: FxHashMap<Vec<Type>, HostCallId>,
}

fn link_name(tree: &Tree, id: FunctionId) -> LinkName {
    let function = &tree.functions[id];
    let params = tree.signature(id).params.iter().filter(|_| function.is_overloadable);
    (function.link_name, params.map(|&param| tree.types.describe(param.into()) + ",").collect())
}

/// What two units must agree on for one to call the other's function.
///
/// A pointer that names no space is private in 1.2 and generic later. A program that has both takes all for generic.
fn calling_convention(tree: &Tree, id: FunctionId, across_versions: bool) -> Vec<(Type, u32)> {
    let signature = tree.signature(id);
    let passed = |ty: tree::Type| match tree.types.pointee(ty) {
        Some(to) if across_versions && to.space() == AddressSpace::Generic => Type::ptr(AddressSpace::Private),
        _ => tree.types.ir(ty),
    };
    signature.params.iter().chain([&signature.result]).map(|&ty| (passed(ty), tree.types.bytes(ty))).collect()
}

/// A function with the right signature and no body.
pub fn declare(tree: &Tree, id: FunctionId, is_launched: bool, interner: &Interner) -> Function {
    let signature = tree.signature(id);
    let passed = |&ty: &tree::Type| match ty.is_aggregate() && is_launched {
        true => Type::ptr(AddressSpace::Constant),
        false => tree.types.ir(ty),
    };
    let hidden = Some(&signature.result).filter(|result| result.is_aggregate());
    let params: Vec<_> = hidden.into_iter().chain(&signature.params).map(passed).collect();
    let result = if hidden.is_some() { Type::VOID } else { tree.types.ir(signature.result) };
    let mut function = Function::new(interner.text(tree.functions[id].name), &params, result);
    function.inline = tree.functions[id].inline;
    function
}

impl<'a> Linker<'a> {
    /// Gathers what the units define for each other, and reports what is defined twice.
    pub fn new(session: &'a mut Session, words: Words, trees: &'a [Tree], modules: &'a [LinkedModule<'a>]) -> Self {
        let mut linker = Self {
            session,
            module: Module::default(),
            debugging: Debugging::default(),
            globals: FxHashMap::default(),
            pending_globals: Vec::new(),
            external_variables: FxHashMap::default(),
            trees,
            modules: Modules { units: modules, ..Modules::default() },
            words,
            library_macros: Macros::default(),
            external_functions: FxHashMap::default(),
            functions: FxHashMap::default(),
            origins: PrimaryMap::new(),
            host_calls: FxHashMap::default(),
        };
        let has_label = |tree: &Tree| tree.functions.values().any(|function| function.link_name != function.name);
        if trees.len() + modules.len() > 1 || trees.iter().any(has_label) {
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
            if let (Some(name), Initializer::Data(_) | Initializer::Zeros) = (variable.name, &variable.initializer)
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

    /// One that is not overloadable.
    pub(super) fn external_function(&self, name: Symbol) -> Option<(usize, FunctionId)> {
        self.external_functions.get(&(name, String::new())).copied()
    }

    pub(super) fn report(&mut self, loc: Loc, problem: &str, name: Symbol) {
        self.session.diagnostics.error(loc, format!("{problem} '{}'", self.session.interner.text(name)));
    }

    /// The function's number. Until it is lowered it has only its signature, and keeps that if it is never reached.
    pub(super) fn reserve(&mut self, origin: Origin, declare: impl FnOnce(&Session) -> Function) -> FuncId {
        *self.functions.entry(origin).or_insert_with_key(|origin| {
            self.origins.push((origin.clone(), Progress::Waiting));
            self.module.functions.push(declare(self.session))
        })
    }

    pub(super) fn program_function(&mut self, unit: usize, function: FunctionId, is_launched: bool) -> FuncId {
        let tree = &self.trees[unit];
        let declare = |session: &Session| declare(tree, function, is_launched, &session.interner);
        self.reserve(Origin::Program { unit, function, is_launched }, declare)
    }

    /// The built-in that a function is, if the program declares it again but defines it nowhere.
    pub(super) fn redeclared_builtin(&self, tree: &Tree, id: FunctionId) -> Option<Instance> {
        if tree.functions[id].body.is_some() || self.external_functions.contains_key(&link_name(tree, id)) {
            return None;
        }
        let signature = tree.signature(id);
        let params: Vec<Ty> = signature.params.iter().map(|&param| tree.types.for_library(param)).collect();
        let found = resolve(
            self.session.interner.text(tree.functions[id].link_name),
            &params,
            Caller::user(tree.options.language, false),
        )
        .ok()?;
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
            let (ours, theirs) = (caller.tree, &self.trees[unit]);
            let across = (ours.options.language == Language::Modern) != (theirs.options.language == Language::Modern);
            if calling_convention(ours, id, across) == calling_convention(theirs, defined, across) {
                return self.program_function(unit, defined, false);
            }
            self.report(loc, "the declaration does not match another unit's definition of", declared.name);
            self.session.diagnostics.note(self.trees[unit].functions[defined].loc, "the definition is here");
        }
        if declared.body.is_none()
            && !declared.is_static
            && let Some(function) = self.function_for_source(caller.tree, id, loc)
        {
            return function;
        }
        self.program_function(caller.number, id, false)
    }

    pub(super) fn builtin(&mut self, text: &Text, instance: &Instance) -> FuncId {
        let id = self.reserve(Origin::Library(text.clone()), |_| {
            let passed = |ty: &Ty| if ty.ir() == Type::BOOL { Type::I8 } else { ty.ir() };
            Function::new("builtin", &instance.params.iter().map(passed).collect::<Vec<_>>(), passed(&instance.result))
        });
        self.module.is_built_in[id] = true;
        id
    }

    pub(super) fn printf(&mut self, arguments: Vec<Type>) -> HostCallId {
        let add =
            |arguments: &Vec<Type>| self.module.host_calls.push(HostCall::Printf { arguments: arguments.clone() });
        *self.host_calls.entry(arguments).or_insert_with_key(add)
    }
}
