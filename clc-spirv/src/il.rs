//! A module as an application gives it: a header and whole instructions, of which nothing else is checked yet.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use spirv::{Decoration, MAGIC_NUMBER, Op};

use crate::error::{Result, refuse, require};
use crate::instruction::Instruction;

const HEADER_WORDS: usize = 5;
const MAX_BYTES: usize = 1 << 30;
/// Later versions than those that are reported are read too, as the capabilities tell what a module needs.
const LATEST_MINOR_VERSION: u32 = 6;

/// The bits that the application has given specialisation constants, by their numbers.
pub type Specialisations = BTreeMap<u32, u64>;

#[derive(Debug)]
pub struct Il {
    words: Vec<u32>,
    is_big_endian: bool,
    /// The size of each specialisation constant.
    constants: FxHashMap<u32, usize>,
}

impl Il {
    pub fn is_module(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
    }

    pub fn new(bytes: &[u8]) -> Result<Self> {
        require!(Self::is_module(bytes), "this is not SPIR-V: it does not start with the magic number");
        require!(bytes.len() <= MAX_BYTES, "the module is larger than the limit of {} MiB", MAX_BYTES >> 20);
        let (words, rest) = bytes.as_chunks();
        require!(rest.is_empty() && words.len() > HEADER_WORDS, "the module is cut short");
        let is_big_endian = words[0] == MAGIC_NUMBER.to_be_bytes();
        let word = |&bytes| if is_big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) };
        let words = Vec::from_iter(words.iter().map(word));
        let (major, minor) = (words[1] >> 16, words[1] >> 8 & 0xff);
        require!(major == 1 && minor <= LATEST_MINOR_VERSION, "SPIR-V {major}.{minor} is not supported");
        let mut il = Self { words, is_big_endian, constants: FxHashMap::default() };
        let end = il.instructions().last().map_or(HEADER_WORDS, Instruction::end);
        if let Some(head) = il.words.get(end) {
            let broken = Instruction { at: end, opcode: head & 0xffff, operands: crate::instruction::Operands(&[]) };
            refuse!("{broken}: its length of {} words does not fit the module", head >> 16);
        }
        il.constants = il.find_constants();
        Ok(il)
    }

    /// As it was given.
    pub fn bytes(&self) -> Vec<u8> {
        let bytes = |word: &u32| if self.is_big_endian { word.to_be_bytes() } else { word.to_le_bytes() };
        self.words.iter().flat_map(bytes).collect()
    }

    pub fn size(&self) -> usize {
        4 * self.words.len()
    }

    /// The bytes that the specialisation constant with this number takes, if there is one.
    pub fn constant_size(&self, number: u32) -> Option<usize> {
        self.constants.get(&number).copied()
    }

    pub(crate) fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        self.instructions_from(HEADER_WORDS)
    }

    pub(crate) fn instructions_from(&self, at: usize) -> impl Iterator<Item = Instruction<'_>> {
        Instruction::all_from(&self.words, at)
    }

    /// `at` is where one was met before.
    pub(crate) fn instruction(&self, at: usize) -> Instruction<'_> {
        Instruction::starting(&self.words, at).expect("an instruction starts there")
    }

    fn find_constants(&self) -> FxHashMap<u32, usize> {
        let [mut numbers, mut type_bits] = [(); 2].map(|()| FxHashMap::default());
        let mut constants = FxHashMap::default();
        for instruction in self.instructions() {
            match (Op::from_u32(instruction.opcode), instruction.operands.0) {
                (Some(Op::Function), _) => break,
                (Some(Op::Decorate), &[id, kind, number]) if kind == Decoration::SpecId as u32 => {
                    numbers.insert(id, number);
                }
                (Some(Op::TypeInt | Op::TypeFloat), &[id, bits, ..]) => drop(type_bits.insert(id, bits)),
                (Some(Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse), [ty, id, ..]) => {
                    let bytes = type_bits.get(ty).map_or(1, |bits| bits.div_ceil(8).min(8).next_power_of_two());
                    constants.extend(numbers.get(id).map(|&number| (number, bytes as usize)));
                }
                _ => {}
            }
        }
        constants
    }
}
