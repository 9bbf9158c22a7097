//! The types that built-in functions take and give.

use std::fmt;

use clc_ir::{AccessQualifier, AddressSpace, ImageKind, Scalar, Type};

/// `size_t` is `ULong`, and an enumeration is its integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Void,
    Bool,
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
    /// An `I64` in the IR.
    Event,
    Sampler,
    Image(ImageKind, AccessQualifier),
    /// A struct, a union, or the pointer or array that a pointer points to. No built-in takes one.
    Other,
}

impl Element {
    pub fn integer(bits: u32, signed: bool) -> Self {
        let (signed_type, unsigned_type) = match bits {
            8 => (Self::Char, Self::UChar),
            16 => (Self::Short, Self::UShort),
            32 => (Self::Int, Self::UInt),
            _ => (Self::Long, Self::ULong),
        };
        if signed { signed_type } else { unsigned_type }
    }

    pub const fn is_integer(self) -> bool {
        use Element::*;
        matches!(self, Char | UChar | Short | UShort | Int | UInt | Long | ULong)
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::Half | Self::Float | Self::Double)
    }

    pub const fn is_signed(self) -> bool {
        matches!(self, Self::Char | Self::Short | Self::Int | Self::Long)
    }

    /// Orders numbers as the usual arithmetic conversions do.
    pub const fn rank(self) -> (bool, u32, bool) {
        (self.is_float(), self.scalar().bits(), !self.is_signed())
    }

    /// The IR's type for one lane. A `half` is its bits.
    pub const fn scalar(self) -> Scalar {
        match self {
            Self::Void | Self::Other => Scalar::Void,
            Self::Bool => Scalar::Bool,
            Self::Char | Self::UChar => Scalar::I8,
            Self::Short | Self::UShort | Self::Half => Scalar::I16,
            Self::Int | Self::UInt | Self::Sampler => Scalar::I32,
            Self::Long | Self::ULong | Self::Event | Self::Image(..) => Scalar::I64,
            Self::Float => Scalar::F32,
            Self::Double => Scalar::F64,
        }
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Void => "void",
            Self::Bool => "bool",
            Self::Char => "char",
            Self::UChar => "uchar",
            Self::Short => "short",
            Self::UShort => "ushort",
            Self::Int => "int",
            Self::UInt => "uint",
            Self::Long => "long",
            Self::ULong => "ulong",
            Self::Half => "half",
            Self::Float => "float",
            Self::Double => "double",
            Self::Event => "event_t",
            Self::Sampler => "sampler_t",
            Self::Image(ImageKind::Image1d, _) => "image1d_t",
            Self::Image(ImageKind::Image1dBuffer, _) => "image1d_buffer_t",
            Self::Image(ImageKind::Image1dArray, _) => "image1d_array_t",
            Self::Image(ImageKind::Image2d, _) => "image2d_t",
            Self::Image(ImageKind::Image2dArray, _) => "image2d_array_t",
            Self::Image(ImageKind::Image3d, _) => "image3d_t",
            Self::Image(ImageKind::Image2dDepth, _) => "image2d_depth_t",
            Self::Image(ImageKind::Image2dArrayDepth, _) => "image2d_array_depth_t",
            Self::Other => "struct",
        }
    }
}

/// The address space and qualifiers of a pointer's target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub space: AddressSpace,
    pub is_const: bool,
    pub is_volatile: bool,
}

/// A scalar (one lane), a vector, or a pointer to either.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    pub element: Element,
    pub lanes: u8,
    pub pointer: Option<Pointer>,
}

impl Ty {
    pub const fn new(element: Element, lanes: u8) -> Self {
        Self { element, lanes, pointer: None }
    }

    /// The type of the IR value that holds one.
    pub const fn ir(self) -> Type {
        match (self.pointer, self.element) {
            (Some(pointer), _) => Type::ptr(pointer.space),
            (None, Element::Image(..)) => Type::new(Scalar::I64, 2),
            (None, element) => Type::new(element.scalar(), self.lanes as u16),
        }
    }
}

pub fn space_name(space: AddressSpace) -> &'static str {
    match space {
        AddressSpace::Private => "private",
        AddressSpace::Global => "global",
        AddressSpace::Constant => "constant",
        AddressSpace::Local => "local",
        AddressSpace::Generic => "generic",
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Pointer { space, is_const, is_volatile }) = self.pointer {
            out.write_str(if is_const { "const " } else { "" })?;
            out.write_str(if is_volatile { "volatile " } else { "" })?;
            write!(out, "{} ", space_name(space))?;
        }
        if let Element::Image(_, access) = self.element {
            out.write_str(match access {
                AccessQualifier::ReadOnly => "read_only ",
                AccessQualifier::WriteOnly => "write_only ",
                AccessQualifier::ReadWrite => "read_write ",
            })?;
        }
        out.write_str(self.element.name())?;
        if self.lanes > 1 {
            write!(out, "{}", self.lanes)?;
        }
        out.write_str(if self.pointer.is_some() { " *" } else { "" })
    }
}
