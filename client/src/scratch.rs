//! Temporary folders, and the one that points a system loader at a single driver.

use std::io;
use std::path::Path;
use std::process::Command;

use system::loader;
use tempfile::TempDir;

/// A new folder, removed on drop.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        // The programs that are told of it may change their directory.
        let (parent, mut builder) = (std::path::absolute(std::env::temp_dir())?, tempfile::Builder::new());
        system::children::private_folder().map(|permissions| builder.permissions(permissions));
        builder.prefix("ferrocl-").tempdir_in(parent).map(Self)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Makes `driver`, a library or an `.icd` file, the one that `command` finds through a loader, for as long as this
    /// folder lasts. May give a warning.
    pub fn select_driver(&self, driver: &Path, command: &mut Command) -> io::Result<Option<String>> {
        loader::select(&loader::library_named_by(driver)?, self.path(), command)
    }
}
