//! Bounds on the preprocessor's time and memory. docs/language.md states them.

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
