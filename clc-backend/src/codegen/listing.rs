//! Describes machine code to people and to `perf`.

use std::fmt::Write as _;
use std::fs::OpenOptions;
use std::io::Write as _;
use std::os::unix::fs::OpenOptionsExt;

use iced_x86::{Decoder, DecoderOptions, FastFormatter, Mnemonic};

use super::emitter::Placed;

/// Addresses are offsets into the image. Code for other processors than x86-64 is listed as 32-bit words.
pub(super) fn disassemble(image: &[u8], functions: &[Placed], is_x86: bool) -> String {
    let mut text = String::new();
    for function in functions {
        let code = &image[function.entry..][..function.code_bytes];
        let _ = writeln!(text, "{}:", function.name);
        if is_x86 {
            let mut formatter = FastFormatter::new();
            formatter.options_mut().set_space_after_operand_separator(true);
            formatter.options_mut().set_use_hex_prefix(true);
            formatter.options_mut().set_uppercase_hex(false);
            // Cranelift counts its constants, which follow the instructions, as code.
            let mut constants = u64::MAX;
            for instruction in Decoder::with_ip(64, code, function.entry as u64, DecoderOptions::NONE) {
                if instruction.ip() >= constants {
                    break;
                }
                if instruction.is_ip_rel_memory_operand() && instruction.mnemonic() != Mnemonic::Lea {
                    constants = constants.min(instruction.ip_rel_memory_address());
                }
                let _ = write!(text, "{:6x}  ", instruction.ip());
                formatter.format(&instruction, &mut text);
                text.push('\n');
            }
        } else {
            for (index, word) in code.as_chunks().0.iter().enumerate() {
                let _ = writeln!(text, "{:6x}  .inst {:#010x}", function.entry + 4 * index, u32::from_le_bytes(*word));
            }
        }
    }
    text
}

/// Names are only a help to profiling, so a file that cannot be written is no error.
pub(super) fn write_perf_map(image: &[u8], functions: &[Placed]) {
    let mut lines = String::new();
    for Placed { name, entry, code_bytes, .. } in functions {
        let _ = writeln!(lines, "{:x} {code_bytes:x} {name}", image.as_ptr().addr() + entry);
    }
    // `perf` fixes the path. Anyone can write to that folder, so a link there is not followed.
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let file = OpenOptions::new().create(true).append(true).custom_flags(libc::O_NOFOLLOW).open(path);
    let _ = file.and_then(|mut file| file.write_all(lines.as_bytes()));
}
