//! What decorations say of an id. Those that only help other compilers are passed over.

use std::sync::Arc;

use spirv::{Decoration, FunctionParameterAttribute, LinkageType};

use crate::error::{Result, refuse, require};
use crate::instruction::{Id, Operands};

/// The greatest alignment of a variable.
pub const MAX_ALIGN: u32 = 4096;
/// `HostAccessINTEL` as `SPV_INTEL_global_variable_decorations` has it, which is no part of the registry.
const DRAFT_HOST_ACCESS: u32 = 6147;

#[derive(Clone, Debug, Default)]
pub struct Decorations {
    pub specialisation: Option<u32>,
    pub built_in: Option<u32>,
    pub align: Option<u32>,
    pub align_constant: Option<Id>,
    pub rounding: Option<u32>,
    pub linkage: Option<(Arc<str>, LinkageType)>,
    pub host_name: Option<Arc<str>>,
    marks: u16,
}

#[derive(Clone, Copy)]
pub enum Mark {
    Packed,
    Saturated,
    NoSignedWrap,
    NoUnsignedWrap,
    Relaxed,
    Volatile,
    Restrict,
    ByValue,
    NeverWritten,
    HostNeverReads,
    HostNeverWrites,
}

impl Decorations {
    pub const NONE: &Self = &Self {
        specialisation: None,
        built_in: None,
        align: None,
        align_constant: None,
        rounding: None,
        linkage: None,
        host_name: None,
        marks: 0,
    };

    pub fn has(&self, mark: Mark) -> bool {
        self.marks >> mark as u16 & 1 == 1
    }

    /// Takes the decoration's number and its operands.
    pub fn add(&mut self, words: Operands<'_>) -> Result {
        let rest = words.after(1);
        let mut mark = None;
        match Decoration::from_u32(words.word(0)?) {
            Some(Decoration::SpecId) => self.specialisation = Some(rest.word(0)?),
            Some(Decoration::BuiltIn) => self.built_in = Some(rest.word(0)?),
            Some(Decoration::Alignment) => self.align = Some(rest.word(0)?),
            Some(Decoration::AlignmentId) => self.align_constant = Some(rest.word(0)?),
            Some(Decoration::FPRoundingMode) => self.rounding = Some(rest.word(0)?),
            Some(Decoration::LinkageAttributes) => {
                let (name, rest) = rest.string()?;
                let Some(kind) = LinkageType::from_u32(rest.word(0)?) else { refuse!("the linkage type is unknown") };
                self.linkage = Some((name.into(), kind));
            }
            Some(Decoration::CPacked) => mark = Some(Mark::Packed),
            Some(Decoration::SaturatedConversion) => mark = Some(Mark::Saturated),
            Some(Decoration::NoSignedWrap) => mark = Some(Mark::NoSignedWrap),
            Some(Decoration::NoUnsignedWrap) => mark = Some(Mark::NoUnsignedWrap),
            Some(Decoration::Volatile) => mark = Some(Mark::Volatile),
            Some(Decoration::Restrict) => mark = Some(Mark::Restrict),
            Some(Decoration::FPFastMathMode) => mark = allows_rearranging(rest.word(0)?).then_some(Mark::Relaxed),
            Some(Decoration::FuncParamAttr) => match FunctionParameterAttribute::from_u32(rest.word(0)?) {
                Some(FunctionParameterAttribute::ByVal) => mark = Some(Mark::ByValue),
                Some(FunctionParameterAttribute::NoAlias) => mark = Some(Mark::Restrict),
                Some(FunctionParameterAttribute::NoWrite) => mark = Some(Mark::NeverWritten),
                _ => {}
            },
            Some(Decoration::HostAccessINTEL) => self.allow_host(rest.word(0)?, rest)?,
            // The draft has no access last, and not first.
            None if words.word(0)? == DRAFT_HOST_ACCESS => self.allow_host(rest.word(0)?.wrapping_add(1), rest)?,
            _ => {}
        }
        self.marks |= mark.map_or(0, |mark| 1 << mark as u16);
        Ok(())
    }

    /// `access` has a bit for reading, and then one for writing.
    fn allow_host(&mut self, access: u32, operands: Operands<'_>) -> Result {
        self.host_name = Some(operands.after(1).string()?.0.into());
        self.marks |= (!access as u16 & 3) << Mark::HostNeverReads as u16;
        Ok(())
    }

    pub fn add_group(&mut self, group: &Self) {
        self.built_in = self.built_in.or(group.built_in);
        self.align = self.align.or(group.align);
        self.align_constant = self.align_constant.or(group.align_constant);
        self.rounding = self.rounding.or(group.rounding);
        self.linkage = self.linkage.take().or_else(|| group.linkage.clone());
        self.marks |= group.marks;
    }
}

fn allows_rearranging(mode: u32) -> bool {
    const FAST: u32 = 0x10;
    const FINITE_WITHOUT_SIGNED_ZEROS_AND_REGROUPED: u32 = 0x2_000f;
    mode & FAST != 0 || !mode & FINITE_WITHOUT_SIGNED_ZEROS_AND_REGROUPED == 0
}

pub fn check_align(align: u64) -> Result<u32> {
    require!(align.is_power_of_two(), "an alignment of {align} is not a power of two");
    require!(align <= MAX_ALIGN.into(), "an alignment of {align} is past the limit of {MAX_ALIGN}");
    Ok(align as u32)
}
