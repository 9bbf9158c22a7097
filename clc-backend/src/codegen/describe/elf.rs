//! An ELF file that names the functions at the addresses where they lie.

use object::write::elf::{FileHeader, ProgramHeader, SectionHeader, Sym, Writer};
use object::{Endianness, elf};

use crate::codegen::emitter::Placed;

/// Where a file that has the code has it: at the start of a page, of any size.
pub(super) const CODE_OFFSET: usize = 64 << 10;

pub(super) type Section = (&'static str, Vec<u8>);

pub(super) fn file(
    code: &[u8],
    with_code: bool,
    functions: &[Placed],
    sections: &[Section],
) -> object::write::Result<Vec<u8>> {
    let (start, code_bytes, mut bytes) = (code.as_ptr().addr() as u64, code.len() as u64, Vec::new());
    let mut out = Writer::new(Endianness::Little, true, &mut bytes);
    out.reserve_file_header();
    if with_code {
        out.reserve_program_headers(1);
        out.reserve_until(CODE_OFFSET);
        out.reserve(code.len(), 1);
    }
    let (text_name, text) = (out.add_section_name(b".text"), out.reserve_section_index());
    let places = sections.iter().map(|(name, contents)| {
        out.reserve_section_index();
        (out.add_section_name(name.as_bytes()), out.reserve(contents.len(), 1))
    });
    let places: Vec<_> = places.collect();
    let names = functions.iter().map(|function| {
        out.reserve_symbol_index(Some(text));
        out.add_string(function.name.as_bytes())
    });
    let names: Vec<_> = names.collect();
    out.reserve_symtab_section_index();
    out.reserve_symtab();
    out.reserve_strtab_section_index();
    out.reserve_strtab();
    out.reserve_shstrtab_section_index();
    out.reserve_shstrtab();
    out.reserve_section_headers();

    let e_machine = match system::ARCHITECTURE {
        system::Architecture::X86_64 => elf::EM_X86_64,
        system::Architecture::Aarch64 => elf::EM_AARCH64,
    };
    out.write_file_header(&FileHeader {
        os_abi: elf::ELFOSABI_NONE,
        abi_version: 0,
        e_type: elf::ET_EXEC,
        e_machine,
        e_entry: 0,
        e_flags: 0,
    })?;
    if with_code {
        out.write_align_program_headers();
        out.write_program_header(&ProgramHeader {
            p_type: elf::PT_LOAD,
            p_flags: elf::PF_R | elf::PF_X,
            p_offset: CODE_OFFSET as u64,
            p_vaddr: start,
            p_paddr: start,
            p_filesz: code_bytes,
            p_memsz: code_bytes,
            p_align: 4096,
        });
        out.pad_until(CODE_OFFSET);
        out.write(code);
    }
    sections.iter().for_each(|(_, contents)| out.write(contents));
    out.write_null_symbol();
    for (function, name) in functions.iter().zip(names) {
        out.write_symbol(&Sym {
            name: Some(name),
            section: Some(text),
            st_info: elf::STB_GLOBAL << 4 | elf::STT_FUNC,
            st_other: elf::STV_DEFAULT,
            st_shndx: 0,
            st_value: start + function.entry as u64,
            st_size: function.emitted.code_bytes as u64,
        });
    }
    out.write_strtab();
    out.write_shstrtab();

    let header = |name, offset: usize, size: usize| SectionHeader {
        name: Some(name),
        sh_type: elf::SHT_PROGBITS,
        sh_flags: 0,
        sh_addr: 0,
        sh_offset: offset as u64,
        sh_size: size as u64,
        sh_link: 0,
        sh_info: 0,
        sh_addralign: 1,
        sh_entsize: 0,
    };
    out.write_null_section_header();
    out.write_section_header(&SectionHeader {
        sh_type: if with_code { elf::SHT_PROGBITS } else { elf::SHT_NOBITS },
        sh_flags: (elf::SHF_ALLOC | elf::SHF_EXECINSTR).into(),
        sh_addr: start,
        ..header(text_name, if with_code { CODE_OFFSET } else { 0 }, code.len())
    });
    for ((name, offset), (_, contents)) in places.into_iter().zip(sections) {
        out.write_section_header(&header(name, offset, contents.len()));
    }
    out.write_symtab_section_header(1);
    out.write_strtab_section_header();
    out.write_shstrtab_section_header();
    Ok(bytes)
}
