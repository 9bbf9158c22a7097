//! A program's source: the application's strings, joined, without their zero bytes.

use std::collections::TryReserveError;
use std::ops::Range;

use clc_frontend::{Outcome, SourceFile};

#[derive(Default)]
pub struct SourceText {
    bytes: Vec<u8>,
    /// The parts that came after a zero byte in their strings.
    tails: Vec<Range<usize>>,
}

impl SourceText {
    pub fn append(&mut self, string: &[u8]) -> Result<(), TryReserveError> {
        self.bytes.try_reserve(string.len())?;
        let tail_start = self.bytes.len() + string.iter().position(|&byte| byte == 0).unwrap_or(string.len());
        string.split(|&byte| byte == 0).for_each(|part| self.bytes.extend_from_slice(part));
        self.tails.extend(Some(tail_start..self.bytes.len()).filter(|tail| !tail.is_empty()));
        Ok(())
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Programs also give the size of a larger array, with rubbish after the text's terminator. So a source that does not
    /// build whole is tried again with each string ending at its first zero byte.
    pub(super) fn translate(&self, front_end: impl Fn(SourceFile) -> Outcome) -> Outcome {
        let whole = front_end(SourceFile::unnamed(&self.bytes));
        if whole.product.is_some() || self.tails.is_empty() {
            return whole;
        }
        let starts = [0].into_iter().chain(self.tails.iter().map(|tail| tail.end));
        let ends = self.tails.iter().map(|tail| tail.start).chain([self.bytes.len()]);
        let heads: Vec<&[u8]> = starts.zip(ends).map(|(start, end)| &self.bytes[start..end]).collect();
        match front_end(SourceFile::unnamed(&heads.concat())) {
            Outcome { product: None, .. } => whole,
            Outcome { product, log } => Outcome {
                product,
                log: log + "warning: what follows a zero byte in the source does not compile, and was left out\n",
            },
        }
    }
}
