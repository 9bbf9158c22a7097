//! SPIR-V to IR. This interface is internal to ferrocl.
//!
//! An [`Il`] is a module cut into instructions. A [`Unit`] has read its declarations, and only knows where its functions
//! lie. A [`Translator`] makes the IR of one function or variable at a time, as a [`Linker`] asks for it. Nothing in a
//! module is trusted, and nothing here recurses deeper than a small constant.

#![forbid(unsafe_code)]

mod decorations;
mod error;
mod il;
mod instruction;
mod kernels;
mod linker;
mod names;
mod read;
mod support;
mod translate;
mod types;
mod unit;

pub use error::{Error, Result};
pub use il::{Il, Specialisations};
pub use instruction::Id;
pub use linker::{Argument, Element, Linker};
pub use support::{VERSIONS, capabilities, extensions, instruction_sets};
pub use translate::Translator;
pub use unit::{Export, Unit};
