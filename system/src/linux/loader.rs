//! How a loader finds its drivers: by the `.icd` files of a folder.

use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::{Driver, Scope, text_of_bytes};

pub const NAME: &str = "libOpenCL.so.1";
pub const HOW_TO_GET: &str = "Install an OpenCL loader (ocl-icd-libopencl1 on Debian and Ubuntu, ocl-icd elsewhere).";
/// Those by which a loader chooses drivers, with their effects.
pub const VARIABLES: &[(&str, &str)] = &[
    ("OCL_ICD_VENDORS", "replaces the system's vendor files"),
    ("OPENCL_VENDOR_PATH", "replaces the system's vendor files under ocl-icd"),
    ("OCL_ICD_FILENAMES", "adds drivers"),
    ("OCL_ICD_DEFAULT_PLATFORM", "chooses the default platform"),
    ("OCL_ICD_PLATFORM_SORT", "changes the order of platforms"),
];

const SYSTEM_VENDORS: &str = "/etc/OpenCL/vendors";
const VENDOR_FILE: &str = "ferrocl.icd";

/// The library that an `.icd` file names. Any other path is taken to be the library itself.
pub fn library_named_by(path: &Path) -> io::Result<PathBuf> {
    if path.extension().is_some_and(|extension| extension == "icd") {
        Ok(text_of_bytes(fs::read(path)?.trim_ascii_end()).into())
    } else {
        std::path::absolute(path)
    }
}

/// Makes `library` the only driver that `command` finds, for as long as `folder` lasts. May give a warning.
pub fn select(library: &Path, folder: &Path, command: &mut Command) -> io::Result<Option<String>> {
    let vendors = folder.join("vendors");
    fs::create_dir_all(&vendors)?;
    fs::write(vendors.join("driver.icd"), [library.as_os_str().as_bytes(), b"\n"].concat())?;
    // Older Khronos loaders append a file's name without a separator.
    command.env("OCL_ICD_VENDORS", vendors.join("")).env_remove("OCL_ICD_FILENAMES");
    command.env_remove("OCL_ICD_DEFAULT_PLATFORM");
    Ok(None)
}

fn redirection() -> Option<PathBuf> {
    let mut values = ["OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"].into_iter().filter_map(env::var_os);
    values.find(|value| !value.is_empty()).map(PathBuf::from)
}

/// A heading that says where the loader looks, and what it finds there.
pub fn drivers() -> (String, Vec<Driver>) {
    let vendors = redirection().unwrap_or(SYSTEM_VENDORS.into());
    // ocl-icd also takes a single .icd file, the name of one of the system's, or a library.
    let files = match Path::new(SYSTEM_VENDORS).join(&vendors) {
        _ if vendors.is_dir() => vendor_files(&vendors),
        _ if vendors.is_file() => vec![vendors.clone()],
        named => Vec::from_iter(named.is_file().then_some(named)),
    };
    let driver = |file: PathBuf| Driver {
        label: file.file_name().unwrap_or_default().to_string_lossy().into(),
        library: library_named_by(&file),
        is_ours: file.ends_with(VENDOR_FILE),
    };
    (format!("Vendor files in {}", vendors.display()), files.into_iter().map(driver).collect())
}

/// For when `drivers` does not have ours.
pub fn advice() -> String {
    let registered_in = |folder: &Path| folder.join(VENDOR_FILE).exists();
    if redirection().is_some() && registered_in(Path::new(SYSTEM_VENDORS)) {
        "It is registered, but a variable above hides the system's vendor files: unset it.".into()
    } else if let Some(folder) = folder_of(&Scope::User).ok().filter(|folder| registered_in(folder)) {
        format!("It is registered for you alone, which needs OCL_ICD_VENDORS={}/.", folder.display())
    } else {
        "Run `sudo ferrocl register` or `ferrocl register --user`, or use `ferrocl run -- PROGRAM`.".into()
    }
}

fn folder_of(scope: &Scope) -> io::Result<PathBuf> {
    match scope {
        Scope::Machine => Ok(SYSTEM_VENDORS.into()),
        Scope::Folder(folder) => Ok(folder.clone()),
        Scope::User => {
            let configured = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
            let base = configured.or_else(|| Some(env::home_dir()?.join(".config")));
            Ok(base.ok_or_else(|| io::Error::other("there is no home folder"))?.join("ferrocl/vendors"))
        }
    }
}

fn explain(scope: &Scope, error: &io::Error, action: &str, file: &Path, subcommand: &str) -> io::Error {
    let mut text = format!("cannot {action} {}: {error}", file.display());
    if !matches!(scope, Scope::User)
        && matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
    {
        let command = env::current_exe().unwrap_or_else(|_| "ferrocl".into());
        text +=
            &format!("\nRun it as root (sudo {} {subcommand}), or for yourself alone with --user.", command.display());
    }
    io::Error::other(text)
}

/// The `.icd` files of a folder, in order.
fn vendor_files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> = entries.filter(|path| path.extension().is_some_and(|end| end == "icd")).collect();
    files.sort();
    files
}

/// Gives what to tell the user.
pub fn register(scope: &Scope, library: &Path) -> io::Result<String> {
    let folder = folder_of(scope)?;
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
    write().map_err(|error| explain(scope, &error, "write", &file, "register"))?;
    let mut news = format!("Registered {} in {}", library.display(), file.display());
    if matches!(scope, Scope::User) {
        link_system_drivers(&folder)?;
        news += "\nLoaders read only one folder, so add this line to your shell's profile:\n\n";
        news += &format!("    export OCL_ICD_VENDORS='{}/'", folder.to_string_lossy().replace('\'', r"'\''"));
    }
    Ok(news)
}

/// Gives what to tell the user.
pub fn unregister(scope: &Scope) -> io::Result<String> {
    let folder = folder_of(scope)?;
    let file = folder.join(VENDOR_FILE);
    let mut news = match fs::remove_file(&file) {
        Ok(()) => format!("Removed {}", file.display()),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            format!("Nothing to remove: there is no {}", file.display())
        }
        Err(error) => return Err(explain(scope, &error, "remove", &file, "unregister")),
    };
    if matches!(scope, Scope::User) && folder.exists() {
        unlink_system_drivers(&folder)?;
        // Folders stay if the user has put something else in them.
        let _ = folder.ancestors().take(2).try_for_each(fs::remove_dir);
        news += "\nRemove OCL_ICD_VENDORS from your shell's profile too: it hides the system's drivers.";
    }
    Ok(news)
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
