//! A function's parameters: a prototype's list, or the bare names and later declarations of a K&R definition.

use rustc_hash::FxHashMap;

use super::declarators::{Naming, Parameters};
use super::words::Word;
use super::{Parsed, Parser};
use crate::check::{Attributes, Declarator, Specifiers, Storage};
use crate::token::TokenKind;
use crate::tree::Type;

impl Parser<'_> {
    /// From the opening parenthesis on.
    pub(super) fn parameters(&mut self) -> Parsed<Parameters> {
        if self.at_bare_names() { self.old_style_parameters() } else { self.in_parentheses(Self::prototype) }
    }

    fn prototype(&mut self) -> Parsed<Parameters> {
        let mut list = Parameters::default();
        while !self.is(TokenKind::RightParen) || !list.params.is_empty() {
            if self.eat(TokenKind::Ellipsis) {
                list.is_variadic = true;
                break;
            }
            let specifiers = self.parameter_specifiers()?;
            let mut param = self.declarator(&specifiers, Naming::Optional)?;
            let is_alone = list.params.is_empty() && self.is(TokenKind::RightParen);
            if is_alone && param.ty.ty == Type::VOID && param.name.is_none() {
                break;
            }
            param.ty = self.check.parameter_type(param.ty, param.loc);
            list.params.push(param);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        Ok(list)
    }

    fn parameter_specifiers(&mut self) -> Parsed<Specifiers> {
        let (loc, specifiers) = (self.token.loc, self.specifiers()?);
        if specifiers.storage != Storage::None {
            self.check.error(loc, "a parameter cannot have a storage class");
        }
        Ok(specifiers)
    }

    /// Whether `(a, b)` stands here, with a declaration or a body after it.
    fn at_bare_names(&mut self) -> bool {
        let mut index = self.at + 1;
        while matches!(self.word_of(self.token_at(index)), Word::Name(_)) && !self.starts_type(index) {
            match self.token_at(index + 1).kind {
                TokenKind::Comma => index += 2,
                TokenKind::RightParen => {
                    return self.token_at(index + 2).kind == TokenKind::LeftBrace || self.starts_type(index + 2);
                }
                _ => break,
            }
        }
        false
    }

    /// Reads up to the body. A name that no declaration follows is an `int`.
    fn old_style_parameters(&mut self) -> Parsed<Parameters> {
        let mut names = Vec::new();
        while self.advance().kind != TokenKind::RightParen {
            names.push(self.identifier()?);
        }
        let mut declared: FxHashMap<_, Option<Declarator>> =
            names.iter().map(|&(name, _)| (Some(name), None)).collect();
        while !self.is(TokenKind::LeftBrace) {
            let specifiers = self.parameter_specifiers()?;
            loop {
                let mut param = self.declarator(&specifiers, Naming::Required)?;
                param.ty = self.check.parameter_type(param.ty, param.loc);
                match declared.get_mut(&param.name) {
                    Some(vacant @ None) => *vacant = Some(param),
                    _ => self.check.error(param.loc, "this names no parameter that is still to be declared"),
                }
                if !self.eat(TokenKind::Comma) {
                    break self.semicolon("declaration")?;
                }
            }
        }
        let declaration = |(name, loc)| {
            declared.remove(&Some(name)).flatten().unwrap_or_else(|| {
                self.check
                    .warning(loc, format!("parameter '{}' has no type, defaults to 'int'", self.check.text(name)));
                let (ty, attributes) = (Type::INT.into(), Attributes::default());
                Declarator { name: Some(name), loc, ty, spelling: None, attributes, params: Vec::new() }
            })
        };
        Ok(Parameters { params: names.into_iter().map(declaration).collect(), is_variadic: false })
    }
}
