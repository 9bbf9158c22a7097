//! Bytes to preprocessing tokens, one at a time, so that skipped groups are never tokenised.

use std::rc::Rc;

use logos::Logos;

use crate::session::Session;
use crate::source::{Loc, Text};
use crate::token::{Token, TokenKind as Kind};

#[derive(Logos, Clone, Copy)]
#[logos(utf8 = false)]
enum Lexeme {
    #[regex(br"[ \t\x00\x0b\x0c]+")]
    Space,
    #[token("//")]
    LineComment,
    #[token("/*")]
    BlockComment,
    #[regex(br"[A-Za-z_$][A-Za-z0-9_$]*")]
    Word,
    /// One that goes beyond ASCII, which `scan` finds by hand.
    ForeignWord,
    #[regex(br"\.?[0-9]([0-9A-Za-z_.]|[eEpP][+-])*", |_| Kind::Number)]
    #[regex(br"L?'([^'\\\n]|\\[^\n])*'", |_| Kind::Char)]
    #[regex(br#"L?"([^"\\\n]|\\[^\n])*""#, |_| Kind::String)]
    Spelled(Kind),
    #[token("\n", |_| Kind::Newline)]
    #[token("(", |_| Kind::LeftParen)]
    #[token(")", |_| Kind::RightParen)]
    #[regex(r"\[|<:", |_| Kind::LeftBracket)]
    #[regex(r"\]|:>", |_| Kind::RightBracket)]
    #[regex(r"\{|<%", |_| Kind::LeftBrace)]
    #[regex(r"\}|%>", |_| Kind::RightBrace)]
    #[token(".", |_| Kind::Dot)]
    #[token("->", |_| Kind::Arrow)]
    #[token("++", |_| Kind::PlusPlus)]
    #[token("--", |_| Kind::MinusMinus)]
    #[token("&", |_| Kind::Amp)]
    #[token("*", |_| Kind::Star)]
    #[token("+", |_| Kind::Plus)]
    #[token("-", |_| Kind::Minus)]
    #[token("~", |_| Kind::Tilde)]
    #[token("!", |_| Kind::Bang)]
    #[token("/", |_| Kind::Slash)]
    #[token("%", |_| Kind::Percent)]
    #[token("<<", |_| Kind::Shl)]
    #[token(">>", |_| Kind::Shr)]
    #[token("<", |_| Kind::Less)]
    #[token(">", |_| Kind::Greater)]
    #[token("<=", |_| Kind::LessEq)]
    #[token(">=", |_| Kind::GreaterEq)]
    #[token("==", |_| Kind::EqEq)]
    #[token("!=", |_| Kind::BangEq)]
    #[token("^", |_| Kind::Caret)]
    #[token("|", |_| Kind::Pipe)]
    #[token("&&", |_| Kind::AmpAmp)]
    #[token("||", |_| Kind::PipePipe)]
    #[token("?", |_| Kind::Question)]
    #[token(":", |_| Kind::Colon)]
    #[token(";", |_| Kind::Semicolon)]
    #[token("...", |_| Kind::Ellipsis)]
    #[token("=", |_| Kind::Eq)]
    #[token("*=", |_| Kind::StarEq)]
    #[token("/=", |_| Kind::SlashEq)]
    #[token("%=", |_| Kind::PercentEq)]
    #[token("+=", |_| Kind::PlusEq)]
    #[token("-=", |_| Kind::MinusEq)]
    #[token("<<=", |_| Kind::ShlEq)]
    #[token(">>=", |_| Kind::ShrEq)]
    #[token("&=", |_| Kind::AmpEq)]
    #[token("^=", |_| Kind::CaretEq)]
    #[token("|=", |_| Kind::PipeEq)]
    #[token(",", |_| Kind::Comma)]
    #[regex("#|%:", |_| Kind::Hash)]
    #[regex("##|%:%:", |_| Kind::HashHash)]
    Fixed(Kind),
}

/// The first lexeme of `bytes`, which is not empty, and its length.
#[inline]
fn scan(bytes: &[u8]) -> (Lexeme, usize) {
    let mut lexer = Lexeme::lexer(bytes);
    match lexer.next() {
        Some(Ok(Lexeme::Word)) if lexer.remainder().first().is_some_and(|&byte| !byte.is_ascii() || byte == b'\\') => {
            (Lexeme::ForeignWord, word_length(bytes))
        }
        Some(Ok(lexeme)) => (lexeme, lexer.span().end),
        _ => scan_unusual(bytes),
    }
}

#[cold]
fn scan_unusual(bytes: &[u8]) -> (Lexeme, usize) {
    let stray = Lexeme::Spelled(Kind::Stray);
    match first_char(bytes) {
        Some('"' | '\'') => (stray, line_length(bytes)),
        // Text pasted from a web page has no-break spaces, and joined files have byte order marks inside.
        Some(first) if first.is_whitespace() || matches!(first, '\u{feff}' | '\u{200b}') => {
            (Lexeme::Space, first.len_utf8())
        }
        _ if next_letter(bytes).is_some_and(|(first, _)| first.is_alphabetic() || first == '$') => {
            (Lexeme::ForeignWord, word_length(bytes))
        }
        first => (stray, first.map_or(1, char::len_utf8)),
    }
}

fn first_char(bytes: &[u8]) -> Option<char> {
    bytes[..bytes.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

/// The first character and the length of its spelling, which may be a universal character name such as `\u00e9`.
fn next_letter(bytes: &[u8]) -> Option<(char, usize)> {
    let digits = match bytes {
        [b'\\', b'u', rest @ ..] => rest.get(..4)?,
        [b'\\', b'U', rest @ ..] => rest.get(..8)?,
        _ => return first_char(bytes).map(|first| (first, first.len_utf8())),
    };
    let code = digits.iter().try_fold(0, |code, &digit| Some(code << 4 | char::from(digit).to_digit(16)?))?;
    // C has no such names for its basic characters.
    char::from_u32(code).filter(|&named| !named.is_ascii() || named == '$').map(|named| (named, 2 + digits.len()))
}

/// The characters of the word that `bytes` starts with, and the lengths of their spellings.
fn letters(mut bytes: &[u8]) -> impl Iterator<Item = (char, usize)> {
    std::iter::from_fn(move || {
        let continues = |c: char| c.is_alphanumeric() || c == '$' || unicode_ident::is_xid_continue(c);
        next_letter(bytes).filter(|&(letter, _)| continues(letter)).inspect(|&(_, length)| bytes = &bytes[length..])
    })
}

#[cold]
fn word_length(bytes: &[u8]) -> usize {
    letters(bytes).map(|(_, length)| length).sum()
}

fn line_length(bytes: &[u8]) -> usize {
    bytes.iter().position(|&byte| byte == b'\n').unwrap_or(bytes.len())
}

/// The length of the block comment that `bytes` starts with, if it ends.
fn comment_length(bytes: &[u8]) -> Option<usize> {
    (3..bytes.len()).find(|&at| bytes[at] == b'/' && bytes[at - 1] == b'*').map(|at| at + 1)
}

/// The kind of the token that is spelled exactly so, if there is one.
pub fn kind_of(spelling: &[u8]) -> Option<Kind> {
    if spelling.is_empty() {
        return None;
    }
    match scan(spelling) {
        (_, length) if length != spelling.len() => None,
        (Lexeme::Word | Lexeme::ForeignWord, _) => Some(Kind::Identifier),
        (Lexeme::Spelled(kind) | Lexeme::Fixed(kind), _) if !matches!(kind, Kind::Stray | Kind::Newline) => Some(kind),
        _ => None,
    }
}

pub struct Lexer {
    text: Rc<Text>,
    /// The source map's offset of the text's first byte.
    base: u32,
    at: usize,
}

impl Lexer {
    pub fn new(text: Rc<Text>, base: u32) -> Self {
        Self { text, base, at: 0 }
    }

    /// Every token of a short text that is in no file, all placed at `loc`.
    pub fn tokens_of(text: &[u8], loc: Loc, session: &mut Session) -> Vec<Token> {
        let mut lexer = Self::new(Text::new(text), 0);
        let tokens = std::iter::repeat_with(|| Token { loc, ..lexer.next(session) });
        tokens.take_while(|token| !matches!(token.kind, Kind::Newline | Kind::Eof)).collect()
    }

    #[inline]
    pub fn next(&mut self, session: &mut Session) -> Token {
        let bytes = &self.text.bytes[..];
        let from = self.at;
        loop {
            while bytes.get(self.at) == Some(&b' ') {
                self.at += 1;
            }
            let (start, rest) = (self.at, &bytes[self.at..]);
            let loc = Loc::at(self.base + start as u32);
            if rest.is_empty() {
                return Token::fixed(Kind::Eof, self.end());
            }
            let (lexeme, length) = scan(rest);
            self.at += length;
            let token = match lexeme {
                Lexeme::Fixed(kind) => Token::fixed(kind, loc),
                Lexeme::Word => Token::new(Kind::Identifier, session.interner.intern_bytes(&rest[..length]), loc),
                Lexeme::ForeignWord => {
                    // Every spelling of a character gives the same name.
                    let name: String = letters(&rest[..length]).map(|(letter, _)| letter).collect();
                    Token::new(Kind::Identifier, session.interner.intern(&name), loc)
                }
                Lexeme::Spelled(kind) => Token::new(kind, session.interner.intern_bytes(&rest[..length]), loc),
                Lexeme::Space => continue,
                Lexeme::LineComment => {
                    self.at = start + line_length(rest);
                    continue;
                }
                Lexeme::BlockComment => {
                    self.at = start
                        + comment_length(rest).unwrap_or_else(|| {
                            session.diagnostics.error(loc, "unterminated /* comment");
                            rest.len() - 1
                        });
                    continue;
                }
            };
            return Token { spaced: start != from, ..token };
        }
    }

    /// Just past the last character that is not white space.
    fn end(&self) -> Loc {
        Loc::at(self.base + self.text.bytes.trim_ascii_end().len() as u32)
    }

    /// Whether `(` comes next, on this line or a later one.
    pub fn is_before_paren(&self) -> bool {
        self.text.bytes.get(self.past_blanks(self.at, true)) == Some(&b'(')
    }

    /// Reads `"name"` or `<name>`, in which neither backslashes nor `//` mean anything, with its delimiters.
    pub fn header_name(&mut self) -> Option<(String, Loc)> {
        let start = self.past_blanks(self.at, false);
        let rest = &self.text.bytes[start..];
        let close = match rest.first()? {
            b'"' => b'"',
            b'<' => b'>',
            _ => return None,
        };
        let length = rest[1..line_length(rest)].iter().position(|&byte| byte == close)? + 2;
        self.at = start + length;
        Some((String::from_utf8_lossy(&rest[..length]).into_owned(), Loc::at(self.base + start as u32)))
    }

    /// Reads the rest of the line as it is written.
    pub fn rest_of_line(&mut self) -> String {
        let start = self.at;
        self.skip_line();
        String::from_utf8_lossy(self.text.bytes[start..self.at].trim_ascii()).into_owned()
    }

    /// Moves past the end of the line, minding comments and literals.
    pub fn skip_line(&mut self) {
        let bytes = &self.text.bytes[..];
        while let Some(step) = bytes[self.at..].iter().position(|byte| matches!(byte, b'\n' | b'/' | b'"' | b'\'')) {
            self.at += step;
            let rest = &bytes[self.at..];
            self.at += match rest {
                [b'\n', ..] => return self.at += 1,
                [b'/', b'/', ..] => line_length(rest),
                [b'/', b'*', ..] => comment_length(rest).unwrap_or(rest.len()),
                _ => scan(rest).1,
            };
        }
        self.at = bytes.len();
    }

    /// From the start of a line, moves past the `#` of the next directive. False at the end of the file.
    pub fn skip_to_directive(&mut self) -> bool {
        loop {
            self.at = self.past_blanks(self.at, true);
            match &self.text.bytes[self.at..] {
                [] => return false,
                rest @ [b'#' | b'%', ..] if let (Lexeme::Fixed(Kind::Hash), length) = scan(rest) => {
                    self.at += length;
                    return true;
                }
                _ => self.skip_line(),
            }
        }
    }

    fn past_blanks(&self, mut at: usize, across_lines: bool) -> usize {
        loop {
            let rest = &self.text.bytes[at..];
            at += match rest {
                [b' ' | b'\t' | 0 | 0x0b | 0x0c, ..] => 1,
                [b'\n', ..] if across_lines => 1,
                [b'/', b'/', ..] => line_length(rest),
                [b'/', b'*', ..] if let Some(length) = comment_length(rest) => length,
                [0x80..=0xff, ..] if let (Lexeme::Space, length) = scan(rest) => length,
                _ => return at,
            };
        }
    }
}
