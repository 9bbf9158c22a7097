//! The choice of emitter, and what the passes before it need to know of the processor.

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
            Self::Avx2 => processor::has_avx2(),
            Self::Avx512 => processor::has_avx2() && processor::has_avx512(),
        }
    }

    pub fn target(self) -> Target {
        let (register_bits, registers, masks, estimate_bits) = match self {
            Self::Scalar | Self::Cranelift => (128, processor::CRANELIFT_REGISTERS, MaskForm::Lanes, 0),
            Self::Avx2 => (256, 16, MaskForm::Lanes, 11),
            Self::Avx512 => (512, 32, MaskForm::Registers, 14),
        };
        Target { backend: self, register_bits, registers, masks, estimate_bits, has_fma: processor::has_fma() }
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

#[cfg(target_arch = "x86_64")]
mod processor {
    use std::arch::is_x86_feature_detected as has;

    pub const CRANELIFT_REGISTERS: u32 = 16;

    pub fn has_fma() -> bool {
        has!("fma")
    }

    pub fn has_avx2() -> bool {
        has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt")
    }

    pub fn has_avx512() -> bool {
        has!("avx512f") && has!("avx512vl") && has!("avx512dq") && has!("avx512bw") && has!("avx512cd")
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod processor {
    pub const CRANELIFT_REGISTERS: u32 = 32;

    pub fn has_fma() -> bool {
        true
    }

    pub fn has_avx2() -> bool {
        false
    }

    pub fn has_avx512() -> bool {
        false
    }
}
