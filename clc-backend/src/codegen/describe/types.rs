//! The source's types, as DWARF entries.

use clc_ir::SourceTypeId;
use clc_ir::debug::{DebugInfo, Encoding, SourceType};
use gimli::write::{AttributeValue, Unit, UnitEntryId};
use gimli::{DwAt, DwTag, constants as dw};
use rustc_hash::FxHashMap;

/// DWARF's strings end at a zero.
pub(super) fn text(words: &str) -> AttributeValue {
    AttributeValue::String(words.bytes().filter(|&byte| byte != 0).collect())
}

pub(super) fn add(
    unit: &mut Unit,
    parent: UnitEntryId,
    tag: DwTag,
    attributes: impl IntoIterator<Item = (DwAt, AttributeValue)>,
) -> UnitEntryId {
    let entry = unit.add(parent, tag);
    attributes.into_iter().for_each(|(name, value)| unit.get_mut(entry).set(name, value));
    entry
}

/// Only those that a kernel uses are described.
#[derive(Default)]
pub(super) struct Types {
    entries: FxHashMap<SourceTypeId, UnitEntryId>,
    pending: Vec<SourceTypeId>,
}

impl Types {
    pub fn attribute(&mut self, unit: &mut Unit, info: &DebugInfo, id: SourceTypeId) -> (DwAt, AttributeValue) {
        let attribute = self.reserve(unit, info, id);
        while let Some(next) = self.pending.pop() {
            self.describe(unit, info, next);
        }
        attribute
    }

    fn reserve(&mut self, unit: &mut Unit, info: &DebugInfo, id: SourceTypeId) -> (DwAt, AttributeValue) {
        let entry = *self.entries.entry(id).or_insert_with(|| {
            self.pending.push(id);
            let tag = match info.types[id] {
                SourceType::Number { .. } => dw::DW_TAG_base_type,
                SourceType::Vector { .. } => dw::DW_TAG_typedef,
                SourceType::Pointer(_) => dw::DW_TAG_pointer_type,
                SourceType::Array { .. } => dw::DW_TAG_array_type,
                SourceType::Record { is_union: true, .. } => dw::DW_TAG_union_type,
                SourceType::Record { is_union: false, .. } => dw::DW_TAG_structure_type,
            };
            unit.add(unit.root(), tag)
        });
        (dw::DW_AT_type, AttributeValue::UnitRef(entry))
    }

    fn describe(&mut self, unit: &mut Unit, info: &DebugInfo, id: SourceTypeId) {
        let entry = self.entries[&id];
        let number = |name, number: u32| (name, AttributeValue::Udata(number.into()));
        let named = |name: &Option<String>| name.as_deref().map(|name| (dw::DW_AT_name, text(name)));
        let attributes = match info.types[id] {
            SourceType::Number { name, bytes, encoding } => {
                let encoding = AttributeValue::Encoding(match encoding {
                    Encoding::Boolean => dw::DW_ATE_boolean,
                    Encoding::Signed => dw::DW_ATE_signed,
                    Encoding::Unsigned => dw::DW_ATE_unsigned,
                    Encoding::Float => dw::DW_ATE_float,
                });
                vec![(dw::DW_AT_name, text(name)), number(dw::DW_AT_byte_size, bytes), (dw::DW_AT_encoding, encoding)]
            }
            SourceType::Vector { ref name, element, lanes, bytes } => {
                let is_vector = (dw::DW_AT_GNU_vector, AttributeValue::FlagPresent);
                let attributes = [self.reserve(unit, info, element), is_vector, number(dw::DW_AT_byte_size, bytes)];
                let vector = add(unit, unit.root(), dw::DW_TAG_array_type, attributes);
                add(unit, vector, dw::DW_TAG_subrange_type, [number(dw::DW_AT_count, lanes.into())]);
                vec![(dw::DW_AT_name, text(name)), (dw::DW_AT_type, AttributeValue::UnitRef(vector))]
            }
            SourceType::Pointer(target) => target
                .map(|target| self.reserve(unit, info, target))
                .into_iter()
                .chain([number(dw::DW_AT_byte_size, 8)])
                .collect(),
            SourceType::Array { element, length } => {
                add(unit, entry, dw::DW_TAG_subrange_type, [number(dw::DW_AT_count, length)]);
                vec![self.reserve(unit, info, element)]
            }
            SourceType::Record { ref name, bytes, ref members, .. } => {
                for member in members {
                    let attributes =
                        [self.reserve(unit, info, member.ty), number(dw::DW_AT_data_member_location, member.offset)];
                    add(unit, entry, dw::DW_TAG_member, named(&member.name).into_iter().chain(attributes));
                }
                named(name).into_iter().chain([number(dw::DW_AT_byte_size, bytes)]).collect()
            }
        };
        attributes.into_iter().for_each(|(name, value)| unit.get_mut(entry).set(name, value));
    }
}
