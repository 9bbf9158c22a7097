//! The preprocessor.

use crate::options::CompileOptions;
use crate::program::Source;
use crate::session::Session;
use crate::token::Token;
use crate::unit::Unit;

pub fn unit(_: &mut Session, _: Source<'_>, _: &[Source<'_>], _: &CompileOptions) -> Option<Unit> {
    None
}

pub fn print(_: &Session, _: &Unit) -> String {
    String::new()
}

/// The tokens of a piece of the built-in library, ending with `Eof`. It sees the predefined macros and its own.
pub fn snippet(_session: &mut Session, _text: &str) -> Vec<Token> {
    Vec::new()
}
