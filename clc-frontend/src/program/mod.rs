//! Compiling, linking and building: the stages in their order, on a stack of their own.

#[cfg(test)]
mod damage_tests;
mod deferred;
mod outcome;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use clc_ir::Module;
use clc_spirv::{Il, Specialisations};

pub use self::deferred::Deferred;
use self::outcome::guarded;
use crate::binary::{self, BinaryError, Contents};
use crate::extensions::Language;
use crate::lower::Wanted;
use crate::options::{CodeOptions, CompileOptions, LinkOptions, Warnings};
use crate::preprocess;
use crate::session::Session;
use crate::source::{Loc, SourceFile};
use crate::translate;
use crate::unit::{IlUnit, ProgramKind, Texts, Unit};

pub type Outcome<T = Program> = outcome::Outcome<T>;

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Program {
    kind: ProgramKind,
    binary: Arc<Vec<u8>>,
    module: Option<Arc<Module>>,
    deferred: Option<Arc<Deferred>>,
    keeps_argument_info: bool,
    /// Of each unit.
    texts: Vec<Texts>,
}

impl Program {
    /// Checks the whole binary. It has no module until `build` has run.
    pub fn from_binary(bytes: &[u8]) -> Result<Self, BinaryError> {
        let contents = binary::read(bytes, &mut Session::default())?;
        Ok(Self::new(&contents, bytes.to_vec(), None))
    }

    pub fn kind(&self) -> ProgramKind {
        self.kind
    }

    /// The same bytes for as long as the program lives.
    pub fn binary(&self) -> &[u8] {
        &self.binary
    }

    /// What an executable that has been built has, if not a module.
    pub fn deferred(&self) -> Option<&Arc<Deferred>> {
        self.deferred.as_ref()
    }

    /// The code of an executable that has been built.
    pub fn module(&self) -> Option<&Arc<Module>> {
        self.module.as_ref()
    }

    /// Whether `-cl-kernel-arg-info` was given. The module describes the arguments either way.
    pub fn keeps_argument_info(&self) -> bool {
        self.keeps_argument_info
    }

    /// `clBuildProgram` on a binary of any kind. Of the options, those that the linker knows apply.
    pub fn build(&self, options: &CompileOptions) -> Outcome {
        let code = CodeOptions { single_precision_constant: false, language: Language::Original, ..options.code };
        link(&[self], &LinkOptions { code, debugs_all: options.debugs_all, ..LinkOptions::default() })
    }

    fn new(contents: &Contents, binary: Vec<u8>, module: Option<Module>) -> Self {
        Self {
            kind: contents.kind,
            binary: Arc::new(binary),
            module: module.map(Arc::new),
            deferred: None,
            keeps_argument_info: contents.units.iter().any(|unit| unit.options.kernel_arg_info)
                || contents.modules.iter().any(|module| module.options.kernel_arg_info),
            texts: contents.units.iter().map(|unit| unit.texts.clone()).collect(),
        }
    }
}

/// `clBuildProgram` on source: gives an executable.
pub fn build(source: SourceFile<'_>, options: &CompileOptions) -> Outcome {
    from_source(source, &[], options, ProgramKind::Executable)
}

/// `clCompileProgram`: gives an object.
pub fn compile(source: SourceFile<'_>, headers: &[SourceFile<'_>], options: &CompileOptions) -> Outcome {
    from_source(source, headers, options, ProgramKind::Object)
}

/// `clBuildProgram` or `clCompileProgram` on a SPIR-V module.
pub fn from_il(
    il: &Arc<Il>,
    specialisations: &Specialisations,
    options: &CompileOptions,
    kind: ProgramKind,
) -> Outcome {
    let module = IlUnit { il: il.clone(), specialisations: specialisations.clone(), options: options.code };
    let contents = Contents { kind, enable_link_options: false, units: Vec::new(), modules: vec![module] };
    guarded(|session| finish(session, &contents, options.debugs_all))
}

/// `clLinkProgram`: gives an executable or a library.
pub fn link(inputs: &[&Program], options: &LinkOptions) -> Outcome {
    guarded(|session| {
        // Each unit's warnings were given when it was compiled.
        session.diagnostics.warnings = Warnings::Hidden;
        let (mut units, mut modules) = (Vec::new(), Vec::new());
        for input in inputs {
            let read = binary::read(&input.binary, session);
            let contents = read.map_err(|error| session.diagnostics.error(Loc::NONE, error.to_string())).ok()?;
            let takes_options = contents.kind != ProgramKind::Library || contents.enable_link_options;
            let added = if takes_options { options.code.bits() } else { 0 };
            units.extend(contents.units.into_iter().zip(&input.texts).map(|(unit, texts)| Unit {
                options: CodeOptions::from_bits(unit.options.bits() | added),
                texts: texts.clone(),
                ..unit
            }));
            modules.extend(
                contents
                    .modules
                    .into_iter()
                    .map(|module| IlUnit { options: CodeOptions::from_bits(module.options.bits() | added), ..module }),
            );
        }
        let kind = if options.create_library { ProgramKind::Library } else { ProgramKind::Executable };
        finish(
            session,
            &Contents { kind, enable_link_options: options.enable_link_options, units, modules },
            options.debugs_all,
        )
    })
}

/// The source with its directives carried out and its macros expanded.
pub fn preprocessed_text(source: SourceFile<'_>, options: &CompileOptions) -> Outcome<String> {
    guarded(|session| {
        let unit = preprocess::unit(session, source, &[], options)?;
        Some(preprocess::print(session, &unit))
    })
}

fn from_source(
    source: SourceFile<'_>,
    headers: &[SourceFile<'_>],
    options: &CompileOptions,
    kind: ProgramKind,
) -> Outcome {
    let attempt = |options: &CompileOptions| {
        guarded(|session| {
            let unit = preprocess::unit(session, source, headers, options)?;
            finish(
                session,
                &Contents { kind, enable_link_options: false, units: vec![unit], modules: Vec::new() },
                options.debugs_all,
            )
        })
    };
    let first = attempt(options);
    let errors = |outcome: &Outcome| outcome.log.matches("error: ").count();
    let later = first.product.is_none().then(|| options.upgraded(&first.log)).flatten().map(|later| attempt(&later));
    later.filter(|later| later.product.is_some() || errors(later) < errors(&first)).unwrap_or(first)
}

fn finish(session: &mut Session, contents: &Contents, debugs_all: bool) -> Option<Program> {
    let debugged =
        |unit: &Unit| Unit { options: CodeOptions { debug: true, opt_disable: true, ..unit.options }, ..unit.clone() };
    let units = if debugs_all { &contents.units.iter().map(debugged).collect() } else { &contents.units };
    let modules = translate::read_modules(session, &contents.modules)?;
    let is_deferred = units.is_empty() && Deferred::suits(&modules);
    let wanted = if is_deferred { Wanted::NoKernel } else { Wanted::Everything };
    let mut module = translate::translate(session, units, &modules, contents.kind, wanted);
    let deferred = module.take_if(|_| is_deferred).map(|variables| Arc::new(Deferred::new(modules, variables)));
    (!session.diagnostics.has_errors())
        .then(|| Program { deferred, ..Program::new(contents, binary::write(contents, session), module) })
}
