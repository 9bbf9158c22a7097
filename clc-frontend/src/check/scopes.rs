//! Names in nested scopes: one table of what each means now, and a log from which leaving a scope restores it.

use rustc_hash::FxHashMap;

use crate::interner::Symbol;
use crate::source::Loc;

#[derive(Clone, Copy)]
pub struct Entry<T> {
    pub meaning: T,
    pub loc: Loc,
    depth: usize,
}

pub struct Scopes<T> {
    visible: FxHashMap<Symbol, Entry<T>>,
    hidden: Vec<(Symbol, Option<Entry<T>>)>,
    /// Where each open scope starts in `hidden`.
    starts: Vec<usize>,
}

impl<T: Copy> Scopes<T> {
    pub fn new() -> Self {
        Self { visible: FxHashMap::default(), hidden: Vec::new(), starts: Vec::new() }
    }

    pub fn enter(&mut self) {
        self.starts.push(self.hidden.len());
    }

    pub fn leave(&mut self) {
        let start = self.starts.pop().unwrap_or(self.hidden.len());
        for (name, outer) in self.hidden.drain(start..).rev() {
            match outer {
                Some(entry) => self.visible.insert(name, entry),
                None => self.visible.remove(&name),
            };
        }
    }

    /// 0 at program scope.
    pub fn depth(&self) -> usize {
        self.starts.len()
    }

    pub fn get(&self, name: Symbol) -> Option<T> {
        self.visible.get(&name).map(|entry| entry.meaning)
    }

    /// Looks in the innermost scope alone.
    pub fn get_here(&self, name: Symbol) -> Option<Entry<T>> {
        self.visible.get(&name).filter(|entry| entry.depth == self.depth()).copied()
    }

    pub fn bind(&mut self, name: Symbol, meaning: T, loc: Loc) {
        let outer = self.visible.insert(name, Entry { meaning, loc, depth: self.depth() });
        if self.depth() > 0 {
            self.hidden.push((name, outer));
        }
    }

    pub fn names(&self) -> impl Iterator<Item = Symbol> + '_ {
        self.visible.keys().copied()
    }
}
