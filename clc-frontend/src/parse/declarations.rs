//! Whole declarations, function definitions and initialisers.

use super::declarators::Naming;
use super::words::Word;
use super::{Parsed, Parser};
use crate::check::{Attributes, Declarator, Designator, Init, Specifiers, Storage};
use crate::interner::Symbol;
use crate::token::TokenKind;
use crate::tree::{FunctionId, Stmt, Type};

impl Parser<'_> {
    /// Reads a declaration, and appends the statements that initialise its variables.
    pub(super) fn declaration(&mut self, out: &mut Vec<Stmt>) -> Parsed<()> {
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        }
        if self.word == Word::StaticAssert {
            return self.static_assertion();
        }
        let specifiers = self.declaration_specifiers()?;
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        }
        loop {
            let is_plain_name = matches!(self.word, Word::Name(_))
                && !matches!(self.peek().kind, TokenKind::LeftParen | TokenKind::LeftBracket);
            let mut declarator = self.declarator(&specifiers, Naming::Required)?;
            self.assembly_label(&mut declarator.attributes)?;
            match (declarator.name, declarator.ty.ty) {
                (None, _) => {}
                (Some(name), _) if specifiers.is_deduced => {
                    if !is_plain_name || !self.eat(TokenKind::Eq) || specifiers.storage == Storage::Typedef {
                        return self
                            .abandon(declarator.loc, "'__auto_type' needs a variable's name and an initializer");
                    }
                    out.extend(self.deduced_variable(name, &specifiers, declarator)?);
                }
                (Some(name), _) if specifiers.storage == Storage::Typedef => {
                    self.check.declare_typedef(name, &declarator)
                }
                (Some(name), Type::Function(signature)) => {
                    let function = self.check.declare_function(name, signature, &specifiers, &declarator);
                    if self.is(TokenKind::LeftBrace) {
                        return self.definition(function, &declarator);
                    }
                }
                (Some(name), _) => out.extend(self.variable(name, &specifiers, &declarator)?),
            }
            if !self.eat(TokenKind::Comma) {
                return self.semicolon("declaration");
            }
        }
    }

    fn variable(&mut self, name: Symbol, specifiers: &Specifiers, declarator: &Declarator) -> Parsed<Option<Stmt>> {
        let variable = self.check.declare_variable(name, specifiers, declarator);
        let init = if self.eat(TokenKind::Eq) { Some(self.initializer()?) } else { None };
        Ok(self.check.define_variable(variable, specifiers.storage, init, declarator.loc))
    }

    /// Reads the initialiser, and only then declares the name.
    fn deduced_variable(
        &mut self,
        name: Symbol,
        specifiers: &Specifiers,
        mut declarator: Declarator,
    ) -> Parsed<Option<Stmt>> {
        let value = self.assignment().map(|value| self.check.rvalue(value))?;
        declarator.ty.ty = self.check.tree.ty(value);
        let variable = self.check.declare_variable(name, specifiers, &declarator);
        Ok(self.check.define_variable(variable, specifiers.storage, Some(Init::Value(value)), declarator.loc))
    }

    /// `__asm__("name")` after a declarator, and the attributes that follow it.
    fn assembly_label(&mut self, attributes: &mut Attributes) -> Parsed<()> {
        if self.eat_word(Word::Asm) {
            let name = self.in_parentheses(Self::strings)?;
            attributes.link_name = Some(self.check.session.interner.intern_bytes(&name));
            self.attributes(attributes)?;
        }
        Ok(())
    }

    fn definition(&mut self, function: FunctionId, declarator: &Declarator) -> Parsed<()> {
        if self.depth > 0 {
            return self.abandon(self.token.loc, "function definition is not allowed here");
        }
        let body = self.check.begin_body(function, declarator);
        // A body that does not close has run to the end of the file.
        let statements = self.nested(Self::braced_statements)?;
        self.check.end_body(function, body, statements, self.token_at(self.at - 1).loc);
        Ok(())
    }

    pub(super) fn static_assertion(&mut self) -> Parsed<()> {
        let loc = self.advance().loc;
        let (condition, message) = self.in_parentheses(|parser| {
            let condition = parser.conditional()?;
            Ok((condition, if parser.eat(TokenKind::Comma) { Some(parser.strings()?) } else { None }))
        })?;
        if self.check.integer_constant(condition, "the assertion") == Some(0) {
            let message = message.map(|bytes| format!(": {}", String::from_utf8_lossy(&bytes).escape_debug()));
            self.check.error(loc, format!("static assertion failed{}", message.unwrap_or_default()));
        }
        self.semicolon("the assertion")
    }

    pub(super) fn initializer(&mut self) -> Parsed<Init> {
        if !self.is(TokenKind::LeftBrace) {
            return self.assignment().map(Init::Value);
        }
        let open = self.advance();
        let mut items = Vec::new();
        while !self.is(TokenKind::RightBrace) {
            items.push(self.nested(|parser| Ok((parser.designators()?, parser.initializer()?)))?);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.close(TokenKind::RightBrace, open)?;
        Ok(Init::List(items, open.loc))
    }

    fn designators(&mut self) -> Parsed<Vec<Designator>> {
        let mut designators = Vec::new();
        if matches!(self.word, Word::Name(_)) && self.peek().kind == TokenKind::Colon {
            // GNU's older form, `name: value`.
            let (name, loc) = self.identifier()?;
            self.advance();
            return Ok(vec![Designator::Field(name, loc)]);
        }
        loop {
            let open = self.token;
            if self.eat(TokenKind::Dot) {
                let (name, loc) = self.identifier()?;
                designators.push(Designator::Field(name, loc));
            } else if self.eat(TokenKind::LeftBracket) {
                let first = self.conditional()?;
                let last = if self.eat(TokenKind::Ellipsis) { Some(self.conditional()?) } else { None };
                self.close(TokenKind::RightBracket, open)?;
                designators.push(Designator::Index(first, last));
            } else {
                break;
            }
        }
        if !designators.is_empty() {
            self.expect(TokenKind::Eq)?;
        }
        Ok(designators)
    }
}
