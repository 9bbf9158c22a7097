//! The preprocessor: source text in, tokens and pragmas out.
//!
//! Tokens come from a stack of open files, which carries out directives as it meets them. In front of the files stands
//! `pending`, the tokens that macros have produced and that are yet to be scanned again. A macro is not expanded while
//! any of its own tokens are pending.

mod condition;
mod directive;
mod expand;
mod include;
mod limits;
mod macros;
mod pragma;
mod predefined;
mod print;
mod special;
#[cfg(test)]
mod tests;

pub use limits::{MAX_LITERAL_BYTES, MAX_TOKENS};
pub use macros::Macros;
pub use print::print;

use crate::interner::Symbol;
use crate::options::CompileOptions;
use crate::program::Source;
use crate::session::Session;
use crate::source::{Loc, Text};
use crate::token::{Token, TokenKind};
use crate::unit::Unit;
use include::{Includes, OpenFile};
use pragma::PragmaState;

/// Gives nothing after an error that would make every later one misleading.
pub fn unit(
    session: &mut Session,
    source: Source<'_>,
    headers: &[Source<'_>],
    options: &CompileOptions,
) -> Option<Unit> {
    session.diagnostics.warnings = options.warnings;
    for notice in &options.notices {
        session.diagnostics.notice(Loc::NONE, notice);
    }
    let mut preprocessor = Preprocessor::new(session, Macros::default(), headers, options);
    if preprocessor.admit_source(source.text.len(), Loc::NONE) {
        preprocessor.open(Some(source.name), Text::new(source.text), Loc::NONE);
    }
    if !options.directives.is_empty() && preprocessor.admit_source(options.directives.len(), Loc::NONE) {
        preprocessor.open(Some("<command line>"), Text::new(options.directives.as_bytes()), Loc::NONE);
    }
    preprocessor.run();
    let Preprocessor { output, pragmas, stopped, .. } = preprocessor;
    (!stopped).then(|| Unit { pragmas: pragmas.finish(&output), tokens: output, options: options.code })
}

/// A piece of the built-in library. It sees the predefined macros and its own.
pub fn snippet(session: &mut Session, text: &str) -> Unit {
    let options = CompileOptions::default();
    let macros = std::mem::take(&mut session.library_macros);
    let mut preprocessor = Preprocessor::new(session, macros, &[], &options);
    preprocessor.open(None, Text::new(text.as_bytes()), Loc::NONE);
    preprocessor.run();
    let Preprocessor { output, pragmas, mut macros, .. } = preprocessor;
    macros.forget_changes();
    session.library_macros = macros;
    Unit { pragmas: pragmas.finish(&output), tokens: output, options: options.code }
}

struct Preprocessor<'a> {
    session: &'a mut Session,
    options: &'a CompileOptions,
    macros: Macros,
    files: Vec<OpenFile>,
    includes: Includes<'a>,
    /// The next token is the last.
    pending: Vec<Token>,
    /// Each macro that is being scanned again, and how many pending tokens lie beyond its own.
    active: Vec<(Symbol, usize)>,
    /// The arguments of the macro uses that are under way, as a stack.
    arguments: Vec<Token>,
    /// Whether a macro that came to nothing leaves a space before the next token.
    space_owed: bool,
    used: limits::Used,
    counter: u32,
    pragmas: PragmaState,
    output: Vec<Token>,
    /// After a fatal error, every further token is `Eof`.
    stopped: bool,
}

impl<'a> Preprocessor<'a> {
    fn new(session: &'a mut Session, macros: Macros, headers: &'a [Source<'a>], options: &'a CompileOptions) -> Self {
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

    fn run(&mut self) {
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
    fn emit(&mut self, token: Token) {
        if self.output.len() == MAX_TOKENS {
            self.too_many_tokens(token.loc);
        } else if !token.kind.is_literal() || self.admit_literal(token) {
            self.output.push(token);
        }
    }

    /// The next token, whether or not it names a macro.
    #[inline]
    fn next_raw(&mut self) -> Token {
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

    fn next_from_file(&mut self) -> Token {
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

    fn report_stray(&mut self, token: Token) {
        let message = match self.text(token) {
            text if text.starts_with(['"', '\'']) => format!("missing terminating {} character", &text[..1]),
            text => format!("unexpected character '{text}' in the program"),
        };
        self.error(token.loc, message);
    }

    fn text(&self, token: Token) -> &str {
        self.session.interner.text(token.symbol)
    }

    /// Whether the token is this identifier.
    fn is_word(&self, token: Token, word: &str) -> bool {
        token.kind == TokenKind::Identifier && self.text(token) == word
    }

    fn error(&mut self, loc: Loc, message: impl Into<String>) {
        if !self.stopped {
            self.session.diagnostics.error(loc, message);
        }
        if self.session.diagnostics.is_full() {
            self.stop();
        }
    }

    fn warning(&mut self, loc: Loc, message: impl Into<String>) {
        if !self.stopped {
            self.session.diagnostics.warning(loc, message);
        }
    }

    fn fatal(&mut self, loc: Loc, message: impl Into<String>) {
        self.error(loc, message);
        self.stop();
    }

    fn stop(&mut self) {
        self.stopped = true;
        self.pending.clear();
    }
}
