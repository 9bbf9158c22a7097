//! The kinds of token, and how each is spelled.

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
