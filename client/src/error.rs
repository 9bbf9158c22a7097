//! Failed calls.

use std::fmt;

use opencl_sys::{CL_SUCCESS, cl_int};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    pub code: cl_int,
    /// What failed: usually the name of an entry point.
    pub call: String,
    /// The build log, after a failed build.
    pub log: String,
}

/// Turns the status that `call` returned into a result.
pub fn check(code: cl_int, call: &str) -> Result<()> {
    if code == CL_SUCCESS { Ok(()) } else { Err(Error { code, call: call.into(), log: String::new() }) }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} failed with OpenCL error {}", self.call, self.code)?;
        if self.log.is_empty() { Ok(()) } else { write!(out, "\n{}", self.log) }
    }
}

/// As `Display`, so that a test's `unwrap` shows a build log line by line.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Error {}
