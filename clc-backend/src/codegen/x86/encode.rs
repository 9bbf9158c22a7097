//! Turns one instruction with physical registers into bytes, in the legacy, VEX or EVEX encoding.

use super::machine::{Class, NO_REGISTER, Physical, RSP};
use super::opcode::{EVEX_W, FieldOrder, IMM8, IMM32, LOCK, LOW_BYTE, MASK_BYTE, Opcode, Reach, SIZED, VEX, VEX_W};

/// What the `r/m` field names.
#[derive(Clone, Copy, Debug)]
pub(super) enum Rm {
    Register(Physical),
    /// Either register may be missing.
    Memory {
        base: Physical,
        index: Physical,
        shift: u8,
        displacement: i32,
    },
    /// Relative to the next instruction, with the displacement left for later.
    Relative,
}

impl Rm {
    pub fn stack(displacement: i32) -> Self {
        Self::Memory { base: RSP, index: NO_REGISTER, shift: 0, displacement }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Encoding {
    pub opcode: Opcode,
    pub bytes: u8,
    pub result: Physical,
    pub a: Physical,
    pub b: Rm,
    pub mask: Physical,
    pub broadcast: bool,
    pub zeroing: bool,
    pub immediate: i32,
}

/// The number of a register within its class. A missing one counts as 0, which is how unused fields are filled.
fn number(register: Physical) -> u8 {
    match register {
        NO_REGISTER => 0,
        32.. => register - 32,
        _ => register & 15,
    }
}

/// The register numbers that the fields of an encoding hold.
struct Fields {
    reg: u8,
    vvvv: u8,
    rm: Rm,
    /// The register in `r/m`, or the base.
    base: u8,
    index: u8,
}

impl Encoding {
    pub fn new(opcode: Opcode, bytes: u8, result: Physical, a: Physical, b: Rm) -> Self {
        Self { opcode, bytes, result, a, b, mask: NO_REGISTER, broadcast: false, zeroing: false, immediate: 0 }
    }

    /// Appends the instruction, and gives the position at which its displacement, if it has one, ends.
    pub fn write(&self, code: &mut Vec<u8>) -> usize {
        let opcode = self.opcode;
        let fields = self.fields();
        let mask_register = self.mask != NO_REGISTER && Class::of(self.mask) == Class::Mask;
        let mut displacement_unit = 1;
        if opcode.is_legacy() {
            self.legacy_prefixes(&fields, code);
        } else if opcode.has(VEX)
            && (fields.reg | fields.vvvv | fields.base | fields.index) < 16
            && !(self.bytes == 64 || self.broadcast || mask_register)
        {
            self.vex_prefix(&fields, code);
        } else {
            self.evex_prefix(&fields, code);
            displacement_unit = self.memory_bytes().max(1).into();
        }
        code.push(opcode.byte);
        if opcode.layout != FieldOrder::Bare {
            write_operands(&fields, displacement_unit, code);
        }
        let displacement_end = code.len();
        if opcode.has(IMM8) {
            code.push(self.immediate as u8);
        } else if opcode.has(IMM32) {
            code.extend(self.immediate.to_le_bytes());
        } else if opcode.has(MASK_BYTE) {
            code.push(number(self.mask) << 4);
        }
        displacement_end
    }

    /// How much of memory operand `B` is read or written.
    pub fn memory_bytes(&self) -> u8 {
        match self.opcode.reach {
            Reach::Never => 0,
            Reach::Lanes(_) if self.broadcast => self.opcode.lane_bytes(),
            Reach::Lanes(share) | Reach::Whole(share) => self.bytes / share,
            Reach::Bytes(bytes) => bytes,
            Reach::Integer => self.bytes,
        }
    }

    fn fields(&self) -> Fields {
        let (result, a) = (number(self.result), number(self.a));
        let (reg, mut vvvv, rm) = match self.opcode.layout {
            FieldOrder::Result | FieldOrder::Bare => (result, a, self.b),
            FieldOrder::Sources => (a, 0, self.b),
            FieldOrder::ResultInRm => (a, 0, Rm::Register(self.result)),
            FieldOrder::Extended(extension) if !self.opcode.is_legacy() => (extension, result, self.b),
            FieldOrder::Extended(extension) if self.result != NO_REGISTER => (extension, 0, Rm::Register(self.result)),
            FieldOrder::Extended(extension) => (extension, 0, self.b),
        };
        if self.mask != NO_REGISTER && Class::of(self.mask) == Class::Vector && !self.opcode.has(MASK_BYTE) {
            vvvv = number(self.mask);
        }
        let (base, index) = match rm {
            Rm::Register(register) => (number(register), 0),
            Rm::Memory { base, index, .. } => (number(base), number(index)),
            Rm::Relative => (0, 0),
        };
        Fields { reg, vvvv, rm, base, index }
    }

    fn w(&self, wide: u16) -> u8 {
        u8::from(if self.opcode.has(SIZED) { self.bytes == 8 } else { self.opcode.has(wide) })
    }

    fn legacy_prefixes(&self, fields: &Fields, code: &mut Vec<u8>) {
        if self.opcode.has(LOCK) {
            code.push(0xf0);
        }
        if self.opcode.prefix != 0 {
            code.push([0x66, 0xf3, 0xf2][usize::from(self.opcode.prefix) - 1]);
        }
        let rex = self.w(0) << 3 | extension_bits(fields);
        if rex != 0 || (self.opcode.has(LOW_BYTE) && (fields.reg | fields.base) >= 4) {
            code.push(0x40 | rex);
        }
        if self.opcode.map == 1 {
            code.push(0x0f);
        }
    }

    fn vex_prefix(&self, fields: &Fields, code: &mut Vec<u8>) {
        let (extensions, w) = (extension_bits(fields), self.w(VEX_W));
        let last = (!fields.vvvv & 15) << 3 | u8::from(self.bytes == 32) << 2 | self.opcode.prefix;
        if self.opcode.map == 1 && w == 0 && extensions & 3 == 0 {
            code.extend([0xc5, (!extensions & 4) << 5 | last]);
        } else {
            code.extend([0xc4, !extensions << 5 | self.opcode.map, w << 7 | last]);
        }
    }

    fn evex_prefix(&self, fields: &Fields, code: &mut Vec<u8>) {
        // The fifth bit of a register in `r/m` takes the place of the index's fourth.
        let extensions = extension_bits(fields) | fields.base >> 4 << 1;
        let fifth = (fields.vvvv | fields.index) >> 4;
        let length = self.bytes >> 5;
        code.extend([
            0x62,
            !extensions << 5 | (!fields.reg & 16) | self.opcode.map,
            self.w(EVEX_W) << 7 | (!fields.vvvv & 15) << 3 | 4 | self.opcode.prefix,
            u8::from(self.zeroing) << 7
                | length << 5
                | u8::from(self.broadcast) << 4
                | (fifth ^ 1) << 3
                | number(self.mask),
        ]);
    }
}

/// The R, X and B bits.
fn extension_bits(fields: &Fields) -> u8 {
    (fields.reg >> 3 & 1) << 2 | (fields.index >> 3 & 1) << 1 | fields.base >> 3 & 1
}

/// The ModRM and SIB bytes and the displacement.
fn write_operands(fields: &Fields, displacement_unit: i32, code: &mut Vec<u8>) {
    const HAS_SIB: u8 = 4;
    /// As a base without a displacement, this number means that there is no base.
    const NO_BASE: u8 = 5;
    let (reg, low_base) = ((fields.reg & 7) << 3, fields.base & 7);
    match fields.rm {
        Rm::Register(_) => code.push(0xc0 | reg | low_base),
        Rm::Relative => code.extend([reg | NO_BASE, 0, 0, 0, 0]),
        Rm::Memory { base, index, shift, displacement } => {
            let scaled_index = if index == NO_REGISTER { 4 << 3 } else { shift << 6 | (fields.index & 7) << 3 };
            if base == NO_REGISTER {
                code.extend([reg | HAS_SIB, scaled_index | NO_BASE]);
                return code.extend(displacement.to_le_bytes());
            }
            let short =
                i8::try_from(displacement / displacement_unit).ok().filter(|_| displacement % displacement_unit == 0);
            let mode = match short {
                Some(0) if low_base != NO_BASE => 0,
                Some(_) => 0x40,
                None => 0x80,
            };
            if index != NO_REGISTER || low_base == HAS_SIB {
                code.extend([mode | reg | HAS_SIB, scaled_index | low_base]);
            } else {
                code.push(mode | reg | low_base);
            }
            match short {
                Some(_) if mode == 0 => {}
                Some(short) => code.push(short as u8),
                None => code.extend(displacement.to_le_bytes()),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use clc_ir::{Scalar, Type};
    use iced_x86::{Decoder, DecoderOptions, Instruction, Register};

    use super::*;
    use crate::codegen::x86::opcode::{float, general, lanes};

    const VECTOR: Physical = 32;
    const DISPLACEMENTS: [i32; 10] = [0, 1, -4, 64, 127, 128, -129, 127 * 64, 128 * 64, i32::MIN];

    fn decode(encoding: Encoding) -> Instruction {
        let mut bytes = Vec::new();
        encoding.write(&mut bytes);
        let decoded = Decoder::new(64, &bytes, DecoderOptions::NONE).decode();
        assert!(!decoded.is_invalid() && decoded.len() == bytes.len(), "{encoding:?} gives {bytes:02x?}");
        decoded
    }

    fn physical(register: Register) -> Physical {
        let families = [(Register::RAX, 16, 0), (Register::XMM0, 96, VECTOR), (Register::K0, 8, 16)];
        let within = |(first, count, base): (Register, u32, Physical)| {
            let offset = (register as u32).checked_sub(first as u32).filter(|&offset| offset < count)?;
            Some(base + (offset % 32) as Physical)
        };
        families.into_iter().find_map(within).unwrap_or(NO_REGISTER)
    }

    fn check_addresses(encoding: Encoding, indices: impl Iterator<Item = Physical>) {
        for index in indices {
            for (base, displacement) in (0..16).chain([NO_REGISTER]).flat_map(|base| DISPLACEMENTS.map(|at| (base, at)))
            {
                let shift = if index == NO_REGISTER { 0 } else { index % 4 };
                let decoded = decode(Encoding { b: Rm::Memory { base, index, shift, displacement }, ..encoding });
                let registers = (physical(decoded.memory_base()), physical(decoded.memory_index()));
                assert_eq!(registers, (base, index), "{encoding:?}");
                assert_eq!(
                    (decoded.memory_index_scale(), decoded.memory_displacement32() as i32),
                    (1 << shift, displacement)
                );
            }
        }
    }

    #[test]
    fn every_address_decodes_as_itself() {
        let doubles = Type::F64.with_lanes(8);
        let add = |bytes| Encoding::new(float::add(doubles), bytes, VECTOR + 9, VECTOR, Rm::Relative);
        let encodings = [
            Encoding::new(general::MOV, 8, 9, NO_REGISTER, Rm::Relative),
            Encoding::new(lanes::extend(Scalar::I8, true), 64, VECTOR, NO_REGISTER, Rm::Relative),
            add(32),
            add(64),
            Encoding { broadcast: true, ..add(32) },
        ];
        for encoding in encodings {
            check_addresses(encoding, (0..16).filter(|&index| index != RSP).chain([NO_REGISTER]));
        }
        let gather = Encoding::new(lanes::gather(doubles, doubles), 64, VECTOR, NO_REGISTER, Rm::Relative);
        check_addresses(Encoding { mask: 17, ..gather }, VECTOR + 1..VECTOR + 32);
    }

    #[test]
    fn every_vector_register_decodes_as_itself() {
        for (bytes, first, step) in
            [16, 32, 64].into_iter().flat_map(|bytes| (0..32 * 32).map(move |n| (bytes, n / 32, n % 32)))
        {
            let registers = [0, 1, 2].map(|place| VECTOR + ((first + place * step) % 32) as Physical);
            let opcode = lanes::sub(Type::I64.with_lanes(2));
            let decoded = decode(Encoding::new(opcode, bytes, registers[0], registers[1], Rm::Register(registers[2])));
            assert_eq!([0, 1, 2].map(|operand| physical(decoded.op_register(operand))), registers);
        }
    }
}
