//! One instruction: an opcode, and words whose meaning that gives.

use std::fmt;

use spirv::Op;

use crate::error::{Result, refuse};

/// What a module calls one of its types, values, blocks or functions.
pub type Id = u32;

#[derive(Clone, Copy)]
pub struct Instruction<'w> {
    /// The index of its first word in the module.
    pub at: usize,
    pub opcode: u32,
    pub operands: Operands<'w>,
}

impl<'w> Instruction<'w> {
    /// `None` unless a whole one starts there.
    pub fn starting(words: &'w [u32], at: usize) -> Option<Self> {
        let head = *words.get(at)?;
        Some(Self { at, opcode: head & 0xffff, operands: Operands(words.get(at + 1..at + (head >> 16) as usize)?) })
    }

    /// This one and all that follow.
    pub fn all_from(words: &'w [u32], at: usize) -> impl Iterator<Item = Self> {
        std::iter::successors(Self::starting(words, at), |last| Self::starting(words, last.end()))
    }

    pub fn end(self) -> usize {
        self.at + 1 + self.operands.0.len()
    }

    pub fn is(self, op: Op) -> bool {
        self.opcode == op as u32
    }

    pub fn op(self) -> Result<Op> {
        let Some(op) = Op::from_u32(self.opcode) else { refuse!("the opcode is unknown") };
        Ok(op)
    }
}

impl fmt::Display for Instruction<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Op::from_u32(self.opcode) {
            Some(op) => write!(out, "Op{op:?} at byte {:#x}", 4 * self.at),
            None => write!(out, "instruction {} at byte {:#x}", self.opcode, 4 * self.at),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Operands<'w>(pub &'w [u32]);

impl<'w> Operands<'w> {
    pub fn get(self, index: usize) -> Option<u32> {
        self.0.get(index).copied()
    }

    pub fn word(self, index: usize) -> Result<u32> {
        let Some(word) = self.get(index) else { refuse!("an operand is missing") };
        Ok(word)
    }

    pub fn first<const N: usize>(self) -> Result<[u32; N]> {
        let Some(&words) = self.0.first_chunk() else { refuse!("an operand is missing") };
        Ok(words)
    }

    pub fn after(self, count: usize) -> Self {
        Self(self.0.get(count..).unwrap_or_default())
    }

    /// The string that they start with, and what follows it.
    pub fn string(self) -> Result<(String, Self)> {
        let bytes = Vec::from_iter(self.0.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0));
        if bytes.len() == 4 * self.0.len() {
            refuse!("a string has no end");
        }
        Ok((String::from_utf8_lossy(&bytes).into_owned(), self.after(bytes.len() / 4 + 1)))
    }

    /// A number of one word, or of two.
    pub fn literal(self, bits: u32) -> Result<u64> {
        let high = if bits > 32 { self.word(1)? } else { 0 };
        Ok((u64::from(high) << 32 | u64::from(self.word(0)?)) & u64::MAX >> (64 - bits))
    }
}
