//! From preprocessed units to IR.

use clc_ir::Module;

use crate::program::ProgramKind;
use crate::session::Session;
use crate::source::Loc;
use crate::unit::Unit;

/// Checks every unit and reports to the session. Only an executable is lowered and has a module.
pub fn translate(session: &mut Session, _units: &[Unit], _kind: ProgramKind) -> Option<Module> {
    session.diagnostics.error(Loc::NONE, "the parser has not landed");
    None
}
