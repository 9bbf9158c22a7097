//! Ways to make SPIR-V modules.

mod assembler;
mod clang;

pub use assembler::assemble;
pub use clang::compile;
