//! Reads the definitions of macros, the predefined ones included.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::macros::{Macro, Piece, Role, Special, State};
use super::{Preprocessor, predefined};
use crate::interner::Symbol;
use crate::lexer::Lexer;
use crate::source::Loc;
use crate::token::{Token, TokenKind};

type Failure = (Loc, &'static str);

impl Preprocessor<'_> {
    #[inline]
    pub(super) fn state(&mut self, name: Symbol) -> State {
        match self.macros.states.get(name.index()) {
            Some(State::Unknown) | None => self.look_among_predefined(name),
            Some(&state) => state,
        }
    }

    pub(super) fn definition(&mut self, name: Symbol) -> Option<Rc<Macro>> {
        self.state(name);
        self.macros.definitions[name.index()].clone()
    }

    #[inline(never)]
    fn look_among_predefined(&mut self, name: Symbol) -> State {
        let spelling = self.session.interner.text(name);
        let definition = if let Some(special) = Special::named(spelling) {
            Some(Macro { special: Some(special), ..Macro::default() })
        } else if let Some(text) = predefined::definition(spelling, self.options) {
            let tokens = Lexer::tokens_of(text.as_bytes(), Loc::NONE, self.session);
            self.parse_definition(Loc::NONE, &tokens).ok()
        } else {
            None
        };
        self.macros.set(name, definition.map(Rc::new));
        self.macros.states[name.index()]
    }

    pub(super) fn define(&mut self, name: Token, rest: &[Token]) {
        let new = match self.parse_definition(name.loc, rest) {
            Ok(new) => new,
            Err((loc, message)) => return self.error(loc, message),
        };
        if let Some(old) = self.definition(name.symbol).filter(|old| !old.means_the_same_as(&new)) {
            self.warning(name.loc, format!("'{}' macro redefined", self.text(name)));
            if old.loc != Loc::NONE {
                self.session.diagnostics.note(old.loc, "previous definition is here");
            }
        }
        self.macros.change(name.symbol, Some(Rc::new(new)));
    }

    /// `rest` is what follows the macro's name.
    fn parse_definition(&mut self, loc: Loc, mut rest: &[Token]) -> Result<Macro, Failure> {
        let mut definition = Macro { loc, ..Macro::default() };
        let mut parameters = FxHashMap::default();
        if let [Token { kind: TokenKind::LeftParen, spaced: false, loc, .. }, list @ ..] = rest {
            let close = list.iter().position(|token| token.kind == TokenKind::RightParen);
            let close = close.ok_or((*loc, "missing ')' in macro parameter list"))?;
            for parameter in list[..close].split(|token| token.kind == TokenKind::Comma).filter(|_| close > 0) {
                let loc = parameter.first().unwrap_or(&list[close]).loc;
                let (name, variadic) = match parameter {
                    _ if definition.variadic => return Err((loc, "'...' must end the macro parameter list")),
                    [Token { kind: TokenKind::Ellipsis, .. }] => (self.session.interner.intern("__VA_ARGS__"), true),
                    [name @ Token { kind: TokenKind::Identifier, .. }] => (name.symbol, false),
                    [name @ Token { kind: TokenKind::Identifier, .. }, Token { kind: TokenKind::Ellipsis, .. }] => {
                        (name.symbol, true)
                    }
                    _ => return Err((loc, "invalid token in macro parameter list")),
                };
                definition.variadic = variadic;
                if parameters.insert(name, parameters.len() as u32).is_some() {
                    return Err((loc, "duplicate macro parameter name"));
                }
            }
            definition.parameters = Some(parameters.len());
            rest = &list[close + 1..];
        }
        definition.body = self.parse_body(rest, &definition, &parameters)?;
        Ok(definition)
    }

    fn parse_body(
        &self,
        tokens: &[Token],
        head: &Macro,
        parameters: &FxHashMap<Symbol, u32>,
    ) -> Result<Vec<Piece>, Failure> {
        let is_paste = |token: &&Token| token.kind == TokenKind::HashHash;
        if let Some(paste) = tokens.first().filter(is_paste).or(tokens.last().filter(is_paste)) {
            return Err((paste.loc, "'##' cannot appear at either end of a macro's replacement"));
        }
        let mut body: Vec<Piece> = Vec::with_capacity(tokens.len());
        // The piece of an unclosed `__VA_OPT__`, and the depth of parentheses inside it.
        let mut optional: Option<(usize, u32)> = None;
        let mut tokens = tokens.iter().peekable();
        while let Some(&token) = tokens.next() {
            let role = match (token.kind, &mut optional) {
                (TokenKind::HashHash, _) => Role::Paste,
                (TokenKind::Hash, _) if head.parameters.is_some() => {
                    let index = tokens.next().and_then(|name| parameters.get(&name.symbol));
                    Role::Quoted(*index.ok_or((token.loc, "'#' is not followed by a macro parameter"))?)
                }
                (TokenKind::Identifier, _) if let Some(&index) = parameters.get(&token.symbol) => {
                    let pasted =
                        tokens.peek().is_some_and(is_paste) || body.last().is_some_and(|last| last.role == Role::Paste);
                    if pasted { Role::Verbatim(index) } else { Role::Expanded(index) }
                }
                (TokenKind::Identifier, None) if head.variadic && self.is_word(token, "__VA_OPT__") => {
                    let paren = tokens.next_if(|next| next.kind == TokenKind::LeftParen);
                    paren.ok_or((token.loc, "missing '(' following __VA_OPT__"))?;
                    optional = Some((body.len(), 0));
                    Role::Optional(0)
                }
                (TokenKind::RightParen, &mut Some((start, 0))) => {
                    body[start].role = Role::Optional((body.len() - start - 1) as u32);
                    optional = None;
                    continue;
                }
                (TokenKind::LeftParen | TokenKind::RightParen, Some((_, depth))) => {
                    *depth = if token.kind == TokenKind::LeftParen { *depth + 1 } else { *depth - 1 };
                    Role::Plain
                }
                _ => Role::Plain,
            };
            body.push(Piece { role, token });
        }
        match optional {
            Some((start, _)) => Err((body[start].token.loc, "missing ')' after __VA_OPT__")),
            None => Ok(body),
        }
    }
}
