//! `__attribute__((...))`.

use clc_ir::{Inline, SUB_GROUP_SIZES, Unroll};

use super::words::{Specifier, Word};
use super::{Parsed, Parser};
use crate::check::Attributes;
use crate::extensions::Language;
use crate::source::Loc;
use crate::token::{Token, TokenKind};

/// That of `long16`, which `aligned` gives when it has no argument.
const GREATEST_TYPE_ALIGN: u32 = 128;
const MAX_ALIGN: u32 = 1 << 16;

/// Carries the count of a `#pragma unroll` that the preprocessor cannot work out. Program binaries keep this name.
pub const PRAGMA_UNROLL: &str = "ferrocl_pragma_unroll";

/// Attributes that clang knows and that change nothing here.
const IGNORED: &[&str] = &[
    "align_value",
    "annotate",
    "artificial",
    "assume_aligned",
    "cold",
    "const",
    "convergent",
    "deprecated",
    "endian",
    "fallthrough",
    "flatten",
    "format",
    "gnu_inline",
    "hot",
    "internal_linkage",
    "malloc",
    "may_alias",
    "maybe_unused",
    "nodebug",
    "noduplicate",
    "noescape",
    "nonnull",
    "noreturn",
    "nosvm",
    "nothrow",
    "optnone",
    "pure",
    "section",
    "unused",
    "used",
    "visibility",
    "warn_unused_result",
    "weak",
];

const HONOURED: &[&str] = &[
    "aligned",
    "always_inline",
    "ext_vector_type",
    "intel_reqd_sub_group_size",
    "noinline",
    "opencl_unroll_hint",
    "overloadable",
    "packed",
    "reqd_work_group_size",
    "vec_type_hint",
    "vector_size",
    "work_group_size_hint",
];

/// The answer of `__has_attribute`, for a name without its underscores.
pub fn has_attribute(name: &str) -> bool {
    HONOURED.contains(&name) || IGNORED.contains(&name)
}

fn unroll_by(count: u32) -> Unroll {
    if count <= 1 { Unroll::Never } else { Unroll::By(count) }
}

impl Parser<'_> {
    /// Reads as many attribute specifiers as stand here.
    pub(super) fn attributes(&mut self, into: &mut Attributes) -> Parsed<()> {
        while self.eat_word(Word::Specifier(Specifier::Attribute)) {
            self.in_parentheses(|parser| parser.in_parentheses(|parser| parser.attribute_list(into)))?;
        }
        Ok(())
    }

    fn attribute_list(&mut self, into: &mut Attributes) -> Parsed<()> {
        loop {
            if self.is(TokenKind::Identifier) {
                let token = self.advance();
                let text = self.check.text(token.symbol);
                let name = text.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(text).to_owned();
                self.nested(|parser| parser.attribute(&name, token.loc, into))?;
            }
            if !self.eat(TokenKind::Comma) {
                return Ok(());
            }
        }
    }

    fn attribute(&mut self, name: &str, loc: Loc, into: &mut Attributes) -> Parsed<()> {
        let has_arguments = self.is(TokenKind::LeftParen) && self.peek().kind != TokenKind::RightParen;
        match name {
            "aligned" if has_arguments => into.align = into.align.max(self.in_parentheses(Self::alignment)?),
            "opencl_unroll_hint" if has_arguments => {
                into.unroll = Some(unroll_by(self.in_parentheses(Self::positive_constant)?));
            }
            PRAGMA_UNROLL => into.unroll = self.pragma_count()?.map(unroll_by),
            "ext_vector_type" => into.vector_lanes = Some(self.in_parentheses(Self::positive_constant)?),
            "vector_size" => into.vector_bytes = Some(self.in_parentheses(Self::positive_constant)?),
            "reqd_work_group_size" | "work_group_size_hint" => {
                let size @ [x, y, z] = self.in_parentheses(Self::group_size)?;
                into.of_kernel.push(format!("{name}({x},{y},{z})"));
                if name == "reqd_work_group_size" {
                    into.required_group_size = Some(size);
                }
            }
            "intel_reqd_sub_group_size" if self.check.language() > Language::Original => {
                let size = self.in_parentheses(Self::positive_constant)?;
                into.of_kernel.push(format!("{name}({size})"));
                into.required_sub_group_size = SUB_GROUP_SIZES.into_iter().find(|&own| u32::from(own) == size);
                if into.required_sub_group_size.is_none() {
                    self.check.error(loc, "the size of a sub-group must be 4, 8, 16, 32 or 64");
                }
            }
            "vec_type_hint" => {
                let ty = self.in_parentheses(Self::type_name)?.ty;
                if !ty.has_numbers() {
                    self.check.error(loc, "'vec_type_hint' requires a scalar or vector type");
                }
                into.of_kernel.push(format!("{name}({})", self.check.describe(ty)));
            }
            _ => {
                self.plain_attribute(name, loc, into);
                if self.is(TokenKind::LeftParen) {
                    self.skip_parentheses()?;
                }
            }
        }
        Ok(())
    }

    fn plain_attribute(&mut self, name: &str, loc: Loc, into: &mut Attributes) {
        match name {
            "aligned" => into.align = into.align.max(Some(GREATEST_TYPE_ALIGN)),
            "packed" => into.is_packed = true,
            "overloadable" => into.is_overloadable = true,
            "always_inline" => into.inline = Inline::Always,
            "noinline" => into.inline = Inline::Never,
            "opencl_unroll_hint" => into.unroll = Some(Unroll::Fully),
            _ if has_attribute(name) => {}
            _ => self.check.warning(loc, format!("unknown attribute '{name}' ignored")),
        }
    }

    /// A pragma is only a hint, so one whose count is a variable or names something undeclared is passed over.
    fn pragma_count(&mut self) -> Parsed<Option<u32>> {
        let (unit, open) = (self.unit, self.at);
        self.skip_parentheses()?;
        let end = self.at;
        let is_undeclared =
            |&token: &Token| self.word_of(token) == Word::Name(None) && !self.check.is_declared(token.symbol);
        if unit.tokens[open..end].iter().any(is_undeclared) {
            return Ok(None);
        }
        self.seek(open + 1);
        let count = self.conditional().map(|count| self.check.rvalue(count))?;
        self.seek(end);
        Ok(self.check.known_integer(count).and_then(|count| count.try_into().ok()))
    }

    /// Gives 1 after an error.
    fn positive_constant(&mut self) -> Parsed<u32> {
        let expr = self.conditional()?;
        let number = self.check.integer_constant(expr, "the attribute's argument").unwrap_or(1);
        let positive = u32::try_from(number).ok().filter(|&number| number > 0);
        if positive.is_none() {
            self.check.error(self.check.loc(expr), "the attribute's argument must be positive and fit 32 bits");
        }
        Ok(positive.unwrap_or(1))
    }

    fn group_size(&mut self) -> Parsed<[u32; 3]> {
        let mut size = [self.positive_constant()?; 3];
        for extent in &mut size[1..] {
            self.expect(TokenKind::Comma)?;
            *extent = self.positive_constant()?;
        }
        Ok(size)
    }

    /// The argument of `aligned` or `_Alignas`.
    pub(super) fn alignment(&mut self) -> Parsed<Option<u32>> {
        if self.starts_type(self.at) {
            let ty = self.type_name()?;
            return Ok(Some(self.check.tree.types.align(ty)));
        }
        let (loc, align) = (self.token.loc, self.positive_constant()?);
        if !align.is_power_of_two() || align > MAX_ALIGN {
            self.check.error(loc, format!("requested alignment must be a power of 2, up to the limit of {MAX_ALIGN}"));
            return Ok(None);
        }
        Ok(Some(align))
    }
}
