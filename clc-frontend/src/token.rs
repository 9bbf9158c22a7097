//! Tokens, as the lexer makes them and the parser reads them.

use crate::interner::Symbol;
use crate::source::Loc;
pub use crate::token_kind::TokenKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    /// Whether white space comes before it.
    pub spaced: bool,
    /// A macro's name met inside that macro's own expansion, which is never expanded again.
    pub painted: bool,
    /// The spelling, for every kind. Literals keep their quotes, prefixes, escapes and suffixes.
    pub symbol: Symbol,
    pub loc: Loc,
}

impl Token {
    pub const fn new(kind: TokenKind, symbol: Symbol, loc: Loc) -> Self {
        Self { kind, spaced: false, painted: false, symbol, loc }
    }

    /// A token whose kind settles its spelling.
    pub const fn fixed(kind: TokenKind, loc: Loc) -> Self {
        Self::new(kind, Symbol::of_kind(kind), loc)
    }
}
