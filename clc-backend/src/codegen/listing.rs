//! Describes machine code to people.

use std::fmt::Write;

use iced_x86::{Decoder, DecoderOptions, FastFormatter, Mnemonic};

use super::emitter::Placed;

/// Addresses are offsets into the image. Code for other processors than x86-64 is listed as 32-bit words.
pub(super) fn disassemble(image: &[u8], functions: &[Placed], is_x86: bool) -> String {
    let mut text = String::new();
    for function in functions {
        let code = &image[function.entry..][..function.emitted.code_bytes];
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
