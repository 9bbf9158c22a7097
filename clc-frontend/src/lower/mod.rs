//! From checked trees to one module of IR.
//!
//! The linker starts from the kernels and lowers what they reach, in whichever unit or built-in it lies. A variable is
//! a slot unless it is only read. An aggregate is the address of its bytes: it is passed as a pointer to a copy, and
//! returned through a pointer that comes first among the parameters. A SPIR-V module is a unit like any other, whose
//! functions `clc-spirv` lowers.

mod arithmetic;
mod branches;
mod calls;
mod debugging;
mod door;
mod expressions;
mod function;
mod globals;
mod kernels;
mod linker;
mod memory;
mod module_names;
mod modules;
mod notes;
mod numbered;
mod places;
mod reach;
mod statements;

pub use linker::{LinkedModule, Linker, Wanted};
