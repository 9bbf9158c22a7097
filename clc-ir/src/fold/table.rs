//! A hash table that finds an earlier instruction like a new one. It holds values, and reads their keys in the
//! function.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use crate::{Flags, Function, Op, Type, Value};

/// Instructions that differ in their flags stay apart: merging them would lose promises that addresses depend on.
#[derive(Clone, Copy, Hash)]
pub(crate) struct Key<'a> {
    pub op: Op,
    pub args: &'a [Value],
    pub ty: Type,
    pub flags: Flags,
}

/// Where a key is or belongs, until the next insertion.
#[derive(Clone, Copy)]
pub(crate) struct Bucket {
    index: usize,
    hash: u32,
}

pub(crate) struct Table {
    /// A hash, which is never 0, and a value. At most half are in use.
    entries: Vec<(u32, Value)>,
    used: usize,
}

impl Table {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { entries: vec![(0, Value::from_u32(0)); capacity.max(32).next_power_of_two()], used: 0 }
    }

    pub fn find(&self, function: &Function, key: Key) -> (Bucket, Option<Value>) {
        let mut hasher = FxHasher::default();
        key.hash(&mut hasher);
        let hash = hasher.finish() as u32 | 1 << 31;
        let mut index = hash as usize;
        loop {
            index &= self.entries.len() - 1;
            let (found, value) = self.entries[index];
            if found == 0 {
                return (Bucket { index, hash }, None);
            }
            if found == hash {
                let inst = &function[value];
                if inst.op == key.op && inst.args[..] == *key.args && inst.ty == key.ty && inst.flags == key.flags {
                    return (Bucket { index, hash }, Some(value));
                }
            }
            index += 1;
        }
    }

    /// Replaces any value with the same key.
    pub fn insert(&mut self, bucket: Bucket, value: Value) {
        self.used += usize::from(std::mem::replace(&mut self.entries[bucket.index], (bucket.hash, value)).0 == 0);
        if self.used * 2 > self.entries.len() {
            let mut entries = Self::with_capacity(self.entries.len() * 4).entries;
            let mask = entries.len() - 1;
            for &entry in self.entries.iter().filter(|entry| entry.0 != 0) {
                let mut index = entry.0 as usize & mask;
                while entries[index].0 != 0 {
                    index = (index + 1) & mask;
                }
                entries[index] = entry;
            }
            self.entries = entries;
        }
    }
}
