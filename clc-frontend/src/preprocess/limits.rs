//! Bounds on the preprocessor's time and memory. docs/language.md states them.

use super::Preprocessor;
use crate::source::Loc;
use crate::token::Token;

/// Counting a file again each time that it is included.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;
/// Of a unit after preprocessing.
pub const MAX_TOKENS: usize = 16_000_000;
/// Of all its numbers and other literals, each of which the parser reads again wherever a macro has put it.
pub const MAX_LITERAL_BYTES: usize = 128 << 20;
pub const MAX_INCLUDE_DEPTH: usize = 200;
pub const MAX_INCLUSIONS: usize = 50_000;
/// Of macro uses in the arguments of others, and of parentheses and operators in a condition.
pub const MAX_NESTING: usize = 1024;
/// Of one directive, and of what one use of a macro is replaced with.
pub const MAX_REPLACEMENT_TOKENS: usize = 4_000_000;
/// Every token that a macro takes or gives is a step, and so is each byte that `#` or `##` makes.
pub const MAX_EXPANSION_STEPS: usize = 40_000_000;

#[derive(Default)]
pub struct Used {
    pub source_bytes: usize,
    pub literal_bytes: usize,
    pub inclusions: usize,
    pub nesting: usize,
    pub expansion_steps: usize,
}

impl Preprocessor<'_> {
    /// Counts more source text, or stops.
    pub(super) fn admit_source(&mut self, bytes: usize, loc: Loc) -> bool {
        self.used.source_bytes = self.used.source_bytes.saturating_add(bytes);
        if self.used.source_bytes > MAX_SOURCE_BYTES {
            let limit = MAX_SOURCE_BYTES >> 20;
            self.fatal(loc, format!("the source is too large: with its includes it exceeds the limit of {limit} MiB"));
        }
        !self.stopped
    }

    /// Counts a literal that is about to be read, or stops.
    #[inline]
    pub(super) fn admit_literal(&mut self, literal: Token) -> bool {
        self.used.literal_bytes += self.text(literal).len();
        if self.used.literal_bytes > MAX_LITERAL_BYTES {
            let limit = MAX_LITERAL_BYTES >> 20;
            self.fatal(literal.loc, format!("after macro expansion, the literals exceed the limit of {limit} MiB"));
        }
        !self.stopped
    }

    /// Counts work on macros, or stops.
    #[inline]
    pub(super) fn admit_steps(&mut self, steps: usize, loc: Loc) -> bool {
        self.used.expansion_steps += steps;
        if self.used.expansion_steps > MAX_EXPANSION_STEPS {
            self.fatal(loc, format!("macro expansion exceeds the limit of {MAX_EXPANSION_STEPS} steps"));
        }
        !self.stopped
    }

    /// Goes one level deeper, or stops. The caller decrements `used.nesting` either way.
    pub(super) fn admit_nesting(&mut self, what: &str, loc: Loc) -> bool {
        self.used.nesting += 1;
        if self.used.nesting > MAX_NESTING {
            self.fatal(loc, format!("{what} nested more deeply than the limit of {MAX_NESTING}"));
        }
        !self.stopped
    }

    #[cold]
    pub(super) fn replacement_too_long(&mut self, loc: Loc) {
        self.fatal(loc, format!("one macro or directive exceeds the limit of {MAX_REPLACEMENT_TOKENS} tokens"));
    }

    #[cold]
    pub(super) fn too_many_tokens(&mut self, loc: Loc) {
        self.fatal(
            loc,
            format!("the program is too large: after macro expansion it exceeds the limit of {MAX_TOKENS} tokens"),
        );
    }
}
