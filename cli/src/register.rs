//! `ferrocl register` and `ferrocl unregister`: the `.icd` file by which a loader finds the driver.

use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use ferrocl_client::Platform;

use crate::Result;
use crate::driver::Library;

pub const SYSTEM_VENDORS: &str = "/etc/OpenCL/vendors";
pub const VENDOR_FILE: &str = "ferrocl.icd";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sudo ferrocl register
  ferrocl register --user
  ferrocl register --vendors \"$CONDA_PREFIX/etc/OpenCL/vendors\"")]
pub struct Options {
    #[command(flatten)]
    place: VendorFolder,
    #[command(flatten)]
    library: Library,
}

#[derive(clap::Args)]
pub struct VendorFolder {
    /// Use a folder of your own, which needs no root but must be named in OCL_ICD_VENDORS
    #[arg(long)]
    user: bool,
    /// The folder of .icd files
    #[arg(long, value_name = "FOLDER", default_value = SYSTEM_VENDORS, conflicts_with = "user")]
    vendors: PathBuf,
}

impl VendorFolder {
    fn folder(&self) -> Result<PathBuf> {
        if self.user { user_vendors() } else { Ok(self.vendors.clone()) }
    }

    fn explain(&self, error: &io::Error, action: &str, file: &Path, subcommand: &str) -> String {
        let mut text = format!("cannot {action} {}: {error}", file.display());
        if !self.user && matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem) {
            let command = env::current_exe().unwrap_or_else(|_| "ferrocl".into());
            text += &format!(
                "\nRun it as root (sudo {} {subcommand}), or for yourself alone with --user.",
                command.display()
            );
        }
        text
    }
}

pub fn user_vendors() -> Result<PathBuf> {
    let configured = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let base = configured.or_else(|| Some(env::home_dir()?.join(".config"))).ok_or("there is no home folder")?;
    Ok(base.join("ferrocl/vendors"))
}

/// The `.icd` files of a folder, in order.
pub fn vendor_files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> = entries.filter(|path| path.extension().is_some_and(|end| end == "icd")).collect();
    files.sort();
    files
}

pub fn register(options: &Options) -> Result<ExitCode> {
    let (library, folder) = (options.library.find()?, options.place.folder()?);
    // Loaders pass over a bad driver in silence.
    Platform::load(&library).map_err(|error| format!("{} is no OpenCL driver: {error}", library.display()))?;
    let file = folder.join(VENDOR_FILE);
    // Everybody's programs must be able to read the file, and enter the folders made for it.
    // SAFETY: the call has no precondition.
    unsafe { libc::umask(0o022) };
    let write = || {
        fs::create_dir_all(&folder)?;
        fs::write(&file, [library.as_os_str().as_bytes(), b"\n"].concat())?;
        // It may have existed with another mode.
        fs::set_permissions(&file, fs::Permissions::from_mode(0o644))
    };
    write().map_err(|error| options.place.explain(&error, "write", &file, "register"))?;
    println!("Registered {} in {}", library.display(), file.display());
    if options.place.user {
        link_system_drivers(&folder)?;
        println!("Loaders read only one folder, so add this line to your shell's profile:\n");
        println!("    export OCL_ICD_VENDORS='{}/'", folder.to_string_lossy().replace('\'', r"'\''"));
    }
    Ok(ExitCode::SUCCESS)
}

pub fn unregister(place: &VendorFolder) -> Result<ExitCode> {
    let folder = place.folder()?;
    let file = folder.join(VENDOR_FILE);
    match fs::remove_file(&file) {
        Ok(()) => println!("Removed {}", file.display()),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            println!("Nothing to remove: there is no {}", file.display())
        }
        Err(error) => return Err(place.explain(&error, "remove", &file, "unregister").into()),
    }
    if place.user && folder.exists() {
        unlink_system_drivers(&folder)?;
        // Folders stay if the user has put something else in them.
        let _ = folder.ancestors().take(2).try_for_each(fs::remove_dir);
        println!("Remove OCL_ICD_VENDORS from your shell's profile too: it hides the system's drivers.");
    }
    Ok(ExitCode::SUCCESS)
}

/// Keeps the system's other drivers visible to someone who names `folder` in OCL_ICD_VENDORS.
fn link_system_drivers(folder: &Path) -> io::Result<()> {
    unlink_system_drivers(folder)?;
    for original in vendor_files(Path::new(SYSTEM_VENDORS)) {
        match symlink(&original, folder.join(original.file_name().unwrap_or_default())) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            linked => linked?,
        }
    }
    Ok(())
}

fn unlink_system_drivers(folder: &Path) -> io::Result<()> {
    let is_ours = |file: &PathBuf| file.read_link().is_ok_and(|target| target.starts_with(SYSTEM_VENDORS));
    vendor_files(folder).into_iter().filter(is_ours).try_for_each(fs::remove_file)
}
