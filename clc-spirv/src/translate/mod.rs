//! Makes the IR of a unit's functions, and the first contents of its variables.
//!
//! `flow` walks a function's blocks and `operations` hands each instruction to the file for its subject. Each checks the
//! types that it relies on, and the IR's verifier then finds any value that is used where it is not defined.

mod atomics;
mod body;
mod calls;
mod composites;
mod constants;
mod conversions;
mod data;
mod extended;
mod floats;
mod flow;
mod groups;
mod images;
mod integers;
mod library;
mod memory;
mod operations;
mod wide;
mod work_item;

use clc_ir::{Flags, Function, Global};

use self::body::Body;
pub(crate) use self::body::Steps;
pub(crate) use self::data::evaluate;
use crate::error::{Error, Result};
use crate::instruction::Id;
use crate::linker::Linker;
use crate::unit::Unit;

/// For one unit in one link.
pub struct Translator<'u> {
    pub unit: &'u Unit,
    float_flags: Flags,
    steps: Steps,
}

impl<'u> Translator<'u> {
    /// `is_relaxed` is whether the build's options allow fast arithmetic everywhere.
    pub fn new(unit: &'u Unit, is_relaxed: bool) -> Self {
        let float_flags = if is_relaxed { Flags::RELAXED } else { Flags::NONE };
        Self { unit, float_flags, steps: Steps::for_module(&unit.il) }
    }

    /// Gives a body to what `Unit::declare_function` made.
    pub fn function(&self, id: Id, is_launched: bool, function: &mut Function, linker: &mut dyn Linker) -> Result {
        let mut body = Body::new(self.unit, &self.steps, function, Some(&mut *linker));
        body.float_flags = self.float_flags;
        let made = body.function(id, is_launched);
        let checked = made.and_then(|()| clc_ir::verify(function, Some(linker.module())).map_err(Error));
        checked.map_err(|error| error.within(format_args!("in the function '{}'", function.name)))?;
        // The back end takes a kernel to depend on all that it asks, and a module loads every dimension of an id.
        clc_ir::passes::remove_dead_code(function);
        Ok(())
    }

    /// A variable with its first contents.
    pub fn variable(&self, id: Id, linker: &mut dyn Linker) -> Result<Global> {
        let mut global = self.unit.declare_variable(id)?;
        let filled = data::fill(self.unit, &self.steps, id, &mut global, linker);
        filled.map_err(|error| error.within(format_args!("in the variable '{}'", global.name)))?;
        Ok(global)
    }
}
