//! The bodies of structs, unions and enumerations.

use super::declarators::Naming;
use super::words::Word;
use super::{Parsed, Parser};
use crate::check::{Attributes, Declarator, Enumeration, Member, TagKind};
use crate::interner::Symbol;
use crate::source::Loc;
use crate::token::TokenKind;
use crate::tree::Type;

impl Parser<'_> {
    /// What follows `struct`, `union` or `enum`.
    pub(super) fn tagged_type(&mut self, kind: TagKind, mut loc: Loc) -> Parsed<(Type, Option<Symbol>)> {
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let mut name = None;
        if self.is(TokenKind::Identifier) {
            let symbol;
            (symbol, loc) = self.identifier()?;
            name = Some(symbol);
        }
        let mut fixed = None;
        if kind == TagKind::Enum && self.is(TokenKind::Colon) && self.starts_type(self.at + 1) {
            self.advance();
            fixed = Some(self.specifiers()?.ty.ty);
        }
        if !self.is(TokenKind::LeftBrace) {
            let Some(symbol) = name else { return self.expected("a name or '{'") };
            return Ok((self.check.use_tag(kind, symbol, self.is(TokenKind::Semicolon), loc), name));
        }
        let (pack, open) = (self.unit.pragmas.pack_at(self.at), self.advance());
        let ty = self.check.define_tag(kind, name, loc);
        let (mut members, mut enumerators) = (Vec::new(), Enumeration::default());
        while !self.is(TokenKind::RightBrace) && !self.is(TokenKind::Eof) {
            if kind != TagKind::Enum {
                self.recovering(|parser| parser.members(&mut members));
            } else if !self.enumerator(&mut enumerators)? {
                break;
            }
        }
        self.close(TokenKind::RightBrace, open)?;
        self.attributes(&mut attributes)?;
        let Type::Record(record) = ty else {
            return Ok((self.check.complete_enum(enumerators, name, fixed, attributes.is_packed, loc), name));
        };
        self.check.complete_record(record, &members, &attributes, pack);
        Ok((ty, name))
    }

    /// Tells whether a comma follows.
    fn enumerator(&mut self, list: &mut Enumeration) -> Parsed<bool> {
        let (name, loc) = self.identifier()?;
        self.attributes(&mut Attributes::default())?;
        let value = if self.eat(TokenKind::Eq) { Some(self.conditional()?) } else { None };
        self.check.add_enumerator(list, name, value, loc);
        Ok(self.eat(TokenKind::Comma))
    }

    /// One declaration within a struct or union.
    fn members(&mut self, members: &mut Vec<Member>) -> Parsed<()> {
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        }
        if self.word == Word::StaticAssert {
            return self.static_assertion();
        }
        let (loc, specifiers) = (self.token.loc, self.specifiers()?);
        if self.eat(TokenKind::Semicolon) {
            if let (Type::Record(_), None) = (specifiers.ty.ty, specifiers.spelling) {
                members.push(Member {
                    name: None,
                    ty: specifiers.ty,
                    spelling: None,
                    loc,
                    attributes: specifiers.attributes,
                });
            }
            return Ok(());
        }
        loop {
            let naming = if self.is(TokenKind::Colon) { Naming::Optional } else { Naming::Required };
            let member = self.declarator(&specifiers, naming)?;
            let Declarator { name, ty, spelling, loc, attributes, .. } = member;
            members.push(Member { name, ty, spelling, loc, attributes });
            if self.is(TokenKind::Colon) {
                return self.abandon(loc, "bit-fields are not supported in OpenCL");
            }
            if !self.eat(TokenKind::Comma) {
                return if self.is(TokenKind::RightBrace) { Ok(()) } else { self.semicolon("a member") };
            }
        }
    }
}
