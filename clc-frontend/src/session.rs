//! What every stage of one build shares.

use crate::diagnostics::Diagnostics;
use crate::interner::Interner;
use crate::source::SourceMap;
use crate::stack::StackRoom;

/// All units of a link share one session, so their symbols and places compare.
#[derive(Default)]
pub struct Session {
    pub interner: Interner,
    pub sources: SourceMap,
    pub diagnostics: Diagnostics,
    pub stack: StackRoom,
}

impl Session {
    pub fn log(&self) -> String {
        self.diagnostics.render(&self.sources, &self.interner)
    }
}
