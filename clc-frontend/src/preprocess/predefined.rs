//! The predefined macros, looked up by name when a program first mentions one.

use std::borrow::Cow;
use std::f64::consts;

use crate::extensions::{FEATURES, Language};
use crate::options::CompileOptions;

/// What follows the macro's name in its `#define`.
pub fn definition(name: &str, options: &CompileOptions) -> Option<Cow<'static, str>> {
    let version = options.code.language;
    match name {
        "__OPENCL_C_VERSION__" => Some(format!(" {}", options.language_version()).into()),
        "__OPENCL_VERSION__" => Some(format!(" {}", options.later_device.unwrap_or(120)).into()),
        "__FAST_RELAXED_MATH__" => options.code.fast_relaxed_math.then_some(" 1".into()),
        "__FINITE_MATH_ONLY__" => Some(format!(" {}", u8::from(options.code.finite_math_only)).into()),
        _ if name.starts_with("cl_") => version.has_extension(name).then_some(" 1".into()),
        _ if name.starts_with("__opencl_c_") => {
            let is_of_extension = version == Language::Extended && name.contains("_dot_product_");
            (FEATURES.contains(&name) && (version == Language::Modern || is_of_extension)).then_some(" 1".into())
        }
        _ if version >= Language::Extended
            && let Some(text) = of_half(name) =>
        {
            Some(text)
        }
        _ if version == Language::Modern
            && let Some(text) = modern(name) =>
        {
            Some(text.into())
        }
        _ if name.starts_with("M_") => mathematical(name).map(Cow::from),
        _ if let Some(plain) = name.strip_prefix("__").and_then(|name| name.strip_suffix("__"))
            && let Some(text) = limit(plain).or_else(|| layout(plain)) =>
        {
            Some(text.into())
        }
        _ => language(name).or_else(|| limit(name)).or_else(|| image(name)).map(Cow::from),
    }
}

/// Rust prints the shortest decimal that reads back as the same number.
fn mathematical(name: &str) -> Option<String> {
    let value = match name.strip_suffix("_F").unwrap_or(name) {
        "M_E" => consts::E,
        "M_LOG2E" => consts::LOG2_E,
        "M_LOG10E" => consts::LOG10_E,
        "M_LN2" => consts::LN_2,
        "M_LN10" => consts::LN_10,
        "M_PI" => consts::PI,
        "M_PI_2" => consts::FRAC_PI_2,
        "M_PI_4" => consts::FRAC_PI_4,
        "M_1_PI" => consts::FRAC_1_PI,
        "M_2_PI" => consts::FRAC_2_PI,
        "M_2_SQRTPI" => consts::FRAC_2_SQRT_PI,
        "M_SQRT2" => consts::SQRT_2,
        "M_SQRT1_2" => consts::FRAC_1_SQRT_2,
        _ => return None,
    };
    Some(if name.ends_with("_F") { format!(" {}f", value as f32) } else { format!(" {value}") })
}

/// The language and the device. The later versions are named so that comparisons with them come out right.
fn language(name: &str) -> Option<&'static str> {
    Some(match name {
        "CL_VERSION_1_2" => " 120",
        "CL_VERSION_1_0" => " 100",
        "CL_VERSION_1_1" => " 110",
        "CL_VERSION_2_0" => " 200",
        "CL_VERSION_3_0" => " 300",
        "CL_VERSION_3_1" => " 310",
        "__ENDIAN_LITTLE__" | "__LITTLE_ENDIAN__" | "__IMAGE_SUPPORT__" | "__STDC__" | "__FERROCL__" => " 1",
        "__STDC_VERSION__" => " 199901L",
        "NULL" => " ((void*)0)",
        "__kernel_exec" | "kernel_exec" => {
            "(X, T) __kernel __attribute__((work_group_size_hint(X, 1, 1))) __attribute__((vec_type_hint(T)))"
        }
        "__ORDER_LITTLE_ENDIAN__" | "__BYTE_ORDER__" => " 1234",
        "__ORDER_BIG_ENDIAN__" => " 4321",
        "INFINITY" => " (__builtin_inff())",
        "HUGE_VALF" => " (__builtin_huge_valf())",
        "HUGE_VAL" => " (__builtin_huge_val())",
        "NAN" => " (__builtin_nanf(\"\"))",
        "CLK_LOCAL_MEM_FENCE" => " 0x01",
        "CLK_GLOBAL_MEM_FENCE" => " 0x02",
        _ => return None,
    })
}

fn of_half(name: &str) -> Option<Cow<'static, str>> {
    Some(Cow::from(match name {
        "HALF_DIG" => " 3",
        "HALF_MANT_DIG" => " 11",
        "HALF_MAX_10_EXP" => " 4",
        "HALF_MAX_EXP" => " 16",
        "HALF_MIN_10_EXP" => " (-4)",
        "HALF_MIN_EXP" => " (-13)",
        "HALF_RADIX" => " 2",
        "HALF_MAX" => " 0x1.ffcp15h",
        "HALF_MIN" => " 0x1.0p-14h",
        "HALF_EPSILON" => " 0x1.0p-10h",
        _ => return mathematical(name.strip_suffix("_H")?).map(|digits| (digits + "h").into()),
    }))
}

fn modern(name: &str) -> Option<&'static str> {
    Some(match name {
        "CLK_IMAGE_MEM_FENCE" => " 0x04",
        "ATOMIC_VAR_INIT" => "(x) (x)",
        "ATOMIC_FLAG_INIT" => " 0",
        _ => return None,
    })
}

/// The sizes and names of C's types, which exist only between double underscores.
fn layout(name: &str) -> Option<&'static str> {
    Some(match name {
        "SIZEOF_SHORT" => " 2",
        "SIZEOF_INT" | "SIZEOF_FLOAT" => " 4",
        "SIZEOF_POINTER" | "SIZEOF_SIZE_T" | "SIZEOF_PTRDIFF_T" | "SIZEOF_LONG" | "SIZEOF_DOUBLE" => " 8",
        "INT8_TYPE" => " signed char",
        "UINT8_TYPE" => " unsigned char",
        "INT16_TYPE" => " short",
        "UINT16_TYPE" => " unsigned short",
        "INT32_TYPE" => " int",
        "UINT32_TYPE" => " unsigned int",
        "INT64_TYPE" | "PTRDIFF_TYPE" | "INTPTR_TYPE" => " long",
        "UINT64_TYPE" | "SIZE_TYPE" | "UINTPTR_TYPE" => " unsigned long",
        "SIZE_MAX" => return limit("ULONG_MAX"),
        _ => return None,
    })
}

/// The ranges of the types. They also exist between double underscores, as `__INT_MAX__`.
fn limit(name: &str) -> Option<&'static str> {
    Some(match name {
        "CHAR_BIT" => " 8",
        "CHAR_MAX" | "SCHAR_MAX" => " 127",
        "CHAR_MIN" | "SCHAR_MIN" => " (-127 - 1)",
        "UCHAR_MAX" => " 255",
        "SHRT_MAX" => " 32767",
        "SHRT_MIN" => " (-32767 - 1)",
        "USHRT_MAX" => " 65535",
        "INT_MAX" | "FP_ILOGBNAN" => " 2147483647",
        "INT_MIN" | "FP_ILOGB0" => " (-2147483647 - 1)",
        "UINT_MAX" => " 0xffffffffU",
        "LONG_MAX" => " 0x7fffffffffffffffL",
        "LONG_MIN" => " (-0x7fffffffffffffffL - 1)",
        "ULONG_MAX" => " 0xffffffffffffffffUL",
        "FLT_DIG" => " 6",
        "FLT_MANT_DIG" => " 24",
        "FLT_MAX_10_EXP" => " 38",
        "FLT_MAX_EXP" => " 128",
        "FLT_MIN_10_EXP" => " (-37)",
        "FLT_MIN_EXP" => " (-125)",
        "FLT_RADIX" | "DBL_RADIX" => " 2",
        "FLT_MAX" | "MAXFLOAT" => " 0x1.fffffep127f",
        "FLT_MIN" => " 0x1.0p-126f",
        "FLT_EPSILON" => " 0x1.0p-23f",
        "DBL_DIG" => " 15",
        "DBL_MANT_DIG" => " 53",
        "DBL_MAX_10_EXP" => " 308",
        "DBL_MAX_EXP" => " 1024",
        "DBL_MIN_10_EXP" => " (-307)",
        "DBL_MIN_EXP" => " (-1021)",
        "DBL_MAX" => " 0x1.fffffffffffffp1023",
        "DBL_MIN" => " 0x1.0p-1022",
        "DBL_EPSILON" => " 0x1.0p-52",
        _ => return None,
    })
}

/// The bits of a sampler, and the channel orders and types with the API's values.
fn image(name: &str) -> Option<&'static str> {
    Some(match name {
        "CLK_ADDRESS_NONE" | "CLK_NORMALIZED_COORDS_FALSE" => " 0",
        "CLK_NORMALIZED_COORDS_TRUE" => " 1",
        "CLK_ADDRESS_CLAMP_TO_EDGE" => " 2",
        "CLK_ADDRESS_CLAMP" => " 4",
        "CLK_ADDRESS_REPEAT" => " 6",
        "CLK_ADDRESS_MIRRORED_REPEAT" => " 8",
        "CLK_FILTER_NEAREST" => " 0x10",
        "CLK_FILTER_LINEAR" => " 0x20",
        "CLK_R" => " 0x10B0",
        "CLK_A" => " 0x10B1",
        "CLK_RG" => " 0x10B2",
        "CLK_RA" => " 0x10B3",
        "CLK_RGB" => " 0x10B4",
        "CLK_RGBA" => " 0x10B5",
        "CLK_BGRA" => " 0x10B6",
        "CLK_ARGB" => " 0x10B7",
        "CLK_INTENSITY" => " 0x10B8",
        "CLK_LUMINANCE" => " 0x10B9",
        "CLK_Rx" => " 0x10BA",
        "CLK_RGx" => " 0x10BB",
        "CLK_RGBx" => " 0x10BC",
        "CLK_DEPTH" => " 0x10BD",
        "CLK_sRGB" => " 0x10BF",
        "CLK_sRGBx" => " 0x10C0",
        "CLK_sRGBA" => " 0x10C1",
        "CLK_sBGRA" => " 0x10C2",
        "CLK_ABGR" => " 0x10C3",
        "CLK_SNORM_INT8" => " 0x10D0",
        "CLK_SNORM_INT16" => " 0x10D1",
        "CLK_UNORM_INT8" => " 0x10D2",
        "CLK_UNORM_INT16" => " 0x10D3",
        "CLK_UNORM_SHORT_565" => " 0x10D4",
        "CLK_UNORM_SHORT_555" => " 0x10D5",
        "CLK_UNORM_INT_101010" => " 0x10D6",
        "CLK_SIGNED_INT8" => " 0x10D7",
        "CLK_SIGNED_INT16" => " 0x10D8",
        "CLK_SIGNED_INT32" => " 0x10D9",
        "CLK_UNSIGNED_INT8" => " 0x10DA",
        "CLK_UNSIGNED_INT16" => " 0x10DB",
        "CLK_UNSIGNED_INT32" => " 0x10DC",
        "CLK_HALF_FLOAT" => " 0x10DD",
        "CLK_FLOAT" => " 0x10DE",
        _ => return None,
    })
}
