//! What the runtime and the back end need to know of a kernel's declaration.

use crate::{AddressSpace, FuncId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageKind {
    Image1d,
    Image1dBuffer,
    Image1dArray,
    Image2d,
    Image2dArray,
    Image3d,
    /// Only types have these two. An argument for one is an `Image2d` or an `Image2dArray`.
    Image2dDepth,
    Image2dArrayDepth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AccessQualifier {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

/// Each parameter of a kernel is one parameter of its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// A scalar or vector of this size, with three lanes padded to four.
    Value {
        bytes: u32,
    },
    /// A struct or union. The function takes a `constant` pointer to it, and makes its own copy.
    Aggregate {
        bytes: u32,
        align: u32,
    },
    Pointer(AddressSpace),
    /// Two `I64` lanes, here and wherever an image is passed: the address of its descriptor, and its format.
    Image(ImageKind, AccessQualifier),
    /// An `I32` of `CLK_` bits.
    Sampler,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub kind: ParameterKind,
    pub name: String,
    /// As `CL_KERNEL_ARG_TYPE_NAME` gives it.
    pub type_name: String,
    /// Whether a pointer's target is `const`.
    pub is_const: bool,
    /// Whether a pointer's target is `volatile`.
    pub is_volatile: bool,
    pub is_restrict: bool,
}

pub const SUB_GROUP_SIZES: [u16; 5] = [4, 8, 16, 32, 64];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    /// For people to read.
    pub name: String,
    /// The name that the application uses, if that is mangled.
    pub symbol: Option<String>,
    pub function: FuncId,
    pub parameters: Vec<Parameter>,
    pub required_group_size: Option<[u32; 3]>,
    /// One of `SUB_GROUP_SIZES`.
    pub required_sub_group_size: Option<u16>,
    /// Whether the group size need not divide a launch.
    pub allows_partial_groups: bool,
    /// As `CL_KERNEL_ATTRIBUTES` gives them.
    pub attributes: String,
    /// False under `-cl-opt-disable`.
    pub optimise: bool,
    /// True under `-g -cl-opt-disable`.
    pub is_debugged: bool,
    /// It sets up the program's variables, so it must run once before any other.
    pub is_constructor: bool,
    /// True under `-cl-denorms-are-zero`.
    pub flush_denormals: bool,
}

impl Kernel {
    /// As the application has it.
    pub fn symbol(&self) -> &str {
        self.symbol.as_deref().unwrap_or(&self.name)
    }

    /// It is the same on every processor, so that results are.
    pub fn sub_group_size(&self) -> u16 {
        self.required_sub_group_size.unwrap_or(16)
    }
}

impl ImageKind {
    pub fn of_argument(self) -> Self {
        match self {
            Self::Image2dDepth => Self::Image2d,
            Self::Image2dArrayDepth => Self::Image2dArray,
            other => other,
        }
    }
}
