//! OpenCL C to IR: lex, preprocess, parse, check, lower and link. This interface is internal to ferrocl.
//!
//! Parse the options, then call [`build`], or [`compile`] and [`link`]. None of them panics or needs much of the
//! caller's stack.

#![forbid(unsafe_code)]

mod binary;
mod check;
mod diagnostics;
mod interner;
mod lexer;
mod library;
mod literal;
mod lower;
mod options;
mod parse;
mod preprocess;
mod program;
mod session;
mod source;
mod token;
mod translate;
mod tree;
mod unit;

pub use binary::BinaryError;
pub use options::{CodeOptions, CompileOptions, LinkOptions, OptionError};
pub use program::{Outcome, Program, ProgramKind, Source, build, compile, link, preprocessed_text};

/// The extensions that kernels may use: each is a predefined macro, and the device reports them.
pub const EXTENSIONS: &[&str] = &[
    "cl_khr_3d_image_writes",
    "cl_khr_byte_addressable_store",
    "cl_khr_fp64",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_image2d_from_buffer",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
];
