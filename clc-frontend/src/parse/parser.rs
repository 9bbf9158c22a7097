//! The parser's state: its place among the tokens, its depth, and its recovery from errors.

use super::words::{Word, Words};
use crate::check::Checker;
use crate::interner::Symbol;
use crate::source::Loc;
use crate::token::{Token, TokenKind};
use crate::unit::Unit;

/// How deep expressions, statements, declarators and initialisers may nest. It bounds all recursion over the tree.
const MAX_NESTING: u32 = 4096;

/// A syntax error, already reported.
pub(super) struct Abandoned;

pub(super) type Parsed<T> = Result<T, Abandoned>;

pub(super) struct Parser<'a> {
    pub(super) check: Checker<'a>,
    pub(super) unit: &'a Unit,
    pub(super) words: &'a mut Words,
    /// The index of `token`, the next to be read.
    pub(super) at: usize,
    pub(super) token: Token,
    pub(super) word: Word,
    pub(super) depth: u32,
    /// The greatest depth within the postfix expression being read, where each operator adds a level.
    pub(super) deepest: u32,
    /// Nothing more is read or reported.
    pub(super) has_stopped: bool,
}

impl Parser<'_> {
    pub(super) fn token_at(&self, index: usize) -> Token {
        self.unit.tokens[index.min(self.unit.tokens.len() - 1)]
    }

    pub(super) fn word_of(&mut self, token: Token) -> Word {
        match token.kind {
            TokenKind::Identifier => self.words.of(token.symbol, &self.check.session.interner, self.check.language()),
            _ => Word::None,
        }
    }

    pub(super) fn seek(&mut self, index: usize) {
        self.at = index.min(self.unit.tokens.len() - 1);
        self.token = self.unit.tokens[self.at];
        self.word = self.word_of(self.token);
    }

    pub(super) fn advance(&mut self) -> Token {
        let token = self.token;
        self.seek(self.at + 1);
        token
    }

    pub(super) fn peek(&self) -> Token {
        self.token_at(self.at + 1)
    }

    pub(super) fn is(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    pub(super) fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.is(kind);
        if found {
            self.advance();
        }
        found
    }

    pub(super) fn eat_word(&mut self, word: Word) -> bool {
        let found = self.word == word;
        if found {
            self.advance();
        }
        found
    }

    pub(super) fn abandon<T>(&mut self, loc: Loc, message: impl Into<String>) -> Parsed<T> {
        if !self.has_stopped {
            self.check.error(loc, message);
        }
        Err(Abandoned)
    }

    pub(super) fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        if self.is(TokenKind::Eof) {
            let last = self.token_at(self.at.saturating_sub(1)).loc;
            return self.abandon(last, format!("expected {what} at end of file"));
        }
        let found = self.check.text(self.token.symbol);
        let lack = self.check.language().lack_behind(found).unwrap_or_default();
        self.abandon(self.token.loc, format!("expected {what} before '{found}'{lack}"))
    }

    pub(super) fn expect(&mut self, kind: TokenKind) -> Parsed<Loc> {
        if self.is(kind) { Ok(self.advance().loc) } else { self.expected(&format!("'{}'", kind.spelling())) }
    }

    /// Reads the bracket that matches `open`.
    pub(super) fn close(&mut self, kind: TokenKind, open: Token) -> Parsed<Loc> {
        self.expect(kind).inspect_err(|_| {
            if !self.has_stopped {
                self.check.note(open.loc, format!("to match this '{}'", open.kind.spelling()));
            }
        })
    }

    pub(super) fn in_parentheses<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let open = self.token;
        self.expect(TokenKind::LeftParen)?;
        let result = inside(self)?;
        self.close(TokenKind::RightParen, open)?;
        Ok(result)
    }

    /// A semicolon that is missing at the end of a line is reported there, and reading goes on.
    pub(super) fn semicolon(&mut self, after: &str) -> Parsed<()> {
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        }
        let (previous, message) = (self.token_at(self.at.saturating_sub(1)).loc, format!("expected ';' after {after}"));
        let line = |loc| self.check.session.sources.position(loc).line;
        if self.is(TokenKind::RightBrace) || line(previous) != line(self.token.loc) {
            return self.abandon(previous, message).or(Ok(()));
        }
        self.abandon(self.token.loc, message)
    }

    pub(super) fn identifier(&mut self) -> Parsed<(Symbol, Loc)> {
        let Word::Name(_) = self.word else { return self.expected("an identifier") };
        let token = self.advance();
        Ok((token.symbol, token.loc))
    }

    pub(super) fn stop(&mut self) {
        self.has_stopped = true;
        self.seek(self.unit.tokens.len());
    }

    pub(super) fn reach(&mut self, depth: u32) -> Parsed<()> {
        self.deepest = self.deepest.max(depth);
        if depth <= MAX_NESTING && self.check.session.stack.admits(depth as usize) {
            return Ok(());
        }
        let result = self.abandon(self.token.loc, format!("nesting is deeper than the limit of {MAX_NESTING} levels"));
        self.stop();
        result
    }

    /// Reads something that may hold more of its own kind.
    pub(super) fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach(self.depth + 1)?;
        self.depth += 1;
        let result = inside(self);
        self.depth -= 1;
        result
    }

    pub(super) fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.check.enter_scope();
        let result = inside(self);
        self.check.leave_scope();
        result
    }

    /// Reads a statement, member or declaration, or skips what is left of it after a syntax error.
    pub(super) fn recovering(&mut self, item: impl FnOnce(&mut Self) -> Parsed<()>) {
        let start = self.at;
        let result = item(self);
        if self.check.session.diagnostics.is_full() || (result.is_err() && self.is(TokenKind::Eof)) {
            self.stop();
        } else if result.is_err() {
            self.skip_item(start);
        }
    }

    /// Moves past the first semicolon or closing brace after the error that ends the item which began at `start`.
    pub(super) fn skip_item(&mut self, start: usize) {
        let (mut braces, mut parentheses) = (0, 0);
        let is_for = self.word_of(self.token_at(start)) == Word::For;
        for index in start..self.unit.tokens.len() {
            let (kind, next) = (self.token_at(index).kind, self.token_at(index + 1));
            match kind {
                TokenKind::RightBrace if braces == 0 => return self.seek(index.max(start + 1)),
                TokenKind::LeftBrace => braces += 1,
                TokenKind::RightBrace => braces -= 1,
                TokenKind::LeftParen => parentheses += 1,
                TokenKind::RightParen => parentheses -= 1,
                _ => {}
            }
            let is_last = match kind {
                TokenKind::Semicolon => !is_for || parentheses <= 0,
                TokenKind::RightBrace => !matches!(next.kind, TokenKind::Comma | TokenKind::RightParen),
                _ => false,
            };
            if is_last && braces == 0 && index >= self.at && self.word_of(next) != Word::Else {
                return self.seek(index + 1);
            }
        }
        self.stop();
    }

    /// Moves past a parenthesis and all up to its match.
    pub(super) fn skip_parentheses(&mut self) -> Parsed<()> {
        self.in_parentheses(|parser| {
            let mut open = 0;
            while !parser.is(TokenKind::Eof) && (open > 0 || !parser.is(TokenKind::RightParen)) {
                open += i32::from(parser.is(TokenKind::LeftParen)) - i32::from(parser.is(TokenKind::RightParen));
                parser.advance();
            }
            Ok(())
        })
    }
}
