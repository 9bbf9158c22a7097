//! From preprocessed units to IR.

use clc_ir::Module;

use crate::check::report_recursion;
use crate::lower::Linker;
use crate::parse::{Words, parse};
use crate::session::Session;
use crate::unit::ProgramKind;
use crate::unit::Unit;

/// Checks every unit and reports to the session. Only an executable is lowered and has a module.
pub fn translate(session: &mut Session, units: &[Unit], kind: ProgramKind) -> Option<Module> {
    let mut words = Words::default();
    let trees: Vec<_> = units.iter().map(|unit| parse(session, &mut words, unit, false)).collect();
    if session.diagnostics.has_errors() {
        return None;
    }
    let linker = Linker::new(session, words, &trees);
    let module = (kind == ProgramKind::Executable).then(|| linker.link(units));
    if module.is_some() && !session.diagnostics.has_errors() {
        trees.iter().for_each(|tree| report_recursion(tree, &mut session.diagnostics));
    }
    module
}

#[cfg(test)]
mod tests;
