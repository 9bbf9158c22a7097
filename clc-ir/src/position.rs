//! Where in the source an instruction comes from.

/// An index into `Module::files`.
pub type FileId = u16;

/// A place in the user's source. Library code has none, and takes that of its call when it is inlined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    pub file: FileId,
    /// From 1; 0 means no position.
    pub line: u32,
    pub column: u16,
}

impl Position {
    pub const NONE: Self = Self { file: 0, line: 0, column: 0 };
}
