//! Spellings as small dense numbers.

use std::hash::Hasher;

use rustc_hash::FxHasher;

use crate::token_kind::TokenKind;

/// Numbered from 0 in order of first use, so a `Vec` makes a table of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);

impl Symbol {
    /// Every interner starts with the spellings of the token kinds.
    pub const fn of_kind(kind: TokenKind) -> Self {
        Self(kind as u32)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

const EMPTY: u32 = u32::MAX;

/// All spellings lie end to end in one string, found through an open-addressed table.
pub struct Interner {
    text: String,
    /// Symbol `n` is `text[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<u32>,
    table: Vec<u32>,
}

impl Default for Interner {
    fn default() -> Self {
        let mut interner = Self { text: String::with_capacity(4096), bounds: vec![0], table: vec![EMPTY; 2048] };
        for kind in TokenKind::ALL {
            interner.intern(kind.spelling());
        }
        interner
    }
}

impl Interner {
    pub fn intern(&mut self, spelling: &str) -> Symbol {
        self.find(spelling.as_bytes()).unwrap_or_else(|slot| self.insert(slot, spelling))
    }

    /// Bytes that are not UTF-8 become octal escapes, which mean the same inside a literal.
    pub fn intern_bytes(&mut self, spelling: &[u8]) -> Symbol {
        self.find(spelling).unwrap_or_else(|slot| match std::str::from_utf8(spelling) {
            Ok(text) => self.insert(slot, text),
            Err(_) => {
                let mut text = String::new();
                for chunk in spelling.utf8_chunks() {
                    text.push_str(chunk.valid());
                    text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:03o}")));
                }
                self.intern(&text)
            }
        })
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        &self.text[self.range(symbol.0)]
    }

    /// One more than the highest symbol's index.
    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    fn range(&self, index: u32) -> std::ops::Range<usize> {
        self.bounds[index as usize] as usize..self.bounds[index as usize + 1] as usize
    }

    /// The symbol, or the free slot where it belongs.
    fn find(&self, spelling: &[u8]) -> Result<Symbol, usize> {
        let mut hasher = FxHasher::default();
        hasher.write(spelling);
        let mut slot = hasher.finish() as usize;
        loop {
            slot &= self.table.len() - 1;
            match self.table[slot] {
                EMPTY => return Err(slot),
                index if &self.text.as_bytes()[self.range(index)] == spelling => return Ok(Symbol(index)),
                _ => slot += 1,
            }
        }
    }

    fn insert(&mut self, slot: usize, spelling: &str) -> Symbol {
        let symbol = Symbol(self.count() as u32);
        self.text.push_str(spelling);
        self.bounds.push(self.text.len() as u32);
        self.table[slot] = symbol.0;
        if self.count() * 2 > self.table.len() {
            self.table = vec![EMPTY; self.table.len() * 4];
            for index in 0..self.count() as u32 {
                if let Err(slot) = self.find(&self.text.as_bytes()[self.range(index)]) {
                    self.table[slot] = index;
                }
            }
        }
        symbol
    }
}
