//! Black-box tests of the built library, through its C ABI. One module for each subject.

mod builtins;
mod faults;
mod harness;
mod images;
mod language;
mod mistakes;
mod optimiser;
mod printf;
mod random_kernels;
mod runtime;
mod spirv;
mod version3;
mod widening;
