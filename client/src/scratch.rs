//! Temporary folders, and the one that points a system loader at a single driver.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A new private folder, removed on drop.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        // The programs that are told of it may change their directory.
        let parent = std::path::absolute(std::env::temp_dir())?;
        let mut attempt = 0_u32;
        loop {
            let path = parent.join(format!("ferrocl-{}-{attempt}", std::process::id()));
            match DirBuilder::new().mode(0o700).create(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
                made => return made.map(|()| Self(path)),
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Makes `driver`, a library or an `.icd` file, the only one that `command` finds through ocl-icd or the Khronos
    /// loader, for as long as this folder lasts.
    pub fn select_driver(&self, driver: &Path, command: &mut Command) -> io::Result<()> {
        let vendors = self.0.join("vendors");
        fs::create_dir_all(&vendors)?;
        fs::write(
            vendors.join("driver.icd"),
            [crate::library_named_by(driver)?.as_os_str().as_bytes(), b"\n"].concat(),
        )?;
        // Older Khronos loaders append a file's name without a separator.
        command.env("OCL_ICD_VENDORS", vendors.join("")).env_remove("OCL_ICD_FILENAMES");
        command.env_remove("OCL_ICD_DEFAULT_PLATFORM");
        Ok(())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Nothing useful can be done about a folder that will not go.
        let _ = fs::remove_dir_all(&self.0);
    }
}
