//! What a debugger is told of a program. The front end leaves notes in the code, which the back end takes out again.

use std::path::PathBuf;
use std::sync::OnceLock;

use cranelift_entity::PrimaryMap;

use crate::{FileId, Position, ScopeId, SourceTypeId};

/// What a kernel's notes name besides its own variables. Each has what the function `get_NAME` gives in each dimension.
pub const WORK_ITEM_VARIABLES: [&str; 7] =
    ["global_id", "local_id", "group_id", "global_size", "local_size", "num_groups", "global_offset"];

#[derive(Clone, Debug, Default)]
pub struct DebugInfo {
    pub types: PrimaryMap<SourceTypeId, SourceType>,
    pub scopes: PrimaryMap<ScopeId, Scope>,
    pub texts: Vec<SourceText>,
}

/// A function's body, or a block in it.
#[derive(Clone, Debug)]
pub enum Scope {
    /// `unit` tells apart the files of one name in a linked program.
    Function {
        name: String,
        position: Position,
        unit: usize,
    },
    Block {
        parent: ScopeId,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    /// The parameters have their values.
    Enter(ScopeId),
    Leave,
    /// A debugger may stop here.
    Statement(ScopeId),
    /// It follows `Enter`. The operand is the variable's slot, or a slot that holds its address.
    Variable(Variable),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    pub ty: SourceTypeId,
    /// `None` for one that the whole kernel sees.
    pub scope: Option<ScopeId>,
    pub is_parameter: bool,
    pub is_indirect: bool,
}

#[derive(Clone, Debug)]
pub enum SourceType {
    Number {
        name: &'static str,
        bytes: u32,
        encoding: Encoding,
    },
    Vector {
        name: String,
        element: SourceTypeId,
        lanes: u8,
        bytes: u32,
    },
    /// `None` stands for `void`.
    Pointer(Option<SourceTypeId>),
    Array {
        element: SourceTypeId,
        length: u32,
    },
    Record {
        name: Option<String>,
        is_union: bool,
        bytes: u32,
        members: Vec<Member>,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    Boolean,
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: Option<String>,
    pub ty: SourceTypeId,
    pub offset: u32,
}

/// What a unit had under one file's name.
#[derive(Clone, Debug)]
pub struct SourceText {
    pub unit: usize,
    pub file: FileId,
    pub text: Vec<u8>,
    /// The folder in which the runtime has put it, if no file had it.
    pub copy: OnceLock<PathBuf>,
}
