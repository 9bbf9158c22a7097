//! Declarators: the name that is declared, with the pointers, arrays and parameter lists around it.

use super::specifiers::add_qualifier;
use super::words::{Specifier, Word};
use super::{Parsed, Parser};
use crate::check::{Declarator, Specifiers, Storage};
use crate::source::Loc;
use crate::token::TokenKind;
use crate::tree::{ExprId, Qualified, Qualifiers};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Required,
    Optional,
    Forbidden,
}

/// One step from the base type towards the declared one.
#[derive(Default)]
pub struct Parameters {
    pub params: Vec<Declarator>,
    pub is_variadic: bool,
}

enum Derivation {
    Pointer(Qualifiers),
    Array(Option<ExprId>),
    Function(Parameters),
}

impl Parser<'_> {
    pub(super) fn type_name(&mut self) -> Parsed<Qualified> {
        let specifiers = self.specifiers()?;
        Ok(self.declarator(&specifiers, Naming::Forbidden)?.ty)
    }

    pub(super) fn declarator(&mut self, specifiers: &Specifiers, naming: Naming) -> Parsed<Declarator> {
        let Specifiers { ty, spelling, ref attributes, .. } = *specifiers;
        let attributes = attributes.clone();
        let mut out = Declarator { name: None, loc: self.token.loc, ty, spelling, attributes, params: Vec::new() };
        let mut steps = Vec::new();
        self.derivations(naming, &mut out, &mut steps)?;
        out.ty = self.check.base_type(&out);
        for (step, loc) in steps {
            out.ty = match step {
                Derivation::Pointer(qualifiers) => Qualified { qualifiers, ..self.check.pointer_type(out.ty, loc) },
                Derivation::Array(length) => self.check.array_type(out.ty, length, loc),
                Derivation::Function(Parameters { params, is_variadic }) => {
                    out.params = params;
                    self.check.function_type(out.ty, &out.params, is_variadic, out.loc)
                }
            };
        }
        Ok(out)
    }

    /// Appends the steps in the order in which they apply: pointers, suffixes from the right, what is in parentheses.
    fn derivations(&mut self, naming: Naming, out: &mut Declarator, steps: &mut Vec<(Derivation, Loc)>) -> Parsed<()> {
        self.attributes(&mut out.attributes)?;
        while self.is(TokenKind::Star) {
            let loc = self.advance().loc;
            steps.push((Derivation::Pointer(self.pointer_qualifiers(out)?), loc));
        }
        let after_pointers = steps.len();
        if self.is(TokenKind::LeftParen) && (naming == Naming::Required || !self.parameters_follow()) {
            self.nested(|parser| parser.in_parentheses(|parser| parser.derivations(naming, out, steps)))?;
        } else if naming == Naming::Required || (naming == Naming::Optional && matches!(self.word, Word::Name(_))) {
            let (name, loc) = self.identifier()?;
            (out.name, out.loc) = (Some(name), loc);
        }
        let mut suffixes = Vec::new();
        loop {
            self.attributes(&mut out.attributes)?;
            let loc = self.token.loc;
            let suffix = match self.token.kind {
                TokenKind::LeftBracket => self.nested(Self::array_suffix)?,
                TokenKind::LeftParen => Derivation::Function(self.nested(Self::parameters)?),
                _ => break,
            };
            suffixes.push((suffix, loc));
        }
        if !suffixes.is_empty() {
            steps.splice(after_pointers..after_pointers, suffixes.into_iter().rev());
        }
        Ok(())
    }

    fn parameters_follow(&mut self) -> bool {
        self.peek().kind == TokenKind::RightParen || self.starts_type(self.at + 1)
    }

    fn pointer_qualifiers(&mut self, out: &mut Declarator) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        loop {
            match self.word {
                Word::Specifier(Specifier::Attribute) => self.attributes(&mut out.attributes)?,
                Word::Specifier(specifier) if add_qualifier(&mut qualifiers, specifier) => drop(self.advance()),
                _ => return Ok(qualifiers),
            }
        }
    }

    fn array_suffix(&mut self) -> Parsed<Derivation> {
        let open = self.advance();
        while let Word::Specifier(
            Specifier::Const | Specifier::Volatile | Specifier::Restrict | Specifier::Storage(Storage::Static),
        ) = self.word
        {
            self.advance();
        }
        let length = if self.is(TokenKind::RightBracket) { None } else { Some(self.assignment()?) };
        self.close(TokenKind::RightBracket, open)?;
        Ok(Derivation::Array(length))
    }
}
