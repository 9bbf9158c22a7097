//! Tells the trees of a link apart.

use crate::tree::Tree;

/// A tree with a number of its own. The program's units come first, then one for each built-in that is compiled.
#[derive(Clone, Copy)]
pub struct Numbered<'t> {
    pub tree: &'t Tree,
    pub number: usize,
}
