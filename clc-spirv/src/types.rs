//! A module's types, their layout in memory, and the IR's types that hold their values.
//!
//! An integer of an odd width is zero-extended to the next that the IR has. A `half` is its bits. A vector of truths is
//! one of bytes that are 0 or 1, as any truth is in memory. A vector of pointers is one of their addresses. An array or a
//! struct is the address of private memory that does not change while the value is in use.

use clc_ir::{AccessQualifier, AddressSpace, ImageKind, Scalar, Type};

use crate::error::{Result, refuse, require};
use crate::instruction::Id;

const MAX_BYTES: u64 = 1 << 31;
pub const MAX_LANES: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Bool,
    Int,
    Float,
}

/// A scalar or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub class: Class,
    pub bits: u32,
    pub lanes: u16,
}

impl Number {
    pub const ADDRESS: Self = Self::scalar(Class::Int, 64);

    pub const fn scalar(class: Class, bits: u32) -> Self {
        Self { class, bits, lanes: 1 }
    }

    pub fn is_half(self) -> bool {
        self.class == Class::Float && self.bits == 16
    }

    /// Whether it leaves bits of its holder unused.
    pub fn is_odd(self) -> bool {
        self.bits != self.holder().scalar.bits()
    }

    /// Its type in memory and in calls.
    pub fn holder(self) -> Type {
        let scalar = match (self.class, self.bits) {
            (Class::Float, 32) => Scalar::F32,
            (Class::Float, 64) => Scalar::F64,
            (_, bits) => Scalar::int(bits.next_power_of_two().max(8)),
        };
        Type::new(scalar, self.lanes)
    }

    /// What OpenCL C calls a lane of its holder, if that is signed.
    pub fn element_name(self) -> &'static str {
        match self.holder().scalar {
            _ if self.is_half() => "half",
            Scalar::F32 => "float",
            Scalar::F64 => "double",
            Scalar::I8 => "char",
            Scalar::I16 => "short",
            Scalar::I32 => "int",
            _ => "long",
        }
    }

    pub fn ir(self) -> Type {
        if self.class == Class::Bool && self.lanes == 1 { Type::BOOL } else { self.holder() }
    }
}

#[derive(Debug)]
pub enum Shape {
    Void,
    Scalar(Number),
    /// With the type of a lane.
    Vector(Number, Id),
    Pointer(AddressSpace, Id),
    Array(Id, u32),
    /// Each member's type and offset.
    Struct(Vec<(Id, u32)>),
    Image(ImageKind, AccessQualifier),
    Sampler,
    Event,
    /// Only a pointer can lead to one. This is what to call it.
    Opaque(&'static str),
}

#[derive(Debug)]
pub struct Ty {
    pub shape: Shape,
    pub bytes: u32,
    pub align: u32,
}

impl Ty {
    /// For all but arrays and structs.
    pub fn simple(shape: Shape) -> Self {
        let bytes = match shape {
            Shape::Scalar(number) | Shape::Vector(number, _) => number.holder().bytes().next_power_of_two(),
            Shape::Image(..) => 16,
            Shape::Pointer(..) | Shape::Sampler | Shape::Event => 8,
            _ => 1,
        };
        Self { shape, bytes, align: bytes }
    }

    pub fn array(element_id: Id, element: &Self, length: u64) -> Result<Self> {
        if let Shape::Opaque(what) = element.shape {
            return Ok(Self::simple(Shape::Opaque(what)));
        }
        let bytes = checked_size(length.saturating_mul(element.bytes.into()))?;
        Ok(Self { shape: Shape::Array(element_id, checked_size(length)?), bytes, align: element.align })
    }

    pub fn structure(members: &[(Id, &Self)], is_packed: bool) -> Result<Self> {
        let (mut placed, mut end, mut align) = (Vec::with_capacity(members.len()), 0u64, 1);
        for &(id, member) in members {
            if let Shape::Opaque(what) = member.shape {
                return Ok(Self::simple(Shape::Opaque(what)));
            }
            let own = if is_packed { 1 } else { member.align };
            let offset = checked_size(end.next_multiple_of(own.into()))?;
            placed.push((id, offset));
            (end, align) = (u64::from(offset) + u64::from(member.bytes), align.max(own));
        }
        Ok(Self { shape: Shape::Struct(placed), bytes: checked_size(end.next_multiple_of(align.into()))?, align })
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self.shape, Shape::Array(..) | Shape::Struct(_))
    }

    pub fn as_number(&self) -> Option<Number> {
        if let Shape::Scalar(number) | Shape::Vector(number, _) = self.shape { Some(number) } else { None }
    }

    pub fn number(&self) -> Result<Number> {
        self.ir()?;
        let Some(number) = self.as_number() else { refuse!("a scalar or a vector is needed") };
        Ok(number)
    }

    pub fn of_class(&self, class: Class) -> Result<Number> {
        let number = self.number()?;
        require!(number.class == class, "a type of class {class:?} is needed, not of {:?}", number.class);
        Ok(number)
    }

    /// Its space and its target.
    pub fn pointer(&self) -> Result<(AddressSpace, Id)> {
        let Shape::Pointer(space, target) = self.shape else { refuse!("a pointer is needed") };
        Ok((space, target))
    }

    /// The type and the offset of an element, a lane or a member.
    pub fn part(&self, index: u64) -> Result<(Id, u32)> {
        let found = match self.shape {
            Shape::Struct(ref members) => members.get(index as usize).copied(),
            Shape::Array(element, length) if index < length.into() => {
                Some((element, self.bytes / length * index as u32))
            }
            Shape::Vector(number, lane) if index < number.lanes.into() => {
                Some((lane, number.holder().scalar.bytes() * index as u32))
            }
            _ => None,
        };
        let Some(part) = found else { refuse!("the type has no part {index}") };
        Ok(part)
    }

    pub fn ir(&self) -> Result<Type> {
        Ok(match self.shape {
            Shape::Void => Type::VOID,
            Shape::Scalar(number) | Shape::Vector(number, _) => number.ir(),
            Shape::Pointer(space, _) => Type::ptr(space),
            Shape::Array(..) | Shape::Struct(_) => Type::ptr(AddressSpace::Private),
            Shape::Image(..) => Type::new(Scalar::I64, 2),
            Shape::Sampler => Type::I32,
            Shape::Event => Type::I64,
            Shape::Opaque(what) => refuse!("{what} is not supported here"),
        })
    }

    /// Its type in memory and in calls.
    pub fn holder(&self) -> Result<Type> {
        self.as_number().map_or_else(|| self.ir(), |number| Ok(number.holder()))
    }
}

/// As it ends a name in OpenCL C.
pub fn width(lanes: u16) -> String {
    if lanes > 1 { lanes.to_string() } else { String::new() }
}

fn checked_size(bytes: u64) -> Result<u32> {
    require!(bytes < MAX_BYTES, "the type is larger than the limit of {} GiB", MAX_BYTES >> 30);
    Ok(bytes as u32)
}
