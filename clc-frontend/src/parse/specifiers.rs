//! The start of a declaration: its base type, qualifiers and storage class.

use clc_ir::AccessQualifier;

use super::words::{Specifier, TypeWord, Word};
use super::{Parsed, Parser};
use crate::check::{Attributes, Specifiers, Spelling, Storage};
use crate::library::Element;
use crate::source::Loc;
use crate::token::TokenKind;
use crate::tree::{Qualified, Qualifiers, Type};

/// The words of a base type, which may come in any order.
#[derive(Default)]
struct BaseType {
    /// A typedef, struct, union, enum or `typeof`.
    named: Option<Qualified>,
    word: Option<TypeWord>,
    is_short: bool,
    longs: u32,
    is_signed: Option<bool>,
    has_conflict: bool,
}

impl BaseType {
    fn has_modifier(&self) -> bool {
        self.is_short || self.longs > 0 || self.is_signed.is_some()
    }

    fn is_empty(&self) -> bool {
        self.named.is_none() && self.word.is_none() && !self.has_modifier()
    }

    fn add_word(&mut self, word: TypeWord) {
        match word {
            TypeWord::Short => self.is_short = true,
            TypeWord::Long => self.longs += 1,
            TypeWord::Signed => self.has_conflict |= self.is_signed.replace(true) == Some(false),
            TypeWord::Unsigned => self.has_conflict |= self.is_signed.replace(false) == Some(true),
            _ => self.has_conflict |= self.word.replace(word).is_some(),
        }
    }

    fn add_named(&mut self, ty: Qualified) {
        self.has_conflict |= self.named.replace(ty).is_some();
    }

    fn resolve(&self) -> Option<Qualified> {
        let integer = |bits| Type::scalar(Element::integer(bits, self.is_signed != Some(false)));
        let ty = match (self.word, self.is_short, self.longs) {
            _ if self.has_conflict => return None,
            _ if self.named.is_some() => return self.named.filter(|_| self.word.is_none() && !self.has_modifier()),
            (Some(TypeWord::Char), false, 0) => integer(8),
            (Some(TypeWord::Int) | None, true, 0) => integer(16),
            (Some(TypeWord::Int) | None, false, 0) => integer(32),
            (Some(TypeWord::Int) | None, false, 1 | 2) => integer(64),
            (Some(TypeWord::Double), false, 0 | 1) if self.is_signed.is_none() => Type::DOUBLE,
            _ if self.has_modifier() => return None,
            (Some(TypeWord::Bool), ..) => Type::BOOL,
            (Some(TypeWord::Half), ..) => Type::HALF,
            (Some(TypeWord::Float), ..) => Type::FLOAT,
            _ => Type::VOID,
        };
        Some(ty.into())
    }
}

/// Adds a specifier to `qualifiers` if it is one of them. Gives false for a second address space too.
pub fn add_qualifier(qualifiers: &mut Qualifiers, specifier: Specifier) -> bool {
    match specifier {
        Specifier::Const => qualifiers.is_const = true,
        Specifier::Volatile => qualifiers.is_volatile = true,
        Specifier::Restrict => qualifiers.is_restrict = true,
        Specifier::Space(space) => return *qualifiers.space.get_or_insert(space) == space,
        _ => return false,
    }
    true
}

impl Parser<'_> {
    /// Whether token `index` may start a type or a declaration.
    pub(super) fn starts_type(&mut self, index: usize) -> bool {
        let token = self.token_at(index);
        match self.word_of(token) {
            Word::Specifier(_) => true,
            Word::Name(predefined) => self.check.type_named(token.symbol, predefined).is_some(),
            _ => false,
        }
    }

    /// Whether an undeclared name stands where only a type makes sense.
    pub(super) fn at_unknown_type(&mut self, before_star: bool) -> bool {
        matches!(self.word, Word::Name(None))
            && (self.peek().kind == TokenKind::Identifier || (before_star && self.peek().kind == TokenKind::Star))
            && !self.check.is_declared(self.token.symbol)
    }

    /// Those of a parameter, a member or a type name, which has no initialiser to take its type from.
    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let (loc, specifiers) = (self.token.loc, self.declaration_specifiers()?);
        if specifiers.is_deduced { self.abandon(loc, "'__auto_type' is not allowed here") } else { Ok(specifiers) }
    }

    pub(super) fn declaration_specifiers(&mut self) -> Parsed<Specifiers> {
        let (start, loc) = (self.at, self.token.loc);
        let (mut base, mut qualifiers, mut access) = (BaseType::default(), Qualifiers::default(), None);
        let mut out = Specifiers {
            ty: Type::Error.into(),
            spelling: None,
            storage: Storage::None,
            is_kernel: false,
            is_inline: false,
            is_deduced: false,
            attributes: Attributes::default(),
        };
        loop {
            match self.word {
                Word::Specifier(Specifier::Attribute) => self.attributes(&mut out.attributes)?,
                Word::Specifier(Specifier::Access(qualifier)) => {
                    let loc = self.advance().loc;
                    if access.replace((qualifier, loc)).is_some_and(|(earlier, _)| earlier != qualifier) {
                        self.check.error(loc, "multiple access qualifiers");
                    }
                }
                Word::Specifier(specifier) if add_qualifier(&mut qualifiers, specifier) => drop(self.advance()),
                Word::Specifier(specifier) => self.specifier(specifier, &mut base, &mut out)?,
                Word::Extension => drop(self.advance()),
                Word::Name(predefined) if base.is_empty() => {
                    let Some(ty) = self.type_in_hand(predefined) else { break };
                    out.spelling = Some(Spelling::Typedef(self.advance().symbol));
                    // An unknown word before a real type is likely a macro that was not defined.
                    if ty.ty != Type::Error || !self.starts_type(self.at) {
                        base.add_named(ty);
                    }
                }
                _ => break,
            }
        }
        if base.is_empty() {
            if self.at == start && !(matches!(self.word, Word::Name(_)) && self.peek().kind == TokenKind::LeftParen) {
                return self.expected("a type");
            }
            self.check.warning(self.token.loc, "type specifier missing, defaults to 'int'");
        }
        let Some(ty) = base.resolve() else { return self.abandon(loc, "these type specifiers cannot be combined") };
        let ty = access.map_or(ty, |(access, loc)| self.with_access(ty, access, loc));
        out.ty = self.check.qualify(ty, qualifiers, loc);
        Ok(out)
    }

    /// The type that the next token names. One that should name a type but does not is reported.
    fn type_in_hand(&mut self, predefined: Option<Type>) -> Option<Qualified> {
        let known = self.check.type_named(self.token.symbol, predefined);
        if known.is_some() || !self.at_unknown_type(true) {
            return known;
        }
        let name = self.check.text(self.token.symbol);
        let lack = self.check.language().lack_behind(name).unwrap_or_default();
        self.check.error(self.token.loc, format!("unknown type name '{name}'{lack}"));
        Some(Type::Error.into())
    }

    fn specifier(&mut self, specifier: Specifier, base: &mut BaseType, out: &mut Specifiers) -> Parsed<()> {
        let token = self.advance();
        match specifier {
            Specifier::Type(word) => base.add_word(word),
            Specifier::Tag(kind) => {
                let (ty, name) = self.nested(|parser| parser.tagged_type(kind, token.loc))?;
                base.add_named(ty.into());
                out.spelling = name.map(|name| Spelling::Tag(kind, name));
            }
            Specifier::Typeof => base.add_named(self.nested(|parser| parser.in_parentheses(Self::type_or_expression))?),
            Specifier::AutoType => {
                base.add_named(Type::Error.into());
                out.is_deduced = true;
            }
            Specifier::Storage(storage) if [Storage::None, storage].contains(&out.storage) => out.storage = storage,
            Specifier::Storage(_) => self.check.error(token.loc, "a declaration may have only one storage class"),
            Specifier::ForbiddenStorage => {
                let name = self.check.text(token.symbol);
                self.check
                    .error(token.loc, format!("OpenCL C 1.2 does not support the '{name}' storage class specifier"));
            }
            Specifier::Space(_) => self.check.error(token.loc, "multiple address spaces specified for type"),
            Specifier::Kernel => out.is_kernel = true,
            Specifier::Inline => out.is_inline = true,
            Specifier::Alignas => {
                let align = self.nested(|parser| parser.in_parentheses(Self::alignment))?;
                out.attributes.align = out.attributes.align.max(align);
            }
            _ => {}
        }
        Ok(())
    }

    fn type_or_expression(&mut self) -> Parsed<Qualified> {
        if self.starts_type(self.at) {
            self.type_name()
        } else {
            self.expression().map(|expr| self.check.type_of(expr))
        }
    }

    fn with_access(&mut self, ty: Qualified, access: AccessQualifier, loc: Loc) -> Qualified {
        match ty.ty {
            Type::Basic(Element::Image(..), _) if access == AccessQualifier::ReadWrite && !self.check.is_modern() => {
                self.check.error(loc, "access qualifier 'read_write' cannot be used before OpenCL C 2.0");
            }
            Type::Basic(Element::Image(kind, _), _) => return ty.with_type(Type::scalar(Element::Image(kind, access))),
            Type::Error => {}
            _ => self.check.error(loc, "access qualifier can only be used for image types"),
        }
        ty
    }
}
