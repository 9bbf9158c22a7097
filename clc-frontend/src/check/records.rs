//! Structs, unions and enumerations.

use super::checker::Tag;
use super::type_rules::MAX_TYPE_BYTES;
use super::{Attributes, Checker, Meaning, Member, TagKind};
use crate::interner::Symbol;
use crate::library::Element;
use crate::source::Loc;
use crate::tree::{ExprId, Field, Qualified, Record, RecordId, Type, fold};

/// The enumerators read so far.
#[derive(Default)]
pub struct Enumeration {
    values: Vec<(Symbol, i128, Loc)>,
}

impl Checker<'_> {
    fn new_tag(&mut self, kind: TagKind, name: Option<Symbol>) -> Type {
        if kind == TagKind::Enum {
            return Type::UINT;
        }
        let name = name.map(|name| format!("{} {}", kind.keyword(), self.text(name)));
        Type::Record(self.tree.types.records.push(Record {
            name,
            is_union: kind == TagKind::Union,
            ..Record::default()
        }))
    }

    /// The type that `struct name` means. Standing `alone`, it declares a new one in the innermost scope.
    pub fn use_tag(&mut self, kind: TagKind, name: Symbol, alone: bool, loc: Loc) -> Type {
        let known = if alone { self.tags.get_here(name).map(|entry| entry.meaning) } else { self.tags.get(name) };
        if let Some(tag) = known {
            if tag.kind != kind {
                self.error(loc, format!("'{}' was declared with '{}' before", self.text(name), tag.kind.keyword()));
            }
            return tag.ty;
        }
        let ty = self.new_tag(kind, Some(name));
        self.tags.bind(name, Tag { kind, ty, is_defined: false }, loc);
        ty
    }

    /// The type whose body follows.
    pub fn define_tag(&mut self, kind: TagKind, name: Option<Symbol>, loc: Loc) -> Type {
        let Some(name) = name else { return self.new_tag(kind, None) };
        let ty = match self.tags.get_here(name) {
            Some(entry) if entry.meaning.kind == kind && !entry.meaning.is_defined => entry.meaning.ty,
            Some(entry) => {
                self.redefinition(name, loc, entry.loc);
                self.new_tag(kind, Some(name))
            }
            None => self.new_tag(kind, Some(name)),
        };
        self.tags.bind(name, Tag { kind, ty, is_defined: true }, loc);
        ty
    }

    fn member_type(&mut self, member: &Member, is_last: bool) -> Qualified {
        let (ty, loc) = (member.ty.ty, member.loc);
        let is_flexible = is_last && matches!(ty, Type::Array(_));
        if !self.tree.types.is_complete(ty) && !is_flexible {
            self.bad_type(loc, "field has incomplete type {}", ty)
        } else if ty.is_image() || matches!(ty, Type::SAMPLER | Type::EVENT) {
            self.bad_type(loc, "the {} type cannot be used to declare a structure or union field", ty)
        } else if !member.ty.space().is_private() {
            self.bad_type(loc, "field may not be qualified with an address space", ty)
        } else {
            if !self.tree.types.is_complete(ty) {
                self.tolerated_breach(loc, "OpenCL does not allow a flexible array member");
            }
            member.ty
        }
    }

    /// Lays the members out. `pack` is the limit on their alignment that `#pragma pack` sets.
    pub fn complete_record(&mut self, id: RecordId, members: &[Member], attributes: &Attributes, pack: Option<u32>) {
        let mut record = Record { is_complete: true, align: attributes.align.unwrap_or(1), ..Record::default() };
        record.is_union = self.tree.types.records[id].is_union;
        for (index, member) in members.iter().enumerate() {
            let mut ty = self.member_type(member, index + 1 == members.len());
            let own = if attributes.is_packed || member.attributes.is_packed { 1 } else { self.tree.types.align(ty) };
            let align = own.max(member.attributes.align.unwrap_or(1)).min(pack.unwrap_or(u32::MAX));
            let mut offset = if record.is_union { 0 } else { record.bytes.next_multiple_of(align) };
            if offset.saturating_add(self.tree.types.bytes(ty.ty)) > MAX_TYPE_BYTES {
                ty = self.bad_type(member.loc, "struct is too large: the limit for a type is 1 GiB", ty.ty);
                offset = 0;
            }
            record.bytes = record.bytes.max(offset + self.tree.types.bytes(ty.ty));
            record.align = record.align.max(align);
            record.unknown_to_host = record.unknown_to_host.or(self.field_unknown_to_host(member));
            record.fields.push(Field { name: member.name, ty, offset });
            let mut names: Vec<Symbol> = member.name.into_iter().collect();
            if let (None, Type::Record(inner)) = (member.name, ty.ty) {
                names.extend(self.tree.types.records[inner].by_name.keys());
            }
            for name in names {
                if let Some(previous) = record.by_name.insert(name, index) {
                    self.error(member.loc, format!("duplicate member '{}'", self.text(name)));
                    self.note(members[previous].loc, "previous declaration is here");
                }
            }
        }
        record.bytes = record.bytes.next_multiple_of(record.align);
        record.name = self.tree.types.records[id].name.take();
        self.tree.types.records[id] = record;
    }

    pub fn add_enumerator(&mut self, list: &mut Enumeration, name: Symbol, value: Option<ExprId>, loc: Loc) {
        let next = list.values.last().map_or(0, |&(_, previous, _)| previous + 1);
        let number = value.and_then(|value| self.integer_constant(value, "an enumerator's value")).unwrap_or(next);
        let element = [Element::Int, Element::UInt, Element::Long].into_iter().find(|&ty| fold::fits(ty, number));
        self.bind(name, Meaning::Enumerator(element.unwrap_or(Element::ULong), number as u64), loc);
        list.values.push((name, number, loc));
    }

    /// Gives the smallest type that holds every value, unless one is `fixed`.
    /// Enumerators that do not fit an `int` take that type.
    pub fn complete_enum(
        &mut self,
        list: Enumeration,
        name: Option<Symbol>,
        fixed: Option<Type>,
        is_packed: bool,
        loc: Loc,
    ) -> Type {
        let signed = list.values.iter().any(|&(_, number, _)| number < 0);
        let sizes = if is_packed { &[8, 16, 32][..] } else { &[32] };
        let holds_all = |&element: &Element| list.values.iter().all(|&(_, number, _)| fold::fits(element, number));
        let element = sizes.iter().map(|&bits| Element::integer(bits, signed)).find(holds_all);
        let mut element = element.unwrap_or(Element::integer(64, signed));
        match fixed {
            Some(ty) if ty.is_integer() && holds_all(&ty.element()) => element = ty.element(),
            Some(ty) => _ = self.fail_on(loc, "the enumeration's values do not fit {}", ty),
            None => {}
        }
        for (name, number, loc) in list.values {
            if fixed.is_some() || !fold::fits(Element::Int, number) {
                self.names.bind(name, Meaning::Enumerator(element, number as u64), loc);
            }
        }
        let ty = Type::scalar(element);
        if let Some(name) = name {
            self.tags.bind(name, Tag { kind: TagKind::Enum, ty, is_defined: true }, loc);
        }
        ty
    }
}
