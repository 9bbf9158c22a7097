//! The preprocessor's state, and the way of a token through it.

use super::files::{Includes, OpenFile};
use super::limits::{self, MAX_TOKENS};
use super::macros::Macros;
use super::pragma_state::PragmaState;
use crate::interner::Symbol;
use crate::options::CompileOptions;
use crate::session::Session;
use crate::source::{Loc, SourceFile};
use crate::token::{Token, TokenKind};

pub(super) struct Preprocessor<'a> {
    pub(super) session: &'a mut Session,
    pub(super) options: &'a CompileOptions,
    pub(super) macros: Macros,
    pub(super) files: Vec<OpenFile>,
    pub(super) includes: Includes<'a>,
    /// The next token is the last.
    pub(super) pending: Vec<Token>,
    /// Each macro that is being scanned again, and how many pending tokens lie beyond its own.
    pub(super) active: Vec<(Symbol, usize)>,
    /// The arguments of the macro uses that are under way, as a stack.
    pub(super) arguments: Vec<Token>,
    /// Whether a macro that came to nothing leaves a space before the next token.
    pub(super) space_owed: bool,
    pub(super) used: limits::Used,
    pub(super) counter: u32,
    pub(super) pragmas: PragmaState,
    pub(super) output: Vec<Token>,
    /// After a fatal error, every further token is `Eof`.
    pub(super) stopped: bool,
}

impl<'a> Preprocessor<'a> {
    pub(super) fn new(
        session: &'a mut Session,
        macros: Macros,
        headers: &'a [SourceFile<'a>],
        options: &'a CompileOptions,
    ) -> Self {
        Self {
            session,
            options,
            macros,
            files: Vec::new(),
            includes: Includes::new(headers),
            pending: Vec::new(),
            active: Vec::new(),
            arguments: Vec::new(),
            space_owed: false,
            used: limits::Used::default(),
            counter: 0,
            pragmas: PragmaState::default(),
            output: Vec::new(),
            stopped: false,
        }
    }

    pub(super) fn run(&mut self) {
        let pragma_operator = self.session.interner.intern("_Pragma");
        loop {
            let token = self.next_expanded();
            match token.kind {
                TokenKind::Eof => return self.output.push(token),
                TokenKind::Stray => self.report_stray(token),
                TokenKind::Identifier if token.symbol == pragma_operator => self.pragma_operator(token.loc),
                _ => {
                    if let Some(attribute) = self.pragmas.loop_attribute.take()
                        && matches!(self.text(token), "for" | "while" | "do")
                    {
                        attribute.into_iter().for_each(|token| self.emit(token));
                    }
                    self.emit(token);
                }
            }
        }
    }

    #[inline]
    pub(super) fn emit(&mut self, token: Token) {
        if self.output.len() == MAX_TOKENS {
            self.too_many_tokens(token.loc);
        } else if !token.kind.is_literal() || self.admit_literal(token) {
            self.output.push(token);
        }
    }

    /// The next token, whether or not it names a macro.
    #[inline]
    pub(super) fn next_raw(&mut self) -> Token {
        while let Some(&(name, floor)) = self.active.last()
            && self.pending.len() <= floor
        {
            self.macros.set_active(name, false);
            self.active.pop();
        }
        match self.pending.pop() {
            Some(token) => token,
            None => self.next_from_file(),
        }
    }

    pub(super) fn next_from_file(&mut self) -> Token {
        let mut after_newline = false;
        loop {
            let Some(file) = self.files.last_mut().filter(|_| !self.stopped) else {
                return Token::fixed(TokenKind::Eof, self.includes.last_end);
            };
            let token = file.lexer.next(self.session);
            match token.kind {
                TokenKind::Newline => (file.at_line_start, after_newline) = (true, true),
                TokenKind::Hash if file.at_line_start => self.directive(),
                TokenKind::Eof => self.close(token.loc),
                _ => {
                    file.at_line_start = false;
                    return Token { spaced: token.spaced | after_newline, ..token };
                }
            }
        }
    }

    pub(super) fn report_stray(&mut self, token: Token) {
        let message = match self.text(token) {
            text if text.starts_with(['"', '\'']) => format!("missing terminating {} character", &text[..1]),
            text => format!("unexpected character '{text}' in the program"),
        };
        self.error(token.loc, message);
    }

    pub(super) fn text(&self, token: Token) -> &str {
        self.session.interner.text(token.symbol)
    }

    /// Whether the token is this identifier.
    pub(super) fn is_word(&self, token: Token, word: &str) -> bool {
        token.kind == TokenKind::Identifier && self.text(token) == word
    }

    pub(super) fn error(&mut self, loc: Loc, message: impl Into<String>) {
        if !self.stopped {
            self.session.diagnostics.error(loc, message);
        }
        if self.session.diagnostics.is_full() {
            self.stop();
        }
    }

    pub(super) fn warning(&mut self, loc: Loc, message: impl Into<String>) {
        if !self.stopped {
            self.session.diagnostics.warning(loc, message);
        }
    }

    pub(super) fn fatal(&mut self, loc: Loc, message: impl Into<String>) {
        self.error(loc, message);
        self.stop();
    }

    pub(super) fn stop(&mut self) {
        self.stopped = true;
        self.pending.clear();
    }
}
