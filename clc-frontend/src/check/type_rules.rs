//! Which types may be derived from which, and the types that have names without being declared.

use clc_ir::{AccessQualifier, AddressSpace, ImageKind};

use super::{Checker, Declarator};
use crate::extensions::Language;
use crate::library::Element;
use crate::source::Loc;
use crate::tree::{ExprId, Qualified, Qualifiers, Signature, Type, element_bytes};

/// The size of the largest type.
pub const MAX_TYPE_BYTES: u32 = 1 << 30;

pub fn is_vector_length(lanes: i128) -> bool {
    matches!(lanes, 2 | 3 | 4 | 8 | 16)
}

/// With the first version that has it. A program may declare these names anew, as programs shared with a C host do.
pub fn predefined_type(name: &str) -> Option<(Type, Language)> {
    let extended = match name {
        "image2d_depth_t" => Element::Image(ImageKind::Image2dDepth, AccessQualifier::ReadOnly),
        "image2d_array_depth_t" => Element::Image(ImageKind::Image2dArrayDepth, AccessQualifier::ReadOnly),
        "memory_order" | "memory_scope" | "atomic_flag" => return Some((Type::INT, Language::Modern)),
        _ => {
            let plain = name.strip_prefix("atomic_");
            let ty = original_type(plain.unwrap_or(name))?;
            return match ty.element() {
                _ if plain.is_some() => {
                    Some((ty, Language::Modern)).filter(|_| ty.is_number() && element_bytes(ty.element()) >= 4)
                }
                Element::Half => Some((ty, Language::Extended)),
                _ => Some((ty, Language::Original)),
            };
        }
    };
    Some((Type::scalar(extended), Language::Extended))
}

fn original_type(name: &str) -> Option<Type> {
    let image = |kind| Some(Type::scalar(Element::Image(kind, AccessQualifier::ReadOnly)));
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let element = match stem {
        "char" => Element::Char,
        "uchar" => Element::UChar,
        "short" => Element::Short,
        "ushort" => Element::UShort,
        "int" => Element::Int,
        "uint" => Element::UInt,
        "long" => Element::Long,
        "ulong" => Element::ULong,
        "half" => Element::Half,
        "float" => Element::Float,
        "double" => Element::Double,
        _ => {
            return match name {
                "size_t" | "uintptr_t" => Some(Type::ULONG),
                "ptrdiff_t" | "intptr_t" => Some(Type::LONG),
                "cl_mem_fence_flags" => Some(Type::UINT),
                "event_t" => Some(Type::EVENT),
                "sampler_t" => Some(Type::SAMPLER),
                "image1d_t" => image(ImageKind::Image1d),
                "image1d_buffer_t" => image(ImageKind::Image1dBuffer),
                "image1d_array_t" => image(ImageKind::Image1dArray),
                "image2d_t" => image(ImageKind::Image2d),
                "image2d_array_t" => image(ImageKind::Image2dArray),
                "image3d_t" => image(ImageKind::Image3d),
                _ => None,
            };
        }
    };
    match &name[stem.len()..] {
        "" => Some(Type::scalar(element)),
        lanes @ ("2" | "3" | "4" | "8" | "16") => Some(Type::Basic(element, lanes.parse().ok()?)),
        _ => None,
    }
}

impl Checker<'_> {
    pub(super) fn bad_type(&mut self, loc: Loc, message: &str, ty: Type) -> Qualified {
        self.fail_on(loc, message, ty);
        Type::Error.into()
    }

    pub fn qualify(&mut self, mut ty: Qualified, added: Qualifiers, loc: Loc) -> Qualified {
        let own = &mut ty.qualifiers;
        if own.space.zip(added.space).is_some_and(|(a, b)| a != b) {
            self.error(loc, "multiple address spaces specified for type");
        }
        own.is_const |= added.is_const;
        own.is_volatile |= added.is_volatile;
        own.is_restrict |= added.is_restrict;
        own.space = own.space.or(added.space);
        if added.is_restrict && !self.tree.types.innermost(ty.ty).is_pointer() {
            self.fail_on(loc, "restrict requires a pointer ({} is invalid)", ty.ty);
        }
        ty
    }

    pub fn pointer_type(&mut self, mut target: Qualified, loc: Loc) -> Qualified {
        if self.is_modern() && !self.tree.is_library {
            target.qualifiers.space.get_or_insert(AddressSpace::Generic);
        }
        match target.ty {
            Type::Error => Type::Error.into(),
            Type::Function(_) => self.bad_type(loc, "pointers to functions are not allowed", target.ty),
            ty if ty.is_image() || ty == Type::SAMPLER => self.bad_type(loc, "pointer to type {} is invalid", ty),
            ty => {
                if ty == Type::EVENT && !target.space().reaches_slots() {
                    self.breach(loc, "OpenCL allows an event only in private memory");
                }
                self.tree.types.pointer_to(target).into()
            }
        }
    }

    pub fn array_type(&mut self, element: Qualified, length: Option<ExprId>, loc: Loc) -> Qualified {
        let Some(length) = length else { return self.sized_array_type(element, None, loc) };
        let length = self.rvalue(length);
        match self.known_integer(length) {
            Some(..0) => self.bad_type(self.loc(length), "array size is negative", element.ty),
            Some(count) => self.sized_array_type(element, Some(count as u64), loc),
            None if self.ty(length).is_integer() => {
                self.bad_type(self.loc(length), "variable length arrays are not supported in OpenCL", element.ty)
            }
            None => self.bad_type(self.loc(length), "size of array has non-integer type {}", self.ty(length)),
        }
    }

    pub(super) fn sized_array_type(&mut self, element: Qualified, length: Option<u64>, loc: Loc) -> Qualified {
        let ty = element.ty;
        if ty == Type::Error || !self.tree.types.is_complete(ty) {
            return self.bad_type(loc, "array has incomplete element type {}", ty);
        }
        if ty.is_image() || ty == Type::SAMPLER {
            return self.bad_type(loc, "array of {} type is invalid in OpenCL", ty);
        }
        let count = length.unwrap_or(0);
        if count.saturating_mul(self.tree.types.bytes(ty).max(1).into()) > MAX_TYPE_BYTES.into() {
            let message = format!("array is too large ({count} elements of {{}}): the limit for a type is 1 GiB");
            return self.bad_type(loc, &message, ty);
        }
        let array = self.tree.types.array_of(element, length.map(|length| length as u32));
        Qualified { ty: array, qualifiers: Qualifiers { align_shift: None, ..element.qualifiers } }
    }

    /// A declarator's base type, which `ext_vector_type` or `vector_size` makes a vector.
    pub fn base_type(&mut self, declarator: &Declarator) -> Qualified {
        let Declarator { ty: element, loc, ref attributes, .. } = *declarator;
        let from_bytes = attributes.vector_bytes.map(|bytes| bytes / self.tree.types.bytes(element.ty).max(1));
        let Some(lanes) = attributes.vector_lanes.or(from_bytes) else { return element };
        match element.ty {
            ty if !ty.is_number() || ty == Type::BOOL => self.bad_type(loc, "invalid vector element type {}", ty),
            ty if !is_vector_length(lanes.into()) => {
                self.bad_type(loc, "a vector of {} must have 2, 3, 4, 8 or 16 elements", ty)
            }
            ty => element.with_type(Type::Basic(ty.element(), lanes as u8)),
        }
    }

    pub fn function_type(&mut self, result: Qualified, params: &[Declarator], variadic: bool, loc: Loc) -> Qualified {
        if !result.space().is_private() {
            self.error(loc, "return value cannot be qualified with address space");
        }
        let result = match result.ty {
            ty if ty.is_image() || matches!(ty, Type::Array(_) | Type::Function(_)) || self.is_stored_half(ty) => {
                self.bad_type(loc, "function cannot return type {}", ty).ty
            }
            ty => ty,
        };
        if result == Type::SAMPLER {
            self.breach(loc, "OpenCL does not allow a function to return a sampler");
        }
        let params = params.iter().map(|param| param.ty.ty).collect();
        Type::Function(self.tree.types.signatures.push(Signature { result, params, is_variadic: variadic })).into()
    }

    /// A parameter's type, in which an array stands for a pointer.
    pub fn parameter_type(&mut self, ty: Qualified, loc: Loc) -> Qualified {
        if let Some(element) = self.tree.types.element_of(ty) {
            return self.pointer_type(element, loc);
        }
        match ty.ty {
            Type::Function(_) => self.pointer_type(ty, loc),
            other if other == Type::VOID || self.is_stored_half(other) => {
                self.bad_type(loc, "declaring a parameter of type {} is not allowed", ty.ty)
            }
            other if other.is_image() => {
                self.restrict_image(ty, loc);
                other.into()
            }
            _ if !ty.space().is_private() => {
                self.bad_type(loc, "parameter may not be qualified with an address space", ty.ty)
            }
            _ => ty,
        }
    }

    /// The type of an operand that is not evaluated.
    pub fn type_of(&mut self, expr: ExprId) -> Qualified {
        self.count_read(expr);
        let mut ty = self.tree.exprs[expr].ty;
        ty.qualifiers.space = ty.qualifiers.space.filter(|&space| !space.reaches_slots());
        ty
    }

    pub fn size_of(&mut self, ty: Qualified, loc: Loc) -> ExprId {
        self.measure(ty, self.tree.types.bytes(ty.ty), "sizeof", loc)
    }

    pub fn align_of(&mut self, ty: Qualified, loc: Loc) -> ExprId {
        self.measure(ty, self.tree.types.align(ty), "alignof", loc)
    }

    fn measure(&mut self, ty: Qualified, bytes: u32, operator: &str, loc: Loc) -> ExprId {
        if ty.ty == Type::Error || !self.tree.types.is_complete(ty.ty) {
            return self.fail_on(loc, &format!("invalid application of '{operator}' to incomplete type {{}}"), ty.ty);
        }
        self.constant(bytes.into(), Type::ULONG, loc)
    }

    pub fn vec_step(&mut self, ty: Qualified, loc: Loc) -> ExprId {
        if !ty.ty.has_numbers() && ty.ty != Type::VOID {
            return self.fail_on(loc, "'vec_step' requires built-in scalar or vector type, {} invalid", ty.ty);
        }
        self.constant(ty.ty.lanes().next_power_of_two().into(), Type::INT, loc)
    }
}
