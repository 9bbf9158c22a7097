//! What every stage of one build shares.

use crate::diagnostics::Diagnostics;
use crate::interner::Interner;
use crate::preprocess::Macros;
use crate::source::SourceMap;

/// All units of a link share one session, so their symbols and places compare.
#[derive(Default)]
pub struct Session {
    pub interner: Interner,
    pub sources: SourceMap,
    pub diagnostics: Diagnostics,
    /// The predefined macros that the library's text has used so far.
    pub library_macros: Macros,
}

impl Session {
    pub fn log(&self) -> String {
        self.diagnostics.render(&self.sources, &self.interner)
    }
}
