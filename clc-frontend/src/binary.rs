//! Program binaries.

use crate::program::ProgramKind;
use crate::session::Session;
use crate::unit::Unit;

#[derive(Debug)]
pub struct BinaryError;

impl std::fmt::Display for BinaryError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("not a binary")
    }
}

pub struct Contents {
    pub kind: ProgramKind,
    pub enable_link_options: bool,
    pub units: Vec<Unit>,
}

pub fn write(_: &Contents, _: &Session) -> Vec<u8> {
    Vec::new()
}

pub fn read(_: &[u8], _: &mut Session) -> Result<Contents, BinaryError> {
    Err(BinaryError)
}
