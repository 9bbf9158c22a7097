//! The types in which each system answers.

use std::ffi::c_int;
use std::io;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Architecture {
    X86_64,
    Aarch64,
}

/// How C functions are called, and how their frames are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    Unix,
    Windows,
}

/// Those that the code generators ask about.
#[derive(Clone, Copy, Default)]
pub struct Features {
    pub fma: bool,
    /// With FMA, F16C, BMI1, BMI2, LZCNT and POPCNT.
    pub avx2: bool,
    /// F, VL, DQ, BW and CD, and all that `avx2` stands for.
    pub avx512: bool,
    pub vector_pop_count: bool,
}

pub struct Processor {
    pub name: String,
    /// The PCI number of its maker, or 0.
    pub vendor_id: u32,
    pub megahertz: u32,
    /// Of the largest cache.
    pub cache_bytes: u64,
    pub cache_line_bytes: u32,
}

impl Processor {
    pub(crate) fn vendor_id_of(maker: &str) -> u32 {
        match maker {
            "GenuineIntel" => 0x8086,
            "AuthenticAMD" => 0x1022,
            _ => 0,
        }
    }
}

/// This process's, in bytes.
#[derive(Clone, Copy)]
pub struct MemoryUse {
    pub resident: u64,
    pub peak_resident: u64,
    /// Without the pages of files, which the system may drop at any time.
    pub private: u64,
}

/// What a signal asks of the reports.
#[derive(Clone, Copy)]
pub enum Request {
    /// The process goes on.
    Show,
    /// The application has a handler of its own for this signal.
    MayEnd(c_int),
    Ends(c_int),
}

/// Whose programs a registration is for.
pub enum Scope {
    Machine,
    User,
    /// Those of a loader that reads this folder of `.icd` files.
    Folder(PathBuf),
}

/// One that the loader has been told of.
pub struct Driver {
    /// The file or the variable that names it.
    pub label: String,
    pub library: io::Result<PathBuf>,
    pub is_ours: bool,
}
