//! The kinds of mistake that can be checked for, and the list that names them.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckKind {
    /// Accesses outside their object, and barriers that part of a group misses. Every other kind includes it.
    Bounds,
    Races,
    /// Also races between two writes of the same value.
    SameWrites,
    Unset,
    Images,
    Alignment,
    /// Mistakes in the order of the host's calls, which the runtime finds from the bytes that commands touch.
    Host,
}

impl CheckKind {
    const NAMED: [(Self, &str); 7] = [
        (Self::Bounds, "bounds"),
        (Self::Races, "races"),
        (Self::SameWrites, "same-writes"),
        (Self::Unset, "unset"),
        (Self::Images, "images"),
        (Self::Alignment, "alignment"),
        (Self::Host, "host"),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].1
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CheckKinds(u8);

impl CheckKinds {
    pub const NONE: Self = Self(0);

    /// Adds a kind, and those that it cannot do without.
    #[must_use]
    pub fn with(self, kind: CheckKind) -> Self {
        let these = Self(self.0 | 1 << kind as u8);
        match kind {
            CheckKind::Bounds => these,
            CheckKind::SameWrites => these.with(CheckKind::Races),
            CheckKind::Races | CheckKind::Unset | CheckKind::Images | CheckKind::Alignment | CheckKind::Host => {
                these.with(CheckKind::Bounds)
            }
        }
    }

    #[inline]
    pub fn has(self, kind: CheckKind) -> bool {
        self.0 & 1 << kind as u8 != 0
    }

    /// Whether kernels are instrumented.
    pub fn in_kernels(self) -> bool {
        self.has(CheckKind::Bounds)
    }

    /// Whether something is remembered of each access. Then a launch runs in a fixed order, on one thread.
    pub(crate) fn follow_accesses(self) -> bool {
        [CheckKind::Races, CheckKind::Unset, CheckKind::Host].into_iter().any(|kind| self.has(kind))
    }
}

/// Takes names between commas. `1` is `bounds`, `0` is nothing, and `all` leaves out only `same-writes`.
impl FromStr for CheckKinds {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let every = || CheckKind::NAMED.into_iter();
        list.split(',').try_fold(Self::NONE, |kinds, word| match word.trim() {
            "0" => Ok(kinds),
            "1" => Ok(kinds.with(CheckKind::Bounds)),
            "all" => {
                Ok(every().map(|(kind, _)| kind).filter(|&kind| kind != CheckKind::SameWrites).fold(kinds, Self::with))
            }
            word => every().find(|&(_, name)| name == word).map(|(kind, _)| kinds.with(kind)).ok_or_else(|| {
                let names = CheckKind::NAMED.map(|(_, name)| name).join(", ");
                format!("{word:?} is no kind of check; the kinds are all, {names}")
            }),
        })
    }
}

impl fmt::Display for CheckKinds {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let names = CheckKind::NAMED.into_iter().filter(|&(kind, _)| self.has(kind)).map(|(_, name)| name);
        match names.collect::<Vec<_>>()[..] {
            [] => out.write_str("0"),
            ["bounds"] => out.write_str("1"),
            ref names => out.write_str(&names.join(",")),
        }
    }
}
