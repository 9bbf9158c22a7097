//! Restricts widened IR to what an emitter handles. `form` defines the result.
//!
//! One pass in reverse postorder writes a new function. The `Splitter` gives each value its *pieces*, which are legal
//! values that hold its lanes in order, and turns each instruction into the same work on pieces. The `Writer` below it
//! expands what the emitter lacks, shares equal instructions and keeps the expansions' invariant parts out of loops.
//! Both write freely what may not be needed, and that is dropped afterwards.

mod arithmetic;
mod atomics;
mod bytes;
mod casts;
mod expand;
mod float16;
mod gather;
mod halves;
mod lanes;
mod long_lived;
mod mask_widths;
mod masked;
mod memory;
mod products;
mod range;
mod shuffle;
mod splitter;
mod writer;

use clc_ir::Function;
use clc_ir::analysis::{Cfg, Dominators, Loops};
use clc_ir::passes::remove_dead_code;

use self::splitter::Splitter;
use crate::base::{CompileError, Target};
use crate::codegen::emitter::{Emitter, Legal};
use crate::codegen::form;

pub(super) fn legalise(function: &Function, target: &Target, emitter: &dyn Emitter) -> Result<Legal, CompileError> {
    let in_function = |problem| CompileError(format!("internal error in legalising {}: {problem}", function.name));
    let cfg = Cfg::new(function);
    let mut legal = Splitter::new(function, &cfg, target, emitter).run(&cfg).map_err(in_function)?;
    remove_dead_code(&mut legal);
    let cfg = Cfg::new(&legal);
    let loops = Loops::new(&legal, &cfg, &Dominators::new(&legal, &cfg));
    let is_huge = long_lived::keep_in_slots(&mut legal, &loops);
    if cfg!(debug_assertions) {
        form::check(&legal, target, emitter).map_err(in_function)?;
    }
    Ok(Legal { function: legal, cfg, loops, is_huge })
}
