//! The back end's one kind of failure.

/// Why code could not be made, in words for the build log.
#[derive(Clone, Debug)]
pub struct CompileError(pub String);
