//! The types of OpenCL C and their layout. Derived types are interned, so that equal types compare equal.

use clc_ir::{AddressSpace, Scalar};
use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::interner::Symbol;
use crate::library::{self, Element};
use crate::source::Loc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PointeeId(u32);
entity_impl!(PointeeId, "pointee");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ArrayId(u32);
entity_impl!(ArrayId, "array");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RecordId(u32);
entity_impl!(RecordId, "record");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SignatureId(u32);
entity_impl!(SignatureId, "signature");

/// An enumeration is its integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Of something already reported. It fits everywhere, so that one mistake gives one message.
    Error,
    /// `void`, a scalar, a vector with this many lanes, or an opaque type.
    Basic(Element, u8),
    Pointer(PointeeId),
    Array(ArrayId),
    Record(RecordId),
    Function(SignatureId),
}

impl Type {
    pub const VOID: Self = Self::scalar(Element::Void);
    pub const BOOL: Self = Self::scalar(Element::Bool);
    pub const CHAR: Self = Self::scalar(Element::Char);
    pub const UCHAR: Self = Self::scalar(Element::UChar);
    pub const INT: Self = Self::scalar(Element::Int);
    pub const UINT: Self = Self::scalar(Element::UInt);
    pub const LONG: Self = Self::scalar(Element::Long);
    pub const ULONG: Self = Self::scalar(Element::ULong);
    pub const HALF: Self = Self::scalar(Element::Half);
    pub const FLOAT: Self = Self::scalar(Element::Float);
    pub const DOUBLE: Self = Self::scalar(Element::Double);
    pub const EVENT: Self = Self::scalar(Element::Event);
    pub const SAMPLER: Self = Self::scalar(Element::Sampler);

    pub const fn scalar(element: Element) -> Self {
        Self::Basic(element, 1)
    }

    /// The type of a lane. A pointer's is that of its address.
    pub const fn element(self) -> Element {
        match self {
            Self::Basic(element, _) => element,
            Self::Pointer(_) => Element::ULong,
            _ => Element::Other,
        }
    }

    pub const fn lanes(self) -> u8 {
        if let Self::Basic(_, lanes) = self { lanes } else { 1 }
    }

    pub const fn is_vector(self) -> bool {
        self.lanes() > 1
    }

    /// An integer or `bool`, or a vector of integers.
    pub const fn has_integers(self) -> bool {
        matches!(self, Self::Basic(element, _) if element.is_integer() || matches!(element, Element::Bool))
    }

    pub const fn has_floats(self) -> bool {
        self.element().is_float()
    }

    pub const fn has_numbers(self) -> bool {
        self.has_integers() || self.has_floats()
    }

    pub const fn is_integer(self) -> bool {
        self.has_integers() && !self.is_vector()
    }

    pub const fn is_number(self) -> bool {
        self.has_numbers() && !self.is_vector()
    }

    pub const fn is_pointer(self) -> bool {
        matches!(self, Self::Pointer(_))
    }

    /// Whether it can be a condition.
    pub const fn is_scalar(self) -> bool {
        self.is_number() || self.is_pointer()
    }

    pub const fn is_aggregate(self) -> bool {
        matches!(self, Self::Array(_) | Self::Record(_))
    }

    pub const fn is_image(self) -> bool {
        matches!(self, Self::Basic(Element::Image(..), _))
    }

    /// What comparing two values of this type gives.
    pub fn truth(self) -> Self {
        match self {
            Self::Basic(element, lanes @ 2..) => Self::Basic(Element::integer(element.scalar().bits(), true), lanes),
            _ => Self::INT,
        }
    }
}

pub fn element_bytes(element: Element) -> u32 {
    match element {
        Element::Image(..) => 16,
        _ => element.scalar().bytes().max(1),
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    pub space: Option<AddressSpace>,
    /// The logarithm of an alignment that replaces the type's own: from a typedef's attribute, or a packed struct.
    pub align_shift: Option<u8>,
}

/// An array's qualifiers stand on the array, and pass to its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Qualified {
    pub ty: Type,
    pub qualifiers: Qualifiers,
}

impl From<Type> for Qualified {
    fn from(ty: Type) -> Self {
        Self { ty, qualifiers: Qualifiers::default() }
    }
}

impl Qualified {
    pub fn space(self) -> AddressSpace {
        self.qualifiers.space.unwrap_or(AddressSpace::Private)
    }

    pub fn with_type(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    pub fn in_space(mut self, space: AddressSpace) -> Self {
        self.qualifiers.space = Some(space);
        self
    }

    pub fn aligned(mut self, align: u32) -> Self {
        self.qualifiers.align_shift = Some(align.trailing_zeros() as u8);
        self
    }

    pub fn is_read_only(self) -> bool {
        self.qualifiers.is_const || self.space().is_read_only()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Array {
    pub element: Type,
    innermost: Type,
    pub length: Option<u32>,
    pub element_bytes: u32,
    pub align: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// An anonymous struct or union has none.
    pub name: Option<Symbol>,
    pub ty: Qualified,
    pub offset: u32,
}

#[derive(Debug, Default)]
pub struct Record {
    /// As messages give it: `struct point`, or a typedef's name.
    pub name: Option<String>,
    pub is_union: bool,
    pub is_complete: bool,
    pub fields: Vec<Field>,
    /// The field that has each name, or that holds it as an anonymous member.
    pub by_name: FxHashMap<Symbol, usize>,
    /// A field, at any depth, that a kernel's argument may not have.
    pub unknown_to_host: Option<Loc>,
    pub bytes: u32,
    pub align: u32,
}

#[derive(Debug)]
pub struct Signature {
    pub result: Type,
    pub params: Vec<Type>,
    pub is_variadic: bool,
}

#[derive(Default)]
pub struct Types {
    pub arrays: PrimaryMap<ArrayId, Array>,
    pub records: PrimaryMap<RecordId, Record>,
    pub signatures: PrimaryMap<SignatureId, Signature>,
    pointees: PrimaryMap<PointeeId, Qualified>,
    interned_pointees: FxHashMap<Qualified, PointeeId>,
    interned_arrays: FxHashMap<Array, ArrayId>,
}

impl Types {
    pub fn pointer_to(&mut self, target: Qualified) -> Type {
        let target = target.in_space(target.space());
        Type::Pointer(*self.interned_pointees.entry(target).or_insert_with(|| self.pointees.push(target)))
    }

    pub fn pointee(&self, pointer: Type) -> Option<Qualified> {
        if let Type::Pointer(id) = pointer { Some(self.pointees[id]) } else { None }
    }

    /// The caller has checked that the size fits.
    pub fn array_of(&mut self, element: Qualified, length: Option<u32>) -> Type {
        let array = Array {
            element: element.ty,
            innermost: self.innermost(element.ty),
            length,
            element_bytes: self.bytes(element.ty),
            align: self.align(element),
        };
        Type::Array(*self.interned_arrays.entry(array).or_insert_with(|| self.arrays.push(array)))
    }

    pub fn is_complete(&self, ty: Type) -> bool {
        match ty {
            Type::Array(id) => self.arrays[id].length.is_some(),
            Type::Record(id) => self.records[id].is_complete,
            Type::Function(_) => false,
            _ => ty != Type::VOID,
        }
    }

    /// `void` has one byte, as in GNU C, and other incomplete types have none.
    pub fn bytes(&self, ty: Type) -> u32 {
        match ty {
            Type::Basic(element, lanes) => element_bytes(element) * u32::from(lanes).next_power_of_two(),
            Type::Pointer(_) => 8,
            Type::Array(id) => self.arrays[id].element_bytes * self.arrays[id].length.unwrap_or(0),
            Type::Record(id) => self.records[id].bytes,
            Type::Error | Type::Function(_) => 1,
        }
    }

    pub fn align(&self, ty: Qualified) -> u32 {
        match (ty.qualifiers.align_shift, ty.ty) {
            (Some(shift), _) => 1 << shift,
            (None, Type::Array(id)) => self.arrays[id].align,
            (None, Type::Record(id)) => self.records[id].align.max(1),
            (None, other) => self.bytes(other),
        }
    }

    /// The type of a part of `whole` that lies at a multiple of `offset`: it inherits qualifiers, and loses alignment.
    pub fn part_of(&self, whole: Qualified, mut part: Qualified, offset: u32) -> Qualified {
        part.qualifiers.is_const |= whole.qualifiers.is_const;
        part.qualifiers.is_volatile |= whole.qualifiers.is_volatile;
        part.qualifiers.space = whole.qualifiers.space;
        let align = 1 << (self.align(whole) | offset).trailing_zeros();
        if align < self.align(part) { part.aligned(align) } else { part }
    }

    pub fn element_of(&self, array: Qualified) -> Option<Qualified> {
        let Type::Array(id) = array.ty else { return None };
        Some(self.part_of(array, self.arrays[id].element.into(), self.arrays[id].element_bytes))
    }

    /// What is left when every array dimension is taken away.
    pub fn innermost(&self, ty: Type) -> Type {
        if let Type::Array(id) = ty { self.arrays[id].innermost } else { ty }
    }

    /// Whether two types are the same but for alignment and unknown array lengths.
    pub fn compatible(&self, mut a: Type, mut b: Type) -> bool {
        loop {
            (a, b) = match (a, b) {
                _ if a == b => return true,
                (Type::Pointer(a), Type::Pointer(b)) => {
                    let (a, b) = (self.pointees[a], self.pointees[b]);
                    let meaning = |of: Qualified| (of.is_read_only(), of.qualifiers.is_volatile, of.space());
                    if meaning(a) != meaning(b) {
                        return false;
                    }
                    (a.ty, b.ty)
                }
                (Type::Array(a), Type::Array(b)) => {
                    let (a, b) = (self.arrays[a], self.arrays[b]);
                    if a.length.zip(b.length).is_some_and(|(a, b)| a != b) {
                        return false;
                    }
                    (a.element, b.element)
                }
                _ => return a == Type::Error || b == Type::Error,
            };
        }
    }

    /// The type of the IR value that stands for one. An aggregate is an address, and a `bool` is a byte.
    pub fn ir(&self, ty: Type) -> clc_ir::Type {
        match ty {
            Type::BOOL => clc_ir::Type::I8,
            Type::Basic(element, lanes) => library::Ty::new(element, lanes).ir(),
            Type::Pointer(id) => clc_ir::Type::ptr(self.pointees[id].space()),
            Type::Array(_) | Type::Record(_) => clc_ir::Type::ptr(AddressSpace::Private),
            Type::Error | Type::Function(_) => clc_ir::Type::new(Scalar::Void, 1),
        }
    }

    /// The type as the built-in library knows it.
    pub fn for_library(&self, ty: Type) -> library::Ty {
        let target = self.pointee(ty);
        let (element, lanes) = match target.map_or(ty, |target| target.ty) {
            Type::Basic(element, lanes) => (element, lanes),
            _ => (Element::Other, 1),
        };
        let pointer = target.map(|target| library::Pointer {
            space: target.space(),
            is_const: target.qualifiers.is_const,
            is_volatile: target.qualifiers.is_volatile,
        });
        library::Ty { element, lanes, pointer }
    }

    /// As it would be written in a cast.
    pub fn describe(&self, mut ty: Qualified) -> String {
        const LONGEST: usize = 200;
        let mut declarator = String::new();
        let base = loop {
            match ty.ty {
                _ if declarator.len() > LONGEST => break "...".to_owned(),
                Type::Pointer(id) => {
                    declarator.insert_str(0, if ty.qualifiers.is_const { "*const" } else { "*" });
                    ty = self.pointees[id];
                }
                Type::Array(id) => {
                    if declarator.starts_with('*') {
                        declarator = format!("({declarator})");
                    }
                    let length = self.arrays[id].length.map(|length| length.to_string()).unwrap_or_default();
                    declarator = format!("{declarator}[{length}]");
                    ty.ty = self.arrays[id].element;
                }
                Type::Basic(element, lanes) => break library::Ty::new(element, lanes).to_string(),
                Type::Record(id) => {
                    let Record { name, is_union, .. } = &self.records[id];
                    let unnamed = if *is_union { "union (unnamed)" } else { "struct (unnamed)" };
                    break name.as_deref().unwrap_or(unnamed).to_owned();
                }
                Type::Function(_) => break "function".to_owned(),
                Type::Error => break "int".to_owned(),
            }
        };
        let space = ty.qualifiers.space.filter(|&space| !space.is_private());
        let space = space.map(|space| format!("__{}", library::space_name(space)));
        let words = [
            ty.qualifiers.is_const.then_some("const"),
            ty.qualifiers.is_volatile.then_some("volatile"),
            space.as_deref(),
            Some(&base),
            Some(declarator.as_str()).filter(|text| !text.is_empty()),
        ];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}
