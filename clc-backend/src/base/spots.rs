//! Where each instruction of a debugged kernel stands in the source, and which variables it sees.

use std::cell::UnsafeCell;
use std::sync::Mutex;

use clc_ir::debug::Variable;
use clc_ir::{Position, ScopeId};

/// In such a kernel's code, the line of a position is the number of a spot, from 1.
#[derive(Default)]
pub(crate) struct Spots {
    pub spots: Vec<Spot>,
    /// Each after its parent.
    pub blocks: Vec<SourceBlock>,
    /// Those that the whole kernel sees.
    pub variables: Vec<PlacedVariable>,
    /// The code keeps the address of the running work-item's private memory here. It is locked for a whole launch.
    pub private_memory: Box<Mutex<UnsafeCell<u64>>>,
    pub private_memory_address: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Spot {
    pub block: usize,
    pub position: Position,
    pub is_statement: bool,
}

/// One copy of a scope.
pub(crate) struct SourceBlock {
    pub scope: ScopeId,
    /// That of a function is the block that it was inlined into.
    pub parent: Option<usize>,
    pub called_at: Position,
    /// The unit of its function.
    pub unit: usize,
    pub variables: Vec<PlacedVariable>,
}

pub(crate) struct PlacedVariable {
    pub variable: Variable,
    /// Of its slot, in private memory.
    pub offset: u64,
}

impl Spots {
    pub fn at(&self, position: Position) -> Option<Spot> {
        self.spots.get((position.line as usize).checked_sub(1)?).copied()
    }
}
