//! One DWARF unit for a variant: its functions and their lines, and for a debugged kernel its scopes too.

use clc_ir::Position;
use clc_ir::debug::WORK_ITEM_VARIABLES;
use gimli::write::{
    Address, AttributeValue, DwarfUnit, EndianVec, LineProgram, LineString, Range, RangeList, Sections,
};
use gimli::{Encoding, Format, LineEncoding, LittleEndian, constants as dw};

use super::elf::Section;
use super::scopes::{Files, Scopes};
use super::types::{add, text};
use crate::codegen::emitter::Placed;
use crate::codegen::options::Options;

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };

pub(super) fn sections(start: u64, functions: &[Placed], options: Options) -> gimli::write::Result<Vec<Section>> {
    let Some(module) = options.module else { return Ok(Vec::new()) };
    // Included files were found from here.
    let folder = std::env::current_dir().unwrap_or_else(|_| ".".into()).into_os_string().into_encoded_bytes();
    let mut dwarf = DwarfUnit::new(ENCODING);
    let [in_folder, name] = [folder.clone(), b"kernel".into()].map(LineString::String);
    dwarf.unit.line_program = LineProgram::new(ENCODING, LineEncoding::default(), in_folder, None, name, None);
    let extent =
        |function: &Placed| (Address::Constant(start + function.entry as u64), function.emitted.code_bytes as u64);
    let ranges = functions.iter().map(extent).map(|(begin, length)| Range::StartLength { begin, length });
    let (root, ranges) = (dwarf.unit.root(), dwarf.unit.ranges.add(RangeList(ranges.collect())));
    for (name, value) in [
        (dw::DW_AT_producer, text("ferrocl")),
        (dw::DW_AT_language, AttributeValue::Language(dw::DW_LANG_OpenCL)),
        (dw::DW_AT_name, text(&format!("kernel {}", functions[0].name))),
        (dw::DW_AT_comp_dir, AttributeValue::String(folder)),
        (dw::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0))),
        (dw::DW_AT_ranges, AttributeValue::RangeListRef(ranges)),
    ] {
        dwarf.unit.get_mut(root).set(name, value);
    }

    let mut files = Files::new(module);
    let mut scopes =
        options.spots.zip(module.debug.as_deref()).map(|(spots, info)| Scopes::new(&mut dwarf.unit, spots, info));
    for function in
        functions.iter().filter(|function| function.emitted.lines.iter().any(|(_, position)| position.line > 0))
    {
        let (address, bytes) = extent(function);
        let attributes = [
            (dw::DW_AT_name, text(&function.name)),
            (dw::DW_AT_external, AttributeValue::FlagPresent),
            (dw::DW_AT_low_pc, AttributeValue::Address(address)),
            (dw::DW_AT_high_pc, AttributeValue::Udata(bytes)),
        ];
        let entry = add(&mut dwarf.unit, root, dw::DW_TAG_subprogram, attributes);
        let known = function.emitted.lines.iter().filter(|(_, position)| position.line > 0);
        let rows = match &mut scopes {
            Some(scopes) => scopes.describe(&mut dwarf.unit, &mut files, entry, start, function),
            None => known.map(|&(offset, position)| (offset, 0, position, true)).collect(),
        };
        add_lines(&mut dwarf.unit.line_program, &mut files, (address, bytes), &rows);
    }

    let mut sections = Vec::new();
    if scopes.is_some() {
        dwarf
            .unit
            .get_mut(root)
            .set(dw::DW_AT_macro_info, AttributeValue::DebugMacinfoRef(gimli::DebugMacinfoOffset(0)));
        sections.push((".debug_macinfo", work_item_macros()));
    }
    let mut written = Sections::new(EndianVec::new(LittleEndian));
    dwarf.write(&mut written)?;
    written.for_each_mut(|id, section| {
        sections.extend(Some((id.name(), section.take())).filter(|(_, bytes)| !bytes.is_empty()));
        gimli::write::Result::Ok(())
    })?;
    Ok(sections)
}

/// A row has its offset, the unit and the position in the source, and whether it starts a statement. The first also covers
/// the prologue, which ends at the first statement after it.
fn add_lines(
    program: &mut LineProgram,
    files: &mut Files,
    (address, bytes): (Address, u64),
    rows: &[(u32, usize, Position, bool)],
) {
    program.begin_sequence(Some(address));
    let prologue_end = rows.iter().skip(1).position(|&(.., is_statement)| is_statement).map(|index| index + 1);
    for (index, &(offset, unit, position, is_statement)) in rows.iter().enumerate() {
        let file = files.number(program, unit, position.file);
        let row = program.row();
        row.address_offset = if index == 0 { 0 } else { offset.into() };
        (row.file, row.line) = (file, position.line.into());
        (row.is_statement, row.prologue_end) = (is_statement || index == 0, Some(index) == prologue_end);
        program.generate_row();
    }
    program.end_sequence(bytes);
}

/// Lets a debugger evaluate `get_global_id(0)` and its kin without a call.
fn work_item_macros() -> Vec<u8> {
    let mut bytes = vec![dw::DW_MACINFO_start_file.0, 0, 1];
    for name in WORK_ITEM_VARIABLES {
        bytes.extend([dw::DW_MACINFO_define.0, 0]);
        bytes.extend(format!("get_{name}(dimension) (__{name}[dimension])\0").bytes());
    }
    bytes.extend([dw::DW_MACINFO_end_file.0, 0]);
    bytes
}
