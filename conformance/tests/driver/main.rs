//! Black-box tests of the built library, through its C ABI. One module for each subject.

mod harness;
mod builtins;
mod images;
mod optimiser;
mod printf;
mod random_kernels;
mod runtime;
mod widening;
mod faults;
mod language;
