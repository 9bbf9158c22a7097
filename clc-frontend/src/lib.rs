//! OpenCL C to IR: lex, preprocess, parse, check, lower, and link with other units and SPIR-V modules. This interface is internal to ferrocl.
//!
//! Parse the options, then call [`build`], or [`compile`] and [`link`]. None of them panics or needs much of the
//! caller's stack.

#![forbid(unsafe_code)]

mod binary;
mod check;
mod diagnostics;
mod extensions;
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
mod stack;
mod token;
mod token_kind;
mod translate;
mod tree;
mod unit;

pub use binary::BinaryError;
pub use extensions::{FEATURES, Language};
pub use options::{CodeOptions, CompileOptions, LinkOptions, OptionError, split as split_options};
pub use program::{Deferred, Outcome, Program, build, compile, from_il, link, preprocessed_text};
pub use source::SourceFile;
pub use unit::ProgramKind;
