//! The passes, one to a file. `optimise` runs them in order; the back end also runs some on widened code.

mod canonicalise_loops;
mod carry_stores;
mod dead_code;
mod edit;
mod expand_copies;
mod flag_params;
mod forward_loads;
mod hoist;
mod hoist_memory;
mod if_convert;
mod inline;
mod inlined_size;
mod loop_entry;
mod make_reducible;
mod number_values;
mod pipeline;
mod promote;
mod reassociate;
mod rebuild;
mod relax;
mod rotate_loops;
mod scalarise;
mod simplify;
mod sink;
mod spaces;
mod spill;
mod spread_arrays;
mod thread_jumps;
mod tidy;
mod unroll;
mod unroll_partly;
mod use_equalities;

pub use canonicalise_loops::canonicalise_loops;
pub use dead_code::remove_dead_code;
pub use hoist::hoist;
pub use inlined_size::TooLarge;
pub use make_reducible::make_reducible;
pub use number_values::number_values;
pub use pipeline::{Optimised, Options, optimise, oversized_kernels};
pub use promote::promote;
pub use rotate_loops::rotate_loops;
pub use scalarise::scalarise;
pub use simplify::simplify;
pub use sink::sink;
pub use spaces::{Generic, resolve_spaces};
pub use unroll_partly::unroll_partly;

#[cfg(test)]
mod tests;
