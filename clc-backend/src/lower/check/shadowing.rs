//! The state of instrumenting.

use clc_ir::{Builder, FuncId, HostCallId, SecondaryMap, Value};

use super::Objects;

/// What the instrumenting of every function shares.
pub(super) struct Instrumenter {
    pub objects: Objects,
    pub fault: HostCallId,
    /// Library code has no positions of its own, and is trusted with all pointers but its parameters.
    pub is_library: SecondaryMap<FuncId, bool>,
    /// Whether a function takes the shadows of its pointers, as every one does that has any.
    pub takes_shadows: SecondaryMap<FuncId, bool>,
}

/// Four `I64` values.
#[derive(Clone, Copy)]
pub(super) struct Shadow {
    pub object: Value,
    pub offset: Value,
    pub readable: Value,
    pub writable: Value,
}

impl Shadow {
    pub fn from_parts([object, offset, readable, writable]: [Value; 4]) -> Self {
        Self { object, offset, readable, writable }
    }

    pub fn parts(self) -> [Value; 4] {
        [self.object, self.offset, self.readable, self.writable]
    }
}

pub(super) struct Shadowing<'a> {
    pub shared: &'a mut Instrumenter,
    pub out: Builder<'a>,
    pub is_library: bool,
    pub shadows: SecondaryMap<Value, Option<Shadow>>,
    /// The number of the object that is slot 0.
    pub first_slot: u64,
    pub result_cells: Option<Value>,
    /// In the library, the packed position of the user's call.
    pub caller_position: Option<Value>,
}
