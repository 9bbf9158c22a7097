//! Tokens, as the lexer makes them and the parser reads them.

use crate::interner::Symbol;
use crate::source::Loc;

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

impl TokenKind {
    pub const fn is_literal(self) -> bool {
        matches!(self, Self::Number | Self::Char | Self::String)
    }
}

macro_rules! token_kinds {
    ($($(#[$doc:meta])* $kind:ident $spelling:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum TokenKind {
            $($(#[$doc])* $kind,)*
        }

        impl TokenKind {
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            /// A punctuator's spelling, or a description of any other kind.
            pub const fn spelling(self) -> &'static str {
                match self {
                    $(Self::$kind => $spelling,)*
                }
            }
        }
    };
}

token_kinds! {
    Eof "end of file",
    /// Keywords too.
    Identifier "an identifier",
    /// A preprocessing number, which may still be malformed: `1.2.3` or `0xZ`.
    Number "a number",
    Char "a character constant",
    String "a string literal",
    /// A stray character or an unclosed literal. The preprocessor reports it, so the parser never sees one.
    Stray "a stray character",
    /// Ends a directive. The parser never sees one.
    Newline "end of line",
    LeftParen "(",
    RightParen ")",
    LeftBracket "[",
    RightBracket "]",
    LeftBrace "{",
    RightBrace "}",
    Dot ".",
    Arrow "->",
    PlusPlus "++",
    MinusMinus "--",
    Amp "&",
    Star "*",
    Plus "+",
    Minus "-",
    Tilde "~",
    Bang "!",
    Slash "/",
    Percent "%",
    Shl "<<",
    Shr ">>",
    Less "<",
    Greater ">",
    LessEq "<=",
    GreaterEq ">=",
    EqEq "==",
    BangEq "!=",
    Caret "^",
    Pipe "|",
    AmpAmp "&&",
    PipePipe "||",
    Question "?",
    Colon ":",
    Semicolon ";",
    Ellipsis "...",
    Eq "=",
    StarEq "*=",
    SlashEq "/=",
    PercentEq "%=",
    PlusEq "+=",
    MinusEq "-=",
    ShlEq "<<=",
    ShrEq ">>=",
    AmpEq "&=",
    CaretEq "^=",
    PipeEq "|=",
    Comma ",",
    Hash "#",
    HashHash "##",
}
