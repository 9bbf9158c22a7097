//! From preprocessed units and SPIR-V modules to IR.

use clc_ir::Module;
use clc_spirv::Translator;

use crate::check::report_recursion;
use crate::lower::{LinkedModule, Linker, Wanted};
use crate::options::CodeOptions;
use crate::parse::{Words, parse};
use crate::session::Session;
use crate::source::Loc;
use crate::unit::{IlUnit, ProgramKind, Unit};

/// A SPIR-V module whose declarations have been read.
#[derive(Debug)]
pub struct ReadModule {
    pub unit: clc_spirv::Unit,
    options: CodeOptions,
}

pub fn read_modules(session: &mut Session, modules: &[IlUnit]) -> Option<Vec<ReadModule>> {
    let read = |IlUnit { il, specialisations, options }: &IlUnit| {
        clc_spirv::Unit::read(il, specialisations).map(|unit| ReadModule { unit, options: *options })
    };
    let all: clc_spirv::Result<_> = modules.iter().map(read).collect();
    all.map_err(|error| session.diagnostics.error(Loc::NONE, error.to_string())).ok()
}

/// Checks every unit and reports to the session. Only an executable is lowered and has a module.
pub fn translate(
    session: &mut Session,
    units: &[Unit],
    modules: &[ReadModule],
    kind: ProgramKind,
    wanted: Wanted,
) -> Option<Module> {
    let mut words = Words::default();
    let trees: Vec<_> = units.iter().map(|unit| parse(session, &mut words, unit, false)).collect();
    if session.diagnostics.has_errors() {
        return None;
    }
    let modules = Vec::from_iter(modules.iter().map(|&ReadModule { ref unit, options }| LinkedModule {
        translator: Translator::new(unit, options.unsafe_math && options.finite_math_only),
        options,
    }));
    let mut linker = Linker::new(session, words, &trees, &modules);
    if !matches!(wanted, Wanted::Kernel(_)) {
        linker.check_module_names();
    }
    let module = (kind == ProgramKind::Executable).then(|| linker.link(units, wanted));
    if module.is_some() && !session.diagnostics.has_errors() {
        trees.iter().for_each(|tree| report_recursion(tree, &mut session.diagnostics));
    }
    module
}

#[cfg(test)]
mod tests;
