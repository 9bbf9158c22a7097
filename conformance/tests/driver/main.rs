//! Black-box tests of the built library, through its C ABI. One module for each subject.

mod harness;
mod builtins;
