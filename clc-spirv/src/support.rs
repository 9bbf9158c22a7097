//! The versions, capabilities, extensions and instruction sets that modules may use.

use std::ffi::CStr;

use spirv::Capability::{self, *};

use crate::error::{Result, refuse, require};

/// As major and minor numbers.
pub const VERSIONS: [(u32, u32); 5] = [(1, 0), (1, 1), (1, 2), (1, 3), (1, 4)];

#[rustfmt::skip]
const CAPABILITIES: &[Capability] = &[
    Addresses, Linkage, Kernel, Vector16, Float16Buffer, Float16, Float64, Int64, Int64Atomics, Int16, Int8,
    GenericPointer, Groups, SubgroupDispatch,
    ImageBasic, ImageReadWrite, LiteralSampler, Sampled1D, Image1D, SampledBuffer, ImageBuffer,
    GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic, GroupNonUniformBallot, GroupNonUniformShuffle,
    GroupNonUniformShuffleRelative, GroupNonUniformClustered, GroupNonUniformRotateKHR, GroupUniformArithmeticKHR,
    SubgroupShuffleINTEL, SubgroupBufferBlockIOINTEL, SubgroupImageBlockIOINTEL,
    AtomicFloat32AddEXT, AtomicFloat64AddEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT,
    DotProduct, DotProductInput4x8Bit, DotProductInput4x8BitPacked, BitInstructions, ExpectAssumeKHR,
];

/// Compilers use these without asking the device. Of most, it is right to take no notice. `llvm-spirv` asks for `Shader`,
/// and so `Matrix`, wherever LLVM has found that code reverses bits.
#[rustfmt::skip]
const UNREPORTED_CAPABILITIES: &[Capability] = &[
    ArbitraryPrecisionIntegersALTERA, VectorAnyINTEL, DotProductInputAll, UniformDecoration, FPFastMathModeINTEL,
    MemoryAccessAliasingINTEL, OptNoneEXT, UnstructuredLoopControlsINTEL, ArithmeticFenceEXT, KernelAttributesINTEL,
    DebugInfoModuleINTEL, CacheControlsINTEL, RuntimeAlignedAttributeALTERA, FPGAMemoryAttributesALTERA,
    FPGALoopControlsALTERA, GlobalVariableHostAccessINTEL, FPMaxErrorINTEL, RegisterLimitsINTEL, LongCompositesINTEL,
    Shader, Matrix,
];

/// `GlobalVariableDecorationsINTEL`, which is no part of the registry.
const DRAFT_CAPABILITY: u32 = 6146;

const EXTENSIONS: &[&CStr] = &[
    c"SPV_EXT_shader_atomic_float_add",
    c"SPV_EXT_shader_atomic_float_min_max",
    c"SPV_INTEL_subgroups",
    c"SPV_KHR_bit_instructions",
    c"SPV_KHR_expect_assume",
    c"SPV_KHR_integer_dot_product",
    c"SPV_KHR_linkonce_odr",
    c"SPV_KHR_no_integer_wrap_decoration",
    c"SPV_KHR_non_semantic_info",
    c"SPV_KHR_subgroup_rotate",
    c"SPV_KHR_uniform_group_instructions",
];

const UNREPORTED_EXTENSIONS: &[&str] = &[
    "SPV_ALTERA_arbitrary_precision_integers",
    "SPV_EXT_arithmetic_fence",
    "SPV_EXT_optnone",
    "SPV_GOOGLE_decorate_string",
    "SPV_INTEL_arbitrary_precision_integers",
    "SPV_INTEL_arithmetic_fence",
    "SPV_INTEL_cache_controls",
    "SPV_INTEL_debug_module",
    "SPV_INTEL_fp_fast_math_mode",
    "SPV_INTEL_fp_max_error",
    "SPV_INTEL_fpga_loop_controls",
    "SPV_INTEL_fpga_memory_attributes",
    "SPV_INTEL_global_variable_decorations",
    "SPV_INTEL_global_variable_host_access",
    "SPV_INTEL_kernel_attributes",
    "SPV_INTEL_long_composites",
    "SPV_INTEL_long_constant_composite",
    "SPV_INTEL_maximum_registers",
    "SPV_INTEL_memory_access_aliasing",
    "SPV_INTEL_optnone",
    "SPV_INTEL_runtime_aligned",
    "SPV_INTEL_unstructured_loop_controls",
    "SPV_INTEL_vector_compute",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionSet {
    OpenCl,
    /// It has source lines of its own.
    ShaderDebugInfo,
    /// It has no bearing on what the code does.
    Ignored,
}

pub fn capabilities() -> impl Iterator<Item = u32> {
    CAPABILITIES.iter().map(|&capability| capability as u32)
}

pub fn extensions() -> impl Iterator<Item = &'static CStr> {
    EXTENSIONS.iter().copied()
}

pub fn instruction_sets() -> impl Iterator<Item = &'static CStr> {
    [c"OpenCL.std", c"OpenCL.DebugInfo.100"].into_iter()
}

pub fn check_capability(number: u32) -> Result {
    let Some(capability) = Capability::from_u32(number) else {
        require!(number == DRAFT_CAPABILITY, "the capability {number} is unknown");
        return Ok(());
    };
    let is_supported = CAPABILITIES.contains(&capability) || UNREPORTED_CAPABILITIES.contains(&capability);
    require!(is_supported, "the capability {capability:?} is not supported");
    Ok(())
}

pub fn check_extension(name: &str) -> Result {
    let is_supported = extensions().any(|own| own.to_str() == Ok(name)) || UNREPORTED_EXTENSIONS.contains(&name);
    require!(is_supported, "the extension {name:?} is not supported");
    Ok(())
}

pub fn instruction_set(name: &str) -> Result<InstructionSet> {
    Ok(match name {
        "OpenCL.std" => InstructionSet::OpenCl,
        "OpenCL.DebugInfo.100" | "SPIRV.debug" | "DebugInfo" => InstructionSet::Ignored,
        _ if name.starts_with("NonSemantic.Shader.DebugInfo.") => InstructionSet::ShaderDebugInfo,
        _ if name.starts_with("NonSemantic.") => InstructionSet::Ignored,
        _ => refuse!("the instruction set {name:?} is not supported"),
    })
}
