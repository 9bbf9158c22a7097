//! The features and the registers of the processor.

use super::machine::{Class, RegShape};
use crate::base::{MaskForm, Target};

#[derive(Clone, Copy, Debug)]
pub(crate) struct X86 {
    /// With the F, VL, DQ, BW and CD extensions: mask registers, 32 vector registers and the EVEX encoding.
    pub avx512: bool,
    pub has_vector_pop_count: bool,
    /// C functions have the convention of Windows, and not that of System V.
    pub is_windows: bool,
}

impl X86 {
    pub fn new(target: &Target) -> Self {
        let avx512 = target.masks == MaskForm::Registers;
        let has_vector_pop_count = avx512 && system::features().vector_pop_count;
        Self { avx512, has_vector_pop_count, is_windows: system::CONVENTION == system::Convention::Windows }
    }

    /// The registers that may hold values: all but `rsp` and `k0`.
    pub(super) fn registers(self, class: Class) -> u64 {
        match class {
            Class::General => 0xffef,
            Class::Mask => 0xfe << 16,
            Class::Vector if self.avx512 => 0xffff_ffff << 32,
            Class::Vector => 0xffff << 32,
        }
    }

    pub(super) fn whole_register(self, class: Class) -> RegShape {
        match class {
            Class::General => RegShape::GENERAL,
            Class::Mask => RegShape::MASK,
            Class::Vector => RegShape::vector(if self.avx512 { 64 } else { 32 }),
        }
    }
}
