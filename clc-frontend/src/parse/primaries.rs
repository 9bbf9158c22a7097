//! Primary expressions, and the forms that look like calls but take a type.

use super::words::Word;
use super::{Parsed, Parser};
use crate::source::Loc;
use crate::token::TokenKind;
use crate::tree::{ExprId, Type};

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Parsed<ExprId> {
        let (token, word) = (self.token, self.word);
        let loc = token.loc;
        match (token.kind, word) {
            (TokenKind::String, _) => return self.strings().map(|bytes| self.check.string(bytes, loc)),
            (TokenKind::LeftParen, _) if self.peek().kind == TokenKind::LeftBrace => {
                return self.in_parentheses(Self::statement_expression);
            }
            (TokenKind::LeftParen, _) => return self.in_parentheses(Self::expression),
            (_, Word::Name(Some(_))) if self.starts_type(self.at) => return self.expected("an expression"),
            _ => self.advance(),
        };
        match (token.kind, word) {
            (TokenKind::Number, _) => Ok(self.check.number(token)),
            (TokenKind::Char, _) => Ok(self.check.character(token)),
            (_, Word::Name(_)) => Ok(self.check.name(token.symbol, self.is(TokenKind::LeftParen), loc)),
            (_, Word::Truth(holds)) => Ok(self.check.constant(holds.into(), Type::BOOL, loc)),
            (_, Word::FunctionName) => Ok(self.check.function_name(loc)),
            (_, Word::Generic) => self.in_parentheses(|parser| parser.generic_selection(loc)),
            (_, Word::Offsetof) => self.in_parentheses(|parser| parser.offset_of(loc)),
            (_, Word::TypesCompatible) => self.in_parentheses(|parser| {
                let (a, _, b) = (parser.type_name()?, parser.expect(TokenKind::Comma)?, parser.type_name()?);
                Ok(parser.check.constant(parser.check.tree.types.compatible(a.ty, b.ty).into(), Type::INT, loc))
            }),
            (_, Word::AsType | Word::ConvertVector) => self.in_parentheses(|parser| {
                let (operand, _, to) = (parser.assignment()?, parser.expect(TokenKind::Comma)?, parser.type_name()?);
                Ok(match word {
                    Word::AsType => parser.check.reinterpret(operand, to.ty, loc),
                    _ => parser.check.convert_vector(operand, to.ty, loc),
                })
            }),
            _ => {
                self.seek(self.at - usize::from(token.kind != TokenKind::Eof));
                self.expected("an expression")
            }
        }
    }

    /// The bytes of adjacent string literals.
    pub(super) fn strings(&mut self) -> Parsed<Vec<u8>> {
        let start = self.at;
        while self.eat(TokenKind::String) {}
        if self.at == start {
            return self.expected("a string literal");
        }
        Ok(self.check.string_bytes(&self.unit.tokens[start..self.at]))
    }

    fn statement_expression(&mut self) -> Parsed<ExprId> {
        let loc = self.token.loc;
        let outer = self.check.begin_statement_expression(loc);
        let statements = self.scoped(Self::braced_statements)?;
        Ok(self.check.end_statement_expression(outer, statements, loc))
    }

    fn generic_selection(&mut self, loc: Loc) -> Parsed<ExprId> {
        let subject = self.assignment().map(|subject| self.check.rvalue(subject))?;
        let subject = self.check.tree.ty(subject);
        let (mut chosen, mut default) = (None, None);
        while self.eat(TokenKind::Comma) {
            let ty = if self.eat_word(Word::Default) { None } else { Some(self.type_name()?.ty) };
            self.expect(TokenKind::Colon)?;
            let value = Some(self.assignment()?);
            match ty {
                None => default = value,
                Some(ty) if self.check.tree.types.compatible(ty, subject) => chosen = chosen.or(value),
                Some(_) => {}
            }
        }
        Ok(chosen.or(default).unwrap_or_else(|| {
            self.check.fail(loc, format!("no generic association for type '{}'", self.check.describe(subject)))
        }))
    }

    /// The address of the member in an object at address zero.
    fn offset_of(&mut self, loc: Loc) -> Parsed<ExprId> {
        let (ty, _, (name, name_loc)) = (self.type_name()?, self.expect(TokenKind::Comma)?, self.identifier()?);
        let pointer = self.check.pointer_type(ty, loc).ty;
        let null = self.check.constant(0, pointer, loc);
        let member = self.check.arrow(null, name, name_loc);
        let address = self.postfix(member).map(|member| self.check.address_of(member, loc))?;
        Ok(self.check.cast(Type::ULONG.into(), address, loc))
    }
}
