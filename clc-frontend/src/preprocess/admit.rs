//! Counts work against the limits.

use super::Preprocessor;
use super::limits::{
    MAX_EXPANSION_STEPS, MAX_LITERAL_BYTES, MAX_NESTING, MAX_REPLACEMENT_TOKENS, MAX_SOURCE_BYTES, MAX_TOKENS,
};
use crate::source::Loc;
use crate::token::Token;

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
        if self.used.nesting > MAX_NESTING || !self.session.stack.admits(self.used.nesting) {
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
