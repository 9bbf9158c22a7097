//! The parts of a declaration, as the parser hands them over.

use clc_ir::{Inline, Unroll};

use crate::interner::Symbol;
use crate::source::Loc;
use crate::tree::{ExprId, Qualified};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TagKind {
    Struct,
    Union,
    Enum,
}

impl TagKind {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Struct => "struct",
            Self::Union => "union",
            Self::Enum => "enum",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Attributes {
    pub align: Option<u32>,
    pub is_packed: bool,
    pub is_overloadable: bool,
    pub inline: Inline,
    pub unroll: Option<Unroll>,
    pub vector_lanes: Option<u32>,
    pub vector_bytes: Option<u32>,
    /// From `__asm__("name")`.
    pub link_name: Option<Symbol>,
    pub required_group_size: Option<[u32; 3]>,
    pub required_sub_group_size: Option<u16>,
    /// Those that only a kernel may have, as `CL_KERNEL_ATTRIBUTES` gives them.
    pub of_kernel: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Storage {
    #[default]
    None,
    Typedef,
    Static,
    Extern,
}

/// How a declaration wrote its base type, where the type itself does not say.
#[derive(Clone, Copy)]
pub enum Spelling {
    Typedef(Symbol),
    Tag(TagKind, Symbol),
}

/// What the declarators of one declaration share.
pub struct Specifiers {
    pub ty: Qualified,
    pub spelling: Option<Spelling>,
    pub storage: Storage,
    pub is_kernel: bool,
    pub is_inline: bool,
    /// `__auto_type`. Until an initialiser gives the type, `ty` is `Type::Error` with the qualifiers.
    pub is_deduced: bool,
    pub attributes: Attributes,
}

pub struct Declarator {
    pub name: Option<Symbol>,
    pub loc: Loc,
    pub ty: Qualified,
    pub spelling: Option<Spelling>,
    /// Its own and those of its specifiers.
    pub attributes: Attributes,
    /// When it declares a function and names the parameters itself.
    pub params: Vec<Declarator>,
}

pub struct Member {
    pub name: Option<Symbol>,
    pub ty: Qualified,
    pub spelling: Option<Spelling>,
    pub loc: Loc,
    pub attributes: Attributes,
}

#[derive(Clone)]
pub enum Init {
    Value(ExprId),
    List(Vec<(Vec<Designator>, Init)>, Loc),
}

#[derive(Clone, Copy)]
pub enum Designator {
    Field(Symbol, Loc),
    /// The first index and, for GNU's `[first ... last]`, the last.
    Index(ExprId, Option<ExprId>),
}
