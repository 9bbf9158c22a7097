//! A preprocessed translation unit: what the parser reads, and what a program binary keeps.

use std::sync::Arc;

use clc_ir::Unroll;
use clc_spirv::{Il, Specialisations};

use crate::options::CodeOptions;
use crate::token::Token;

#[derive(Clone, Debug, Default)]
pub struct Unit {
    /// Ends with one `Eof`.
    pub tokens: Vec<Token>,
    pub pragmas: Pragmas,
    pub options: CodeOptions,
    /// Kept only for a debugger, and never in a binary.
    pub texts: Texts,
}

/// A SPIR-V module, with all else that a program binary keeps of it.
#[derive(Clone, Debug)]
pub struct IlUnit {
    pub il: Arc<Il>,
    pub specialisations: Specialisations,
    pub options: CodeOptions,
}

/// Each file's name and text.
pub type Texts = Arc<[(String, Vec<u8>)]>;

/// Pragmas are not among the tokens. Each list is sorted by the index of the token that follows the pragma.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pragmas {
    /// The count, where 0 stands for none.
    pub unroll: Vec<(u32, u32)>,
    /// The alignment in force, with `push` and `pop` worked out, where 0 stands for none.
    pub pack: Vec<(u32, u32)>,
    /// 1 for on and 0 for off, with an entry too where the end of a block restores the setting.
    pub contract: Vec<(u32, u32)>,
}

impl Pragmas {
    /// The request for the loop whose keyword is token `index`.
    pub fn unroll_at(&self, index: usize) -> Option<Unroll> {
        last_up_to(&self.unroll, index).filter(|&(at, _)| at as usize == index).map(|(_, count)| match count {
            0 => Unroll::Fully,
            1 => Unroll::Never,
            _ => Unroll::By(count),
        })
    }

    /// The greatest alignment of a member of a struct that is defined at token `index`.
    pub fn pack_at(&self, index: usize) -> Option<u32> {
        last_up_to(&self.pack, index).map(|(_, align)| align).filter(|&align| align != 0)
    }

    /// Whether `FP_CONTRACT` is on at token `index`.
    pub fn contracts_at(&self, index: usize) -> bool {
        last_up_to(&self.contract, index).is_none_or(|(_, on)| on != 0)
    }
}

fn last_up_to(list: &[(u32, u32)], index: usize) -> Option<(u32, u32)> {
    list[..list.partition_point(|&(at, _)| at as usize <= index)].last().copied()
}

/// What units have been made into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProgramKind {
    Object,
    Library,
    Executable,
}
