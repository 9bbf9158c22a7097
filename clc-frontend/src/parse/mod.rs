//! The grammar of OpenCL C, by recursive descent. Each construct goes to the checker as soon as it has been read, since
//! C cannot be parsed without knowing which names are types.
//!
//! A syntax error unwinds to the nearest statement, member or declaration, which is skipped.

mod attributes;
mod declarations;
mod declarators;
mod expressions;
mod parameters;
mod parser;
mod primaries;
mod records;
mod specifiers;
mod statements;
mod words;

use crate::check::Checker;
use crate::session::Session;
use crate::token::TokenKind;
use crate::tree::Tree;
use crate::unit::Unit;
pub use attributes::{PRAGMA_UNROLL, has_attribute};
use parser::{Parsed, Parser};
use words::Word;
pub use words::Words;

/// Parses and checks a unit. The tree is sound only if the session has no errors.
pub fn parse(session: &mut Session, words: &mut Words, unit: &Unit, is_library: bool) -> Tree {
    let check = Checker::new(session, unit.options, is_library);
    let token = unit.tokens[0];
    let mut parser =
        Parser { check, unit, words, at: 0, token, word: Word::None, depth: 0, deepest: 0, has_stopped: false };
    parser.seek(0);
    while !parser.is(TokenKind::Eof) {
        if parser.is(TokenKind::RightBrace) {
            parser.check.error(parser.token.loc, "extraneous closing brace ('}')");
            parser.advance();
        } else {
            parser.recovering(|parser| parser.declaration(&mut Vec::new()));
        }
    }
    parser.check.tree
}
