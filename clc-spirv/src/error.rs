//! Why a module is refused.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub(crate) String);

pub type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        Self(format!("{place}: {self}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

macro_rules! refuse {
    ($($reason:tt)*) => {
        return Err($crate::error::Error(format!($($reason)*)))
    };
}

macro_rules! require {
    ($holds:expr, $($reason:tt)*) => {
        if !$holds {
            $crate::error::refuse!($($reason)*)
        }
    };
}

pub(crate) use {refuse, require};
