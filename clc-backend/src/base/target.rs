//! The choice of emitter, and what the passes before it need to know of the processor.

use system::{ARCHITECTURE, Architecture};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Backend {
    /// One work-item at a time, through Cranelift: the baseline and the tests' oracle.
    Scalar,
    Cranelift,
    Avx2,
    Avx512,
}

impl Backend {
    pub const ALL: [Self; 4] = [Self::Scalar, Self::Cranelift, Self::Avx2, Self::Avx512];

    /// The name that `FERROCL_BACKEND` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Cranelift => "cranelift",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }

    /// The fastest that this processor can run.
    pub fn best() -> Self {
        [Self::Avx512, Self::Avx2].into_iter().find(|backend| backend.is_available()).unwrap_or(Self::Cranelift)
    }

    pub fn is_available(self) -> bool {
        match self {
            Self::Scalar | Self::Cranelift => true,
            Self::Avx2 => system::features().avx2,
            Self::Avx512 => system::features().avx512,
        }
    }

    pub fn target(self) -> Target {
        let (register_bits, registers, masks, estimate_bits) = match self {
            Self::Scalar | Self::Cranelift if ARCHITECTURE == Architecture::Aarch64 => (128, 32, MaskForm::Lanes, 0),
            Self::Scalar | Self::Cranelift => (128, 16, MaskForm::Lanes, 0),
            Self::Avx2 => (256, 16, MaskForm::Lanes, 11),
            Self::Avx512 => (512, 32, MaskForm::Registers, 14),
        };
        let architecture = if matches!(self, Self::Avx2 | Self::Avx512) { Architecture::X86_64 } else { ARCHITECTURE };
        Target {
            backend: self,
            architecture,
            register_bits,
            registers,
            masks,
            estimate_bits,
            has_fma: system::features().fma,
        }
    }
}

/// How a processor holds a vector of `Bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MaskForm {
    /// In a vector register, with all bits of a lane set or clear.
    Lanes,
    /// In a register of its own, one bit for each lane.
    Registers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub backend: Backend,
    pub architecture: Architecture,
    /// The width of a vector register.
    pub register_bits: u32,
    /// How many vector registers there are.
    pub registers: u32,
    pub masks: MaskForm,
    /// The answer to `Query::EstimateBits`.
    pub estimate_bits: u32,
    pub has_fma: bool,
}

impl Target {
    pub(crate) fn has_streaming_stores(&self) -> bool {
        match self.backend {
            Backend::Avx2 | Backend::Avx512 => true,
            Backend::Scalar | Backend::Cranelift => false,
        }
    }
}
