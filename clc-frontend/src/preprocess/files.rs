//! The files that are open, and those that have been read.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lexer::Lexer;
use crate::source::{Loc, SourceFile, Text};

/// An `#if` whose `#endif` is yet to come.
pub struct Conditional {
    pub loc: Loc,
    /// Whether one of its groups has been chosen.
    pub(super) taken: bool,
    pub(super) seen_else: bool,
}

pub struct OpenFile {
    pub lexer: Lexer,
    pub at_line_start: bool,
    pub conditionals: Vec<Conditional>,
    pub(super) path: PathBuf,
    /// What it is, by whatever path it was reached.
    pub(super) identity: Option<Identity>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Embedded(usize),
    OnDisk(PathBuf),
}

pub struct Includes<'a> {
    pub(super) embedded: &'a [SourceFile<'a>],
    /// The first of those that has each name.
    pub(super) embedded_by_name: FxHashMap<PathBuf, usize>,
    pub(super) texts: FxHashMap<Identity, Rc<Text>>,
    pub(super) once: FxHashSet<Identity>,
    /// Where the last file to be closed ended.
    pub last_end: Loc,
}

impl<'a> Includes<'a> {
    pub fn new(embedded: &'a [SourceFile<'a>]) -> Self {
        let named = embedded.iter().enumerate().map(|(index, header)| (simplified(Path::new(header.name)), index));
        Self {
            embedded,
            embedded_by_name: named.rev().collect(),
            texts: FxHashMap::default(),
            once: FxHashSet::default(),
            last_end: Loc::NONE,
        }
    }
}

/// Without `.`, and without `..` where that can be worked out.
pub(super) fn simplified(path: &Path) -> PathBuf {
    let mut simple = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if simple.file_name().is_some() => _ = simple.pop(),
            _ => simple.push(component),
        }
    }
    simple
}
