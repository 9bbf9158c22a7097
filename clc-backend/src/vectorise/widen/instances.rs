//! The ways in which functions are called, each of which is widened once.

use clc_ir::{FuncId, Type};
use rustc_hash::FxHashMap;

use crate::analysis::Shape;
use crate::base::Lanes;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Signature {
    pub callee: FuncId,
    pub lanes: Lanes,
    pub is_masked: bool,
    pub shapes: Vec<Shape>,
}

#[derive(Clone)]
pub(super) struct Instance {
    pub id: FuncId,
    pub signature: Signature,
    /// The type and offset of each thing passed, in the order that `call` stores them.
    pub cells: Vec<(Type, usize)>,
    pub result: usize,
}

/// The instances asked for so far. They are numbered from 1, after the function that runs the kernel.
#[derive(Default)]
pub(super) struct Callees {
    pub instances: Vec<Instance>,
    pub by_signature: FxHashMap<Signature, usize>,
    pub counts: FxHashMap<FuncId, usize>,
}
