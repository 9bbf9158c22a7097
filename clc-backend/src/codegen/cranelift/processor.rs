//! Cranelift's settings for a processor, and the features that translating must know of.

use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};

use crate::base::CompileError;

pub(crate) struct Cranelift {
    pub isa: OwnedTargetIsa,
    pub is_x86: bool,
    /// x86 with SSE 4.1, which selects by the sign of each lane.
    pub has_blend: bool,
    /// x86 without AVX, where a vector operand in memory must be aligned.
    pub aligns_operands: bool,
    pub aligns_atomics: bool,
}

impl Cranelift {
    /// For this processor, with all its features.
    pub fn native() -> Result<Self, CompileError> {
        Self::new(cranelift_native::builder().map_err(failure)?)
    }

    /// For the oldest processor of an architecture.
    pub fn baseline(triple: &str) -> Result<Self, CompileError> {
        Self::new(isa::lookup_by_name(triple).map_err(failure)?)
    }

    pub fn new(builder: isa::Builder) -> Result<Self, CompileError> {
        let isa = configure(builder, "backtracking")?;
        let has = |feature| isa.isa_flags().iter().any(|flag| flag.name == feature && flag.as_bool() == Some(true));
        let is_x86 = isa.name() == "x64";
        Ok(Self {
            is_x86,
            has_blend: has("has_sse41"),
            aligns_operands: is_x86 && !has("has_avx"),
            aligns_atomics: !is_x86,
            isa,
        })
    }
}

pub(super) fn configure(builder: isa::Builder, allocator: &str) -> Result<OwnedTargetIsa, CompileError> {
    let mut flags = settings::builder();
    let verify = if cfg!(debug_assertions) { "true" } else { "false" };
    for (name, value) in [
        ("opt_level", "none"),
        ("regalloc_algorithm", allocator),
        ("enable_verifier", verify),
        ("unwind_info", "true"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).map_err(failure)?;
    }
    builder.finish(settings::Flags::new(flags)).map_err(failure)
}

pub(super) fn failure(error: impl std::fmt::Debug) -> CompileError {
    CompileError(format!("Cranelift failed: {error:?}"))
}
