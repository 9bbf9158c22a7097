//! The rules of OpenCL C. The parser calls the checker for each construct that it reads, and gets a checked node back.
//!
//! Where clang only warns, so does the checker. A mistake gives a node of `Type::Error`, about which nothing more is
//! said.

mod calls;
mod checker;
mod conditional;
mod conversions;
mod declarations;
mod extensions;
mod functions;
mod initializers;
mod jumps;
mod literals;
mod names;
mod operators;
mod places;
mod records;
mod restrictions;
mod scopes;
mod statements;
mod syntax;
mod type_rules;
mod vectors;

pub use checker::Checker;
use checker::Meaning;
pub use extensions::has_builtin;
pub use operators::Operator;
pub use records::Enumeration;
pub use restrictions::report_recursion;
pub use syntax::{Attributes, Declarator, Designator, Init, Member, Specifiers, Spelling, Storage, TagKind};
pub use type_rules::predefined_type;
