//! The preprocessor: source text in, tokens and pragmas out.
//!
//! Tokens come from a stack of open files, which carries out directives as it meets them. In front of the files stands
//! `pending`, the tokens that macros have produced and that are yet to be scanned again. A macro is not expanded while
//! any of its own tokens are pending.

mod admit;
mod condition;
mod define;
mod directive;
mod expand;
mod files;
mod include;
mod limits;
mod macros;
mod pragma;
mod pragma_state;
mod predefined;
mod preprocessor;
mod print;
mod special;
#[cfg(test)]
mod tests;

pub use limits::{MAX_LITERAL_BYTES, MAX_TOKENS};
pub use macros::Macros;
pub use print::print;

use crate::options::CompileOptions;
use crate::session::Session;
use crate::source::{Loc, SourceFile, Text};
use crate::unit::{Texts, Unit};
use preprocessor::Preprocessor;

/// Gives nothing after an error that would make every later one misleading.
pub fn unit(
    session: &mut Session,
    source: SourceFile<'_>,
    headers: &[SourceFile<'_>],
    options: &CompileOptions,
) -> Option<Unit> {
    session.diagnostics.warnings = options.warnings;
    for notice in options.notices() {
        session.diagnostics.notice(Loc::NONE, notice);
    }
    let mut preprocessor = Preprocessor::new(session, Macros::default(), headers, options);
    if preprocessor.admit_source(source.text.len(), Loc::NONE) {
        preprocessor.open(Some(source.name), Text::new(source.text), Loc::NONE);
    }
    if !options.directives.is_empty() && preprocessor.admit_source(options.directives.len(), Loc::NONE) {
        preprocessor.open(Some("<command line>"), Text::new(options.directives.as_bytes()), Loc::NONE);
    }
    preprocessor.run();
    let Preprocessor { output, pragmas, stopped, .. } = preprocessor;
    let texts = if options.debugs_all || options.code.debug { session.sources.texts() } else { Texts::default() };
    (!stopped).then(|| Unit { pragmas: pragmas.finish(&output), tokens: output, options: options.code, texts })
}

/// A piece of the built-in library. It sees the predefined macros and its own. `library_macros` keeps the
/// predefined ones that earlier pieces have used.
pub fn snippet(session: &mut Session, library_macros: &mut Macros, text: &str) -> Unit {
    let options = CompileOptions::default();
    let macros = std::mem::take(library_macros);
    let mut preprocessor = Preprocessor::new(session, macros, &[], &options);
    preprocessor.open(None, Text::new(text.as_bytes()), Loc::NONE);
    preprocessor.run();
    let Preprocessor { output, pragmas, mut macros, .. } = preprocessor;
    macros.forget_changes();
    *library_macros = macros;
    Unit { pragmas: pragmas.finish(&output), tokens: output, ..Unit::default() }
}
