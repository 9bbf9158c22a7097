//! Restricts widened IR to what an emitter handles. `form` defines the result.
//!
//! One pass in reverse postorder writes a new function. The `Splitter` gives each value its *pieces*, which are legal
//! values that hold its lanes in order, and turns each instruction into the same work on pieces. The `Writer` below it
//! expands what the emitter lacks, shares equal instructions and keeps the expansions' invariant parts out of loops.
//! Both write freely what may not be needed, and a last sweep drops it.

mod arithmetic;
mod atomics;
mod casts;
mod expand;
mod gather;
mod lanes;
mod mask_widths;
mod masked;
mod memory;
mod products;
mod shuffle;
mod splitter;
mod sweep;
mod writer;

use clc_ir::Function;
use clc_ir::analysis::Cfg;

use self::splitter::Splitter;
use crate::codegen::emitter::Emitter;
use crate::codegen::form;
use crate::{CompileError, Target};

pub(super) fn legalise(function: &Function, target: &Target, emitter: &dyn Emitter) -> Result<Function, CompileError> {
    let in_function = |problem| CompileError(format!("internal error in legalising {}: {problem}", function.name));
    let cfg = Cfg::new(function);
    let mut legal = Splitter::new(function, &cfg, target, emitter).run(&cfg).map_err(in_function)?;
    sweep::drop_unused(&mut legal);
    if cfg!(debug_assertions) {
        form::check(&legal, target, emitter).map_err(in_function)?;
    }
    Ok(legal)
}
