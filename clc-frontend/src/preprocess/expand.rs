//! Macro expansion: collecting arguments, expanding them, and substituting them with `#` and `##`.

use std::ops::Range;

use smallvec::SmallVec;

use super::Preprocessor;
use super::limits::MAX_REPLACEMENT_TOKENS;
use super::macros::{Macro, Role, State};
use crate::lexer;
use crate::source::Loc;
use crate::token::{Token, TokenKind};

/// Both ranges are in `Preprocessor::arguments`.
struct Argument {
    written: Range<usize>,
    expanded: Option<Range<usize>>,
}

type Arguments = SmallVec<[Argument; 8]>;

/// What a use of a macro costs, in steps, whatever its length.
const STEPS_PER_USE: usize = 4;

impl Preprocessor<'_> {
    /// The next token that is no use of a macro.
    #[inline]
    pub(super) fn next_expanded(&mut self) -> Token {
        loop {
            let mut token = self.next_raw();
            token.spaced |= std::mem::take(&mut self.space_owed);
            if token.kind == TokenKind::Identifier && !token.painted {
                match self.state(token.symbol) {
                    State::Active => token.painted = true,
                    State::Defined if self.expand(token) => continue,
                    _ => {}
                }
            }
            return token;
        }
    }

    /// Makes `tokens` come next, and then an `Eof` at `end`.
    pub(super) fn push_line(&mut self, tokens: &[Token], end: Loc) {
        if !self.stopped {
            self.pending.push(Token::fixed(TokenKind::Eof, end));
            self.pending.extend(tokens.iter().rev());
        }
    }

    pub(super) fn expand_line(&mut self, tokens: &[Token], end: Loc) -> Vec<Token> {
        self.push_line(tokens, end);
        std::iter::repeat_with(|| self.next_expanded()).take_while(|token| token.kind != TokenKind::Eof).collect()
    }

    /// Hands back a token that was read too early.
    pub(super) fn unread(&mut self, token: Token) {
        if !self.stopped {
            self.pending.push(token);
        }
    }

    /// Replaces a use of a macro with pending tokens. False if the name is not a use after all.
    fn expand(&mut self, name: Token) -> bool {
        let Some(definition) = self.definition(name.symbol) else { return false };
        if let Some(special) = definition.special {
            let token = self.special(special, name);
            self.unread(Token { spaced: name.spaced, ..token });
            return true;
        }
        if definition.parameters.is_some() && !self.is_before_paren() {
            return false;
        }
        let base = self.arguments.len();
        let mut arguments = Arguments::new();
        if definition.parameters.is_none() || self.collect_arguments(name, &definition, &mut arguments) {
            self.expand_arguments(name, &definition, &mut arguments);
            self.substitute(name, &definition, &arguments);
        }
        self.arguments.truncate(base);
        true
    }

    fn is_before_paren(&self) -> bool {
        match self.pending.last() {
            Some(next) => next.kind == TokenKind::LeftParen,
            None => self.files.last().is_some_and(|file| file.lexer.is_before_paren()),
        }
    }

    fn collect_arguments(&mut self, name: Token, definition: &Macro, arguments: &mut Arguments) -> bool {
        let wanted = definition.parameters.unwrap_or(0);
        let base = self.arguments.len();
        let (mut start, mut depth) = (base, 0usize);
        self.next_raw();
        loop {
            let mut token = self.next_raw();
            let ends_argument = match token.kind {
                TokenKind::Eof => {
                    self.error(name.loc, format!("unterminated invocation of macro '{}'", self.text(name)));
                    self.unread(token);
                    return false;
                }
                TokenKind::Comma => depth == 0 && !(definition.variadic && arguments.len() + 1 == wanted),
                TokenKind::RightParen => depth == 0,
                _ => false,
            };
            if self.arguments.len() - base + arguments.len() > MAX_REPLACEMENT_TOKENS {
                self.replacement_too_long(name.loc);
                return false;
            }
            if ends_argument {
                arguments.push(Argument { written: start..self.arguments.len(), expanded: None });
                start = self.arguments.len();
                if token.kind == TokenKind::RightParen {
                    break;
                }
                continue;
            }
            match token.kind {
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen => depth -= 1,
                TokenKind::Identifier => token.painted |= self.state(token.symbol) == State::Active,
                _ => {}
            }
            self.arguments.push(token);
        }
        if wanted == 0 && arguments.len() == 1 && start == base {
            arguments.clear();
        } else if definition.variadic && arguments.len() + 1 == wanted {
            arguments.push(Argument { written: start..start, expanded: None });
        }
        if arguments.len() != wanted {
            let amount = if arguments.len() < wanted { "few" } else { "many" };
            let (text, given) = (self.text(name).to_owned(), arguments.len());
            self.error(name.loc, format!("too {amount} arguments to macro '{text}': {given} given, {wanted} expected"));
            if definition.loc != Loc::NONE {
                self.session.diagnostics.note(definition.loc, format!("macro '{text}' is defined here"));
            }
            return false;
        }
        self.admit_steps(start - base + wanted, name.loc)
    }

    fn expand_arguments(&mut self, name: Token, definition: &Macro, arguments: &mut Arguments) {
        if arguments.is_empty() {
            return;
        }
        for piece in &definition.body {
            let index = match piece.role {
                Role::Expanded(index) => index as usize,
                Role::Optional(_) => arguments.len() - 1,
                _ => continue,
            };
            if arguments[index].expanded.is_none() {
                arguments[index].expanded = Some(self.expand_argument(name, arguments[index].written.clone()));
            }
        }
    }

    fn expand_argument(&mut self, name: Token, written: Range<usize>) -> Range<usize> {
        let holds_macro = written.clone().any(|index| {
            let token = self.arguments[index];
            token.kind == TokenKind::Identifier && !token.painted && self.state(token.symbol) != State::Undefined
        });
        if !holds_macro {
            return written;
        }
        let start = self.arguments.len();
        if self.admit_nesting("macro arguments are", name.loc) {
            self.pending.push(Token::fixed(TokenKind::Eof, name.loc));
            self.pending.extend(self.arguments[written].iter().rev());
            loop {
                match self.next_expanded() {
                    Token { kind: TokenKind::Eof, .. } => break,
                    _ if self.arguments.len() - start > MAX_REPLACEMENT_TOKENS => self.replacement_too_long(name.loc),
                    token => self.arguments.push(token),
                }
            }
        }
        self.used.nesting -= 1;
        self.admit_steps(self.arguments.len() - start, name.loc);
        start..self.arguments.len()
    }

    /// Writes the replacement onto `pending` from left to right, and then turns it round.
    fn substitute(&mut self, name: Token, definition: &Macro, arguments: &Arguments) {
        if !self.admit_steps(STEPS_PER_USE + definition.body.len(), name.loc) {
            return;
        }
        let expansion = self.session.sources.add_expansion(name.symbol, name.loc);
        let floor = self.pending.len();
        let (mut pasting, mut left_is_empty) = (false, true);
        let mut pieces = definition.body.iter();
        while let Some(piece) = pieces.next() {
            let loc = piece.token.loc.within(expansion);
            let start = self.pending.len();
            match piece.role {
                Role::Plain => self.pending.push(Token { loc, ..piece.token }),
                Role::Paste => {
                    pasting = true;
                    continue;
                }
                Role::Quoted(index) => {
                    let token = self.quote(arguments[index as usize].written.clone(), loc);
                    self.pending.push(token);
                }
                Role::Optional(length) => {
                    let absent =
                        arguments.last().is_some_and(|last| last.expanded.as_ref().is_some_and(Range::is_empty));
                    match length.checked_sub(1) {
                        Some(last) if absent => _ = pieces.nth(last as usize),
                        Some(_) => continue,
                        None => {}
                    }
                }
                Role::Expanded(index) | Role::Verbatim(index) => {
                    let argument = &arguments[index as usize];
                    let range = argument.expanded.as_ref().filter(|_| piece.role == Role::Expanded(index));
                    let range = range.unwrap_or(&argument.written).clone();
                    if start - floor + range.len() > MAX_REPLACEMENT_TOKENS {
                        return self.replacement_too_long(name.loc);
                    }
                    self.used.expansion_steps += range.len();
                    // GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma if there are no arguments.
                    let is_rest = definition.variadic && index as usize + 1 == arguments.len();
                    if pasting && is_rest && !left_is_empty && self.pending[start - 1].kind == TokenKind::Comma {
                        pasting = false;
                        self.pending.truncate(start - usize::from(range.is_empty()));
                    }
                    self.pending.extend_from_slice(&self.arguments[range]);
                }
            }
            let is_empty = self.pending.len() <= start;
            if !is_empty {
                self.pending[start].spaced = piece.token.spaced;
                if pasting && !left_is_empty {
                    self.paste(start, loc);
                }
            }
            if self.stopped {
                return self.pending.clear();
            }
            left_is_empty = is_empty && (left_is_empty || !pasting);
            pasting = false;
        }
        match self.pending.get_mut(floor) {
            Some(first) => first.spaced = name.spaced,
            None => self.space_owed = name.spaced,
        }
        self.pending[floor..].reverse();
        self.macros.set_active(name.symbol, true);
        self.active.push((name.symbol, floor));
    }

    /// Joins pending token `right` to the one before it.
    fn paste(&mut self, right: usize, loc: Loc) {
        let left = self.pending[right - 1];
        let mut spelling = SmallVec::<[u8; 64]>::from_slice(self.text(left).as_bytes());
        spelling.extend_from_slice(self.text(self.pending[right]).as_bytes());
        if !self.admit_steps(spelling.len(), loc) {
            return;
        }
        match lexer::kind_of(&spelling) {
            Some(kind) => {
                let symbol = self.session.interner.intern_bytes(&spelling);
                self.pending[right - 1] = Token { spaced: left.spaced, ..Token::new(kind, symbol, loc) };
                self.pending.remove(right);
            }
            None => {
                let spelling = String::from_utf8_lossy(&spelling);
                self.error(loc, format!("pasting formed '{spelling}', an invalid preprocessing token"));
            }
        }
    }

    fn quote(&mut self, argument: Range<usize>, loc: Loc) -> Token {
        let mut text = String::from('"');
        for index in argument.clone() {
            let token = self.arguments[index];
            if !self.admit_steps(self.text(token).len(), loc) {
                break;
            }
            if token.spaced && index != argument.start {
                text.push(' ');
            }
            match (token.kind, self.text(token)) {
                (TokenKind::Stray, "\\") if index + 1 == argument.end => {}
                (TokenKind::String | TokenKind::Char, literal) => text += &escaped(literal),
                (_, spelling) => text += spelling,
            }
        }
        text.push('"');
        // A stray quote or backslash in the argument may have left this no literal.
        let kind = lexer::kind_of(text.as_bytes()).unwrap_or(TokenKind::Stray);
        Token::new(kind, self.session.interner.intern(&text), loc)
    }
}

/// As it is written inside a string literal.
pub fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
}

/// What `escaped` was given, from a whole string literal.
pub fn unquoted(literal: &str) -> String {
    let literal = literal.strip_prefix('L').unwrap_or(literal);
    let mut chars = literal[1..literal.len() - 1].chars().peekable();
    std::iter::from_fn(|| match chars.next()? {
        '\\' => chars.next_if(|next| matches!(next, '\\' | '"')).or(Some('\\')),
        other => Some(other),
    })
    .collect()
}
