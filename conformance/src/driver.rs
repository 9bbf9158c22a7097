//! The driver under test.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::PathBuf;
use std::sync::OnceLock;

use ferrocl_client::{Platform, Session};

/// The library or `.icd` file under test.
pub fn driver_path() -> PathBuf {
    std::env::var_os("FERROCL_TEST_DRIVER").map_or_else(built_library, PathBuf::from)
}

/// Cargo leaves a dependency's library in `deps`, where the test programs are too. The copy one level up may be stale.
fn built_library() -> PathBuf {
    let program = std::env::current_exe().expect("the path of this program");
    let name = format!("{DLL_PREFIX}ferrocl{DLL_SUFFIX}");
    let in_deps = program.with_file_name("deps").join(&name);
    if in_deps.exists() { in_deps } else { program.with_file_name(name) }
}

/// Loads the driver on first use.
pub fn platform() -> Platform {
    static PLATFORM: OnceLock<Platform> = OnceLock::new();
    let load = || match std::env::var_os("FERROCL_TEST_LOADER").filter(|loader| !loader.is_empty()) {
        Some(loader) => Platform::behind_loader(loader.as_ref()),
        None => Platform::load(&driver_path()),
    };
    *PLATFORM.get_or_init(|| load().unwrap_or_else(|error| panic!("no driver: {error}")))
}

/// A new context with one in-order queue.
pub fn session() -> Session {
    Session::new(platform()).expect("a context and a queue")
}
