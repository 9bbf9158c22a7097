//! Directives, and the skipping of groups whose condition is false.

use super::Preprocessor;
use super::expand::unquoted;
use super::files::Conditional;
use super::limits::MAX_REPLACEMENT_TOKENS;
use super::macros::State;
use crate::lexer::Lexer;
use crate::source::Loc;
use crate::token::{Token, TokenKind};

#[derive(Clone, Copy)]
enum Test {
    Expression,
    Defined,
    Undefined,
}

#[derive(Clone, Copy)]
enum Directive {
    If(Test),
    Elif(Test),
    Else,
    Endif,
    Define,
    Undef,
    Include { next: bool },
    Line,
    Error,
    Warning,
    Pragma,
    Ident,
    Unknown,
}

impl Directive {
    fn named(name: &str) -> Self {
        match name {
            "if" => Self::If(Test::Expression),
            "ifdef" => Self::If(Test::Defined),
            "ifndef" => Self::If(Test::Undefined),
            "elif" => Self::Elif(Test::Expression),
            "elifdef" => Self::Elif(Test::Defined),
            "elifndef" => Self::Elif(Test::Undefined),
            "else" => Self::Else,
            "endif" => Self::Endif,
            "define" => Self::Define,
            "undef" => Self::Undef,
            "include" => Self::Include { next: false },
            "include_next" => Self::Include { next: true },
            "line" => Self::Line,
            "error" => Self::Error,
            "warning" => Self::Warning,
            "pragma" => Self::Pragma,
            "ident" | "sccs" => Self::Ident,
            _ => Self::Unknown,
        }
    }
}

impl Preprocessor<'_> {
    /// Carries out the directive whose `#` has just been read, up to the start of the next line that counts.
    pub(super) fn directive(&mut self) {
        let name = self.lex();
        match name.kind {
            TokenKind::Newline | TokenKind::Eof => return,
            // `# 12 "file"`, as another preprocessor leaves it.
            TokenKind::Number => {
                let (mut tokens, end) = self.read_line();
                tokens.insert(0, name);
                return self.line(&tokens, end);
            }
            _ => {}
        }
        match Directive::named(self.text(name)) {
            Directive::If(test) => {
                let taken = self.test(test);
                self.conditionals().push(Conditional { loc: name.loc, taken, seen_else: false });
                if !taken {
                    self.skip_groups();
                }
            }
            branch @ (Directive::Elif(_) | Directive::Else | Directive::Endif) => {
                if !self.branch(branch, name) {
                    self.skip_groups();
                }
            }
            Directive::Define => {
                let (tokens, end) = self.read_line();
                if let Some(name) = self.macro_name(&tokens, end) {
                    self.define(name, &tokens[1..]);
                }
            }
            Directive::Undef => {
                if let Some(name) = self.lone_macro_name() {
                    self.macros.change(name.symbol, None);
                }
            }
            Directive::Include { next } => self.include(next, name.loc),
            Directive::Line => {
                let (tokens, end) = self.read_line();
                let tokens = self.expand_line(&tokens, end);
                self.line(&tokens, end);
            }
            Directive::Error => {
                let text = self.lexer().rest_of_line();
                self.error(name.loc, text);
            }
            Directive::Warning => {
                let text = self.lexer().rest_of_line();
                self.warning(name.loc, text);
            }
            Directive::Pragma => {
                let (tokens, _) = self.read_line();
                self.pragma(&tokens);
            }
            Directive::Ident => self.lexer().skip_line(),
            Directive::Unknown => {
                self.error(name.loc, format!("invalid preprocessing directive '#{}'", self.text(name)));
                self.lexer().skip_line();
            }
        }
    }

    pub(super) fn lexer(&mut self) -> &mut Lexer {
        &mut self.files.last_mut().expect("a directive stands in a file").lexer
    }

    fn conditionals(&mut self) -> &mut Vec<Conditional> {
        &mut self.files.last_mut().expect("a directive stands in a file").conditionals
    }

    fn lex(&mut self) -> Token {
        self.files.last_mut().expect("a directive stands in a file").lexer.next(self.session)
    }

    /// The rest of the directive, and where its line ends.
    pub(super) fn read_line(&mut self) -> (Vec<Token>, Loc) {
        let mut tokens = Vec::new();
        loop {
            match self.lex() {
                Token { kind: TokenKind::Newline | TokenKind::Eof, loc, .. } => return (tokens, loc),
                token if tokens.len() == MAX_REPLACEMENT_TOKENS => {
                    self.replacement_too_long(token.loc);
                    return (Vec::new(), token.loc);
                }
                token => tokens.push(token),
            }
        }
    }

    pub(super) fn warn_of_extra(&mut self, extra: &[Token]) {
        if let Some(first) = extra.first() {
            self.warning(first.loc, "extra tokens at end of directive");
        }
    }

    pub(super) fn end_line(&mut self) {
        let (extra, _) = self.read_line();
        self.warn_of_extra(&extra);
    }

    fn macro_name(&mut self, tokens: &[Token], end: Loc) -> Option<Token> {
        match tokens.first() {
            Some(&name) if self.is_word(name, "defined") => self.error(name.loc, "'defined' cannot be a macro name"),
            Some(&name) if name.kind == TokenKind::Identifier => return Some(name),
            Some(other) => self.error(other.loc, "macro name must be an identifier"),
            None => self.error(end, "macro name missing"),
        }
        None
    }

    fn lone_macro_name(&mut self) -> Option<Token> {
        let (tokens, end) = self.read_line();
        self.macro_name(&tokens, end).inspect(|_| self.warn_of_extra(&tokens[1..]))
    }

    fn test(&mut self, test: Test) -> bool {
        if let Test::Expression = test {
            let (tokens, end) = self.read_line();
            return self.condition(&tokens, end);
        }
        let wants_undefined = matches!(test, Test::Undefined);
        self.lone_macro_name().is_some_and(|name| (self.state(name.symbol) == State::Undefined) == wants_undefined)
    }

    /// Carries out `#elif`, `#else` or `#endif`, and says whether the lines that follow count.
    fn branch(&mut self, branch: Directive, name: Token) -> bool {
        let Some(mut conditional) = self.conditionals().pop() else {
            self.error(name.loc, format!("#{} without #if", self.text(name)));
            self.lexer().skip_line();
            return true;
        };
        if conditional.seen_else && !matches!(branch, Directive::Endif) {
            self.error(name.loc, format!("#{} after #else", self.text(name)));
        }
        let chosen = match branch {
            Directive::Elif(_) if conditional.taken => {
                self.lexer().skip_line();
                false
            }
            Directive::Elif(test) => self.test(test),
            Directive::Else => {
                self.end_line();
                conditional.seen_else = true;
                !conditional.taken
            }
            _ => {
                self.end_line();
                return true;
            }
        };
        conditional.taken |= chosen;
        self.conditionals().push(conditional);
        chosen
    }

    fn skip_groups(&mut self) {
        let mut depth = 0usize;
        while !self.stopped && self.lexer().skip_to_directive() {
            let name = self.lex();
            match Directive::named(self.text(name)) {
                _ if name.kind == TokenKind::Newline => continue,
                branch @ (Directive::Elif(_) | Directive::Else | Directive::Endif) if depth == 0 => {
                    if self.branch(branch, name) {
                        return;
                    }
                    continue;
                }
                Directive::If(_) => depth += 1,
                Directive::Endif => depth -= 1,
                _ => {}
            }
            self.lexer().skip_line();
        }
    }

    fn line(&mut self, tokens: &[Token], end: Loc) {
        let number = tokens.first().filter(|first| first.kind == TokenKind::Number);
        let Some(number) = number.and_then(|&first| self.text(first).parse::<u32>().ok()) else {
            return self
                .error(tokens.first().map_or(end, |first| first.loc), "#line needs a line number in decimal digits");
        };
        let name = match tokens.get(1) {
            Some(&name) if name.kind == TokenKind::String => Some(unquoted(self.text(name))),
            Some(other) => return self.error(other.loc, "invalid file name for #line"),
            None => None,
        };
        self.admit_steps(name.as_ref().map_or(0, String::len), end);
        self.session.sources.mark_line(end, number, name.as_deref());
    }
}
