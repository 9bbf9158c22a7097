//! The two forms of the driver: the copy linked into this command, and the library that other programs load.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::c_void;
use std::path::{Path, PathBuf};

use ferrocl::LiveObjects;
use ferrocl_client::{Platform, check};

use crate::Result;

/// Relative to this command's folder: a cargo build, a prefix, and a wheel in its environment.
const LIBRARY_FOLDERS: &[&str] = &["deps", ".", "../lib/ferrocl", "../lib64/ferrocl"];

fn library_name() -> String {
    format!("{DLL_PREFIX}ferrocl{DLL_SUFFIX}")
}

pub fn linked() -> Result<Platform> {
    // SAFETY: this is an ICD's clGetExtensionFunctionAddress.
    Ok(unsafe { Platform::from_icd(ferrocl::clGetExtensionFunctionAddress) }?)
}

/// How many objects of any type are alive, by the driver's extension function.
pub fn live_objects(platform: Platform) -> Result<u64> {
    type GetLiveObjects = unsafe extern "C" fn(usize, &mut LiveObjects) -> i32;
    let (address, mut live) = (platform.extension_function(c"clGetLiveObjectsFERROCL"), LiveObjects::default());
    // SAFETY: include/cl_ferrocl.h gives the function this type, and the size is that of `live`.
    let status = unsafe {
        let get = std::mem::transmute::<*mut c_void, Option<GetLiveObjects>>(address);
        get.ok_or("the driver cannot count its objects")?(size_of_val(&live), &mut live)
    };
    check(status, "clGetLiveObjectsFERROCL")?;
    let LiveObjects {
        sub_devices, contexts, command_queues, memory_objects, samplers, programs, kernels, events, ..
    } = live;
    Ok(sub_devices + contexts + command_queues + memory_objects + samplers + programs + kernels + events)
}

#[derive(clap::Args, Default)]
pub struct Library {
    /// The driver's library [default: the one installed with this command]
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
}

impl Library {
    /// An absolute path to a file that exists.
    pub fn find(&self) -> Result<PathBuf> {
        if let Some(given) = &self.library {
            let path = dunce::canonicalize(given).map_err(|error| format!("{}: {error}", given.display()))?;
            return if path.is_file() { Ok(path) } else { Err(format!("{} is not a file", given.display()).into()) };
        }
        let command = std::env::current_exe()?;
        let folder = command.parent().ok_or("this command has no folder")?;
        let folders = LIBRARY_FOLDERS.iter().map(|relative| folder.join(relative)).chain(wheel_folders(folder));
        let mut found = folders.filter_map(|folder| dunce::canonicalize(folder.join(library_name())).ok());
        let first = found.next().ok_or_else(|| how_to_get(folder))?;
        // Cargo keeps the library in `deps` current, and on request links it to a better-known name.
        Ok(found.find(|other| same_file::is_same_file(&first, other).unwrap_or(false)).unwrap_or(first))
    }
}

fn wheel_folders(command_folder: &Path) -> impl Iterator<Item = PathBuf> {
    let pythons = command_folder.join("../lib").read_dir().into_iter().flatten().flatten();
    let packages = pythons.flat_map(|python| ["site-packages", "dist-packages"].map(|name| python.path().join(name)));
    packages.map(|packages| packages.join("pyopencl/.libs"))
}

fn how_to_get(folder: &Path) -> String {
    format!(
        "{library} was not installed with this command (`cargo install` copies no libraries).\n\
         Build it in a clone of ferrocl's repository, and put it beside the command:\n\n    \
         cargo build --release\n    cp target/release/{library} '{}'\n\n\
         or name it with --library FILE.",
        folder.display(),
        library = library_name()
    )
}
