//! The state of instrumenting.

use clc_ir::{Builder, FuncId, Function, HostCallId, Position, SecondaryMap, Value};

use super::atomics::Roles;
use super::helpers::Helpers;
use super::{Granules, Objects};
use crate::base::{CheckKind, CheckKinds};

/// Whether it is what the library calls, with three coordinates, for a pixel that does not exist.
pub(super) fn is_outside_image(built_in: &Function) -> bool {
    built_in.name.trim_start_matches('_').starts_with("outside_image")
}

/// What the instrumenting of every function shares.
pub(super) struct Instrumenter {
    pub kinds: CheckKinds,
    pub objects: Objects,
    pub helpers: Helpers,
    pub host: HostCallId,
    pub extras: SecondaryMap<FuncId, Extras>,
    pub sites: Vec<Position>,
    pub granules: Granules,
    pub has_groups: bool,
    pub has_atomics: bool,
    /// Some atomic operation may take a lock, so the host must hear of them all.
    pub synchronises: bool,
    /// Private variables that stay in memory have taints.
    pub follows_private: bool,
}

impl Instrumenter {
    /// Whether a function takes what this kind of check needs.
    pub fn follows(&self, extras: Extras, kind: CheckKind) -> bool {
        extras.is_followed && self.kinds.has(kind)
    }
}

/// What decides the parameters that a function gains.
#[derive(Clone, Copy, Default)]
pub(super) struct Extras {
    /// Library code has no positions of its own, and is trusted with all pointers but its parameters.
    pub is_library: bool,
    /// Among its parameters and its result.
    pub has_pointers: bool,
    /// It is the library's, and may reach the function that `is_outside_image`.
    pub checks_image: bool,
    /// Its accesses and values are followed. Any other function counts as arithmetic.
    pub is_followed: bool,
}

impl Extras {
    pub fn takes_position(self) -> bool {
        self.is_library && (self.has_pointers || self.checks_image)
    }
}

/// Which bytes of a value are unset.
#[derive(Clone, Copy)]
pub(super) struct Taint {
    pub bytes: Value,
    /// `COMPUTED` is put into the bytes only where they leave the instructions that know this.
    pub is_computed: bool,
}

impl Taint {
    pub fn moved(bytes: Value) -> Self {
        Self { bytes, is_computed: false }
    }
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
    pub extras: Extras,
    pub roles: Roles,
    pub shadows: SecondaryMap<Value, Option<Shadow>>,
    pub taints: SecondaryMap<Value, Option<Taint>>,
    /// The number of the object that is slot 0.
    pub first_slot: u64,
    pub result_cells: Option<Value>,
    /// In the library, the packed position of the user's call.
    pub caller_position: Option<Value>,
    /// The same as the site of a mark.
    pub caller_site: Option<Value>,
    /// The address of the work-item's present marks.
    pub race_state: Option<Value>,
    /// Where the taint of the result goes.
    pub result_taint: Option<Value>,
}
