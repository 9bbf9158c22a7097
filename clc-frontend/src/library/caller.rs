//! What decides which built-ins a call can see.

use crate::extensions::Language;

/// The code in which a call stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caller {
    pub language: Language,
    /// Under `-cl-fast-relaxed-math` or `-cl-unsafe-math-optimizations`.
    pub(super) is_relaxed: bool,
    /// Text that `Text::source` gave. It also sees the names that start with two underscores.
    pub(super) is_library: bool,
}

impl Caller {
    pub const USER: Self = Self::user(Language::Original, false);
    pub const LIBRARY: Self = Self { language: Language::Modern, is_relaxed: false, is_library: true };

    pub const fn user(language: Language, is_relaxed: bool) -> Self {
        Self { language, is_relaxed, is_library: false }
    }
}
