//! Compiling, linking and building: the stages in their order, on a stack of their own.

#[cfg(test)]
mod damage_tests;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use clc_ir::Module;

use crate::binary::{self, BinaryError, Contents};
use crate::options::{CodeOptions, CompileOptions, LinkOptions, Warnings};
use crate::preprocess;
use crate::session::Session;
use crate::source::Loc;
use crate::translate;
use crate::unit::Unit;

/// Enough for the deepest nesting that the parser accepts. Only the pages that are touched take memory.
const STACK_BYTES: usize = 256 << 20;

/// An OpenCL C source, or a header that `clCompileProgram` embeds.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// What diagnostics call it, and what `#include` finds a header by.
    pub name: &'a str,
    pub text: &'a [u8],
}

impl<'a> Source<'a> {
    /// The text of `clCreateProgramWithSource`.
    pub const fn unnamed(text: &'a [u8]) -> Self {
        Self { name: "<source>", text }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProgramKind {
    Object,
    Library,
    Executable,
}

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
        let mut code = options.code;
        code.single_precision_constant = false;
        link(&[self], &LinkOptions { code, ..LinkOptions::default() })
    }

    fn new(contents: &Contents, binary: Vec<u8>, module: Option<Module>) -> Self {
        Self {
            kind: contents.kind,
            binary: Arc::new(binary),
            module: module.map(Arc::new),
            keeps_argument_info: contents.units.iter().any(|unit| unit.options.kernel_arg_info),
        }
    }
}

/// `clBuildProgram` on source: gives an executable.
pub fn build(source: Source<'_>, options: &CompileOptions) -> Outcome {
    from_source(source, &[], options, ProgramKind::Executable)
}

/// `clCompileProgram`: gives an object.
pub fn compile(source: Source<'_>, headers: &[Source<'_>], options: &CompileOptions) -> Outcome {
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
            units.extend(
                contents
                    .units
                    .into_iter()
                    .map(|unit| Unit { options: CodeOptions::from_bits(unit.options.bits() | added), ..unit }),
            );
        }
        let kind = if options.create_library { ProgramKind::Library } else { ProgramKind::Executable };
        finish(session, &Contents { kind, enable_link_options: options.enable_link_options, units })
    })
}

/// The source with its directives carried out and its macros expanded.
pub fn preprocessed_text(source: Source<'_>, options: &CompileOptions) -> Outcome<String> {
    guarded(|session| {
        let unit = preprocess::unit(session, source, &[], options)?;
        Some(preprocess::print(session, &unit))
    })
}

fn from_source(source: Source<'_>, headers: &[Source<'_>], options: &CompileOptions, kind: ProgramKind) -> Outcome {
    guarded(|session| {
        let unit = preprocess::unit(session, source, headers, options)?;
        finish(session, &Contents { kind, enable_link_options: false, units: vec![unit] })
    })
}

fn finish(session: &mut Session, contents: &Contents) -> Option<Program> {
    let module = translate::translate(session, &contents.units, contents.kind);
    (!session.diagnostics.has_errors()).then(|| Program::new(contents, binary::write(contents, session), module))
}

/// Runs `work` where deep recursion is safe whatever the caller's stack, and turns a panic into a failed build.
fn guarded<T: Send>(work: impl FnOnce(&mut Session) -> Option<T> + Send) -> Outcome<T> {
    let run = || {
        let mut session = Session::default();
        let product = work(&mut session).filter(|_| !session.diagnostics.has_errors());
        Outcome { product, log: session.log() }
    };
    let failure = |reason: &str| Outcome { product: None, log: format!("error: {reason}\n") };
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().name("ferrocl-build".into()).stack_size(STACK_BYTES);
        match builder.spawn_scoped(scope, run) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| {
                let reason =
                    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                failure(&format!("internal compiler error: {}", reason.unwrap_or("no reason given")))
            }),
            Err(error) => failure(&format!("cannot start the compiler's thread: {error}")),
        }
    })
}
