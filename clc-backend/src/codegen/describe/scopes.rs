//! A debugged kernel's blocks, inlined calls and variables, as DWARF entries; and the files that lines refer to.

use std::collections::BTreeMap;

use clc_ir::debug::{DebugInfo, Scope};
use clc_ir::{Module, Position};
use gimli::constants as dw;
use gimli::write::{
    Address, AttributeValue, Expression, FileId, LineProgram, LineString, Range, RangeList, Unit, UnitEntryId,
};
use rustc_hash::FxHashMap;

use super::types::{Types, add, text};
use crate::base::{PlacedVariable, Spot, Spots};
use crate::codegen::emitter::Placed;

pub(super) struct Files<'m> {
    module: &'m Module,
    numbers: FxHashMap<(usize, clc_ir::FileId), FileId>,
}

impl<'m> Files<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self { module, numbers: FxHashMap::default() }
    }

    pub fn number(&mut self, program: &mut LineProgram, unit: usize, file: clc_ir::FileId) -> FileId {
        *self.numbers.entry((unit, file)).or_insert_with(|| {
            let mut texts = self.module.debug.iter().flat_map(|info| &info.texts);
            let copy = texts.find(|text| (text.unit, text.file) == (unit, file)).and_then(|text| text.copy.get());
            let name = self.module.files.get(usize::from(file)).filter(|name| !name.is_empty() && !name.contains('\0'));
            let folder = match copy {
                Some(folder) => program.add_directory(LineString::String(folder.as_os_str().as_encoded_bytes().into())),
                None => program.default_directory(),
            };
            program.add_file(LineString::String(name.map_or("?", String::as_str).into()), folder, None)
        })
    }
}

pub(super) struct Scopes<'a> {
    spots: &'a Spots,
    info: &'a DebugInfo,
    types: Types,
}

impl<'a> Scopes<'a> {
    pub fn new(unit: &mut Unit, spots: &'a Spots, info: &'a DebugInfo) -> Self {
        let mut this = Self { spots, info, types: Types::default() };
        spots.variables.iter().for_each(|placed| this.variable(unit, unit.root(), placed, "__"));
        this
    }

    /// Fills in a function's entry, and gives its rows for the table of lines.
    pub fn describe(
        &mut self,
        unit: &mut Unit,
        files: &mut Files,
        entry: UnitEntryId,
        start: u64,
        function: &Placed,
    ) -> Vec<(u32, usize, Position, bool)> {
        let spots = self.spots;
        let mut rows: Vec<(u32, Spot)> = function
            .emitted
            .lines
            .iter()
            .filter_map(|&(offset, position)| Some((offset, spots.at(position)?)))
            .collect();
        rows.dedup_by_key(|&mut (_, spot)| spot);
        let ends = rows.iter().skip(1).map(|&(offset, _)| offset).chain([function.emitted.code_bytes as u32]);
        let mut extents = BTreeMap::<usize, Vec<std::ops::Range<u32>>>::new();
        for (&(offset, spot), end) in rows.iter().zip(ends) {
            for block in std::iter::successors(Some(spot.block), |&block| spots.blocks[block].parent) {
                match extents.entry(block).or_default() {
                    runs if runs.last().is_none_or(|last| last.end != offset) => runs.push(offset..end),
                    runs => runs.last_mut().into_iter().for_each(|last| last.end = end),
                }
            }
        }
        let mut entries = FxHashMap::default();
        for (number, runs) in extents {
            let block = &spots.blocks[number];
            let own = block.parent.map_or(entry, |parent| {
                let range = |run: &std::ops::Range<u32>| Range::StartLength {
                    begin: Address::Constant(start + function.entry as u64 + u64::from(run.start)),
                    length: run.len() as u64,
                };
                let ranges = (
                    dw::DW_AT_ranges,
                    AttributeValue::RangeListRef(unit.ranges.add(RangeList(runs.iter().map(range).collect()))),
                );
                let Scope::Function { name, .. } = &self.info.scopes[block.scope] else {
                    return add(unit, entries[&parent], dw::DW_TAG_lexical_block, [ranges]);
                };
                let file = files.number(&mut unit.line_program, spots.blocks[parent].unit, block.called_at.file);
                let call = [
                    (dw::DW_AT_call_file, AttributeValue::FileIndex(Some(file))),
                    (dw::DW_AT_call_line, AttributeValue::Udata(block.called_at.line.into())),
                ];
                add(
                    unit,
                    entries[&parent],
                    dw::DW_TAG_inlined_subroutine,
                    [ranges, (dw::DW_AT_name, text(name))].into_iter().chain(call),
                )
            });
            if let Scope::Function { position, .. } = self.info.scopes[block.scope] {
                let file = files.number(&mut unit.line_program, block.unit, position.file);
                unit.get_mut(own).set(dw::DW_AT_decl_file, AttributeValue::FileIndex(Some(file)));
                unit.get_mut(own).set(dw::DW_AT_decl_line, AttributeValue::Udata(position.line.into()));
            }
            block.variables.iter().for_each(|placed| self.variable(unit, own, placed, ""));
            entries.insert(number, own);
        }
        rows.into_iter()
            .map(|(offset, spot)| (offset, spots.blocks[spot.block].unit, spot.position, spot.is_statement))
            .collect()
    }

    fn variable(
        &mut self,
        unit: &mut Unit,
        parent: UnitEntryId,
        PlacedVariable { variable, offset }: &PlacedVariable,
        prefix: &str,
    ) {
        let mut place = Expression::new();
        place.op_constu(self.spots.private_memory_address);
        place.op_deref();
        place.op_plus_uconst(*offset);
        if variable.is_indirect {
            place.op_deref();
        }
        let attributes = [
            (dw::DW_AT_name, text(&format!("{prefix}{}", variable.name))),
            self.types.attribute(unit, self.info, variable.ty),
            (dw::DW_AT_location, AttributeValue::Exprloc(place)),
        ];
        add(
            unit,
            parent,
            if variable.is_parameter { dw::DW_TAG_formal_parameter } else { dw::DW_TAG_variable },
            attributes,
        );
    }
}
