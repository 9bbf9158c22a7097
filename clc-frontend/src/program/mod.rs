//! Compiling, linking and building: the stages in their order, on a stack of their own.

#[cfg(test)]
mod damage_tests;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use clc_ir::Module;

use crate::binary::{self, BinaryError, Contents};
use crate::extensions::Language;
use crate::options::{CodeOptions, CompileOptions, LinkOptions, Warnings};
use crate::preprocess;
use crate::session::Session;
use crate::source::{Loc, SourceFile};
use crate::stack::{self, StackRoom};
use crate::translate;
use crate::unit::{ProgramKind, Texts, Unit};

/// A build's log, and what it made unless it failed.
#[derive(Debug)]
pub struct Outcome<T = Program> {
    pub product: Option<T>,
    pub log: String,
}

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Program {
    kind: ProgramKind,
    binary: Arc<Vec<u8>>,
    module: Option<Arc<Module>>,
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
            keeps_argument_info: contents.units.iter().any(|unit| unit.options.kernel_arg_info),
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

/// `clLinkProgram`: gives an executable or a library.
pub fn link(inputs: &[&Program], options: &LinkOptions) -> Outcome {
    guarded(|session| {
        // Each unit's warnings were given when it was compiled.
        session.diagnostics.warnings = Warnings::Hidden;
        let mut units = Vec::new();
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
        }
        let kind = if options.create_library { ProgramKind::Library } else { ProgramKind::Executable };
        finish(session, &Contents { kind, enable_link_options: options.enable_link_options, units }, options.debugs_all)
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
            finish(session, &Contents { kind, enable_link_options: false, units: vec![unit] }, options.debugs_all)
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
    let module = translate::translate(session, units, contents.kind);
    (!session.diagnostics.has_errors()).then(|| Program::new(contents, binary::write(contents, session), module))
}

/// Runs `work` where deep recursion is safe whatever the caller's stack, and turns a panic into a failed build.
fn guarded<T: Send>(work: impl Fn(&mut Session) -> Option<T> + Sync) -> Outcome<T> {
    let attempt = |levels: usize| {
        on_new_stack(stack::bytes_for(levels), || {
            let mut session = Session { stack: StackRoom::new(levels), ..Session::default() };
            let product = work(&mut session).filter(|_| !session.diagnostics.has_errors());
            (!session.stack.has_run_out()).then(|| Outcome { product, log: session.log() })
        })
    };
    let outcome = stack::LEVELS.into_iter().find_map(|levels| attempt(levels).transpose());
    let outcome = outcome.unwrap_or_else(|| Err("internal compiler error: no stack is large enough".into()));
    outcome.unwrap_or_else(|reason| Outcome { product: None, log: format!("error: {reason}\n") })
}

fn on_new_stack<T: Send>(bytes: usize, run: impl FnOnce() -> T + Send) -> Result<T, String> {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().name("ferrocl-build".into()).stack_size(bytes);
        let thread = builder.spawn_scoped(scope, run).map_err(|error| {
            format!("cannot start the compiler's thread with a stack of {} MiB: {error}", bytes >> 20)
        })?;
        thread.join().map_err(|panic| {
            let reason = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            format!("internal compiler error: {}", reason.unwrap_or("no reason given"))
        })
    })
}
