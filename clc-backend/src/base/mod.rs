//! What every layer speaks of: errors, targets, launches and what is known of them, and the frame of generated code.

mod arguments;
mod check_kinds;
mod code;
mod error;
mod facts;
mod frame;
mod lanes;
mod launch;
mod rewrite;
mod sets;
mod settings;
mod spots;
mod target;
mod tuning;

pub use self::arguments::ArgumentLayout;
pub use self::check_kinds::{CheckKind, CheckKinds};
pub(crate) use self::code::{
    Code, accessed_type, has_loop, instructions, is_local, is_real_address, operands, used_globals,
};
pub use self::error::CompileError;
pub use self::facts::MAX_GROUP_SIZE;
pub(crate) use self::facts::{Facts, GENERIC_LANES, GroupSize, Interests, MAX_ANCHORED_BYTES, Span};
pub(crate) use self::frame::{Context, FINISHED, FIRST_PRIVATE_OFFSET, Frame, MARGIN, ScratchLayout};
pub(crate) use self::lanes::{Lanes, MAX_LANES, MAX_ROWS};
pub(crate) use self::launch::Whole;
pub use self::launch::{Extent, Launch, Range};
pub(crate) use self::rewrite::{dispatch, rewrite};
pub(crate) use self::sets::DisjointSets;
pub use self::settings::{Measuring, Settings};
pub(crate) use self::spots::{PlacedVariable, SourceBlock, Spot, Spots};
pub use self::target::{Backend, MaskForm, Target};
pub(crate) use self::tuning::Tuning;
