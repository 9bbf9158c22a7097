//! `ferrocl info`: follows the steps that a program takes to find the driver, and says which one fails.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::ptr::null_mut;

use clc_backend::Backend;
use ferrocl_client::{library_named_by, query};
use opencl_sys::cl_function_types::{clGetPlatformIDs_t, clGetPlatformInfo_t};
use opencl_sys::*;

use crate::Result;
use crate::driver::{self, Library};
use crate::register::{SYSTEM_VENDORS, VENDOR_FILE, user_vendors, vendor_files};
use crate::style::{bad, doubtful, field, good, heading};

const LOADER: &str = "libOpenCL.so.1";

/// The variables by which a loader or a binding chooses drivers.
const LOADER_VARIABLES: &[(&str, &str)] = &[
    ("OCL_ICD_VENDORS", "replaces the system's vendor files"),
    ("OPENCL_VENDOR_PATH", "replaces the system's vendor files under ocl-icd"),
    ("OCL_ICD_FILENAMES", "adds drivers"),
    ("OCL_ICD_DEFAULT_PLATFORM", "chooses the default platform"),
    ("OCL_ICD_PLATFORM_SORT", "changes the order of platforms"),
    ("PYOPENCL_CTX", "chooses PyOpenCL's platform"),
];

pub fn run() -> Result<ExitCode> {
    show_device()?;
    show_settings();
    heading("\nVariables that choose drivers");
    let set = LOADER_VARIABLES.iter().filter_map(|&(name, effect)| Some((name, variable(name)?, effect)));
    if set.map(|(name, value, effect)| field(name, format!("{} ({effect})", value.display()))).count() == 0 {
        println!("  none is set");
    }
    let vendors = variable("OCL_ICD_VENDORS").or_else(|| variable("OPENCL_VENDOR_PATH"));
    let files = show_vendor_files(vendors.as_deref().unwrap_or(Path::new(SYSTEM_VENDORS)));
    heading("\nLoader");
    let platforms = platforms_of_loader();
    match &platforms {
        Ok(names) if names.is_empty() => field(LOADER, "found, with no platform"),
        Ok(names) => field(LOADER, format!("found, with these platforms: {}", names.join(", "))),
        Err(error) => field(LOADER, bad(error)),
    }
    let place = platforms.as_ref().ok().and_then(|names| names.iter().position(|name| name == "ferrocl"));
    match place {
        Some(0) => anstream::println!(
            "\n{} A program that asks only for GPUs needs FERROCL_DEVICE_TYPE=gpu.",
            good("Programs see ferrocl.")
        ),
        Some(place) => anstream::println!(
            "\n{} It is platform {place}; a program that takes the first needs `ferrocl run -- PROGRAM`.",
            good("Programs see ferrocl.")
        ),
        None => anstream::println!(
            "\n{} {}",
            bad("Programs do not see ferrocl."),
            advice(platforms.is_ok(), &files, vendors.is_some())
        ),
    }
    Ok(ExitCode::SUCCESS)
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn show_device() -> Result<()> {
    let platform = driver::linked()?;
    heading(&format!("ferrocl {}", env!("CARGO_PKG_VERSION")));
    match Library::default().find() {
        Ok(path) => field("library", path.display()),
        Err(_) => field("library", doubtful("not installed with this command; `ferrocl register` says how to get it")),
    }
    field("device", platform.device_info::<String>(CL_DEVICE_NAME)?);
    field("threads", platform.device_info::<u32>(CL_DEVICE_MAX_COMPUTE_UNITS)?);
    field("memory", format!("{} MiB", platform.device_info::<u64>(CL_DEVICE_GLOBAL_MEM_SIZE)? >> 20));
    field("floats in a vector", platform.device_info::<u32>(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)?);
    field("CPU features", cpu_features().join(" "));
    let backends = Backend::ALL.into_iter().filter(|backend| backend.is_available());
    field("back ends", backends.map(Backend::name).collect::<Vec<_>>().join(" "));
    Ok(())
}

/// Those that matter to generated code, by the kernel's names for them.
fn cpu_features() -> Vec<&'static str> {
    let text = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let flags = text.lines().find(|line| line.starts_with("flags") || line.starts_with("Features")).unwrap_or_default();
    let wanted = "sse4_2 avx avx2 fma f16c bmi2 avx512f avx512vl avx512dq avx512bw avx512cd asimd";
    wanted.split(' ').filter(|name| flags.split(' ').any(|flag| flag == *name)).collect()
}

fn show_settings() {
    heading("\nSettings");
    for (name, value) in ferrocl::settings().in_force() {
        field(name, if variable(name).is_some() { value } else { format!("{value} (default)") });
    }
}

/// Returns each file in which the loader looks, and whether the library that it names loads.
fn show_vendor_files(vendors: &Path) -> Vec<(PathBuf, bool)> {
    heading(&format!("\nVendor files in {}", vendors.display()));
    // ocl-icd also takes a single .icd file, the name of one of the system's, or a library.
    let files = match Path::new(SYSTEM_VENDORS).join(vendors) {
        _ if vendors.is_dir() => vendor_files(vendors),
        _ if vendors.is_file() => vec![vendors.into()],
        named => Vec::from_iter(named.is_file().then_some(named)),
    };
    if files.is_empty() {
        println!("  there are none");
    }
    let check = |file: PathBuf| {
        let loaded =
            library_named_by(&file).map_err(Into::into).and_then(|library| load(library.as_ref()).map(|_| library));
        let label = file.file_name().unwrap_or_default().to_string_lossy();
        match &loaded {
            Ok(library) => field(&label, library.display()),
            Err(error) => field(&label, bad(error)),
        }
        (file, loaded.is_ok())
    };
    files.into_iter().map(check).collect()
}

/// Libraries stay loaded, because few drivers survive being unloaded.
fn load(name: &OsStr) -> Result<&'static libloading::Library> {
    // SAFETY: these are the libraries that any OpenCL program loads here.
    Ok(Box::leak(Box::new(unsafe { libloading::Library::new(name) }?)))
}

fn platforms_of_loader() -> Result<Vec<String>> {
    let loader = load(LOADER.as_ref())?;
    // SAFETY: the symbols have the types of the specification, and each list has the room that is stated.
    unsafe {
        let get_ids = loader.get::<clGetPlatformIDs_t>(b"clGetPlatformIDs")?.ok_or("no clGetPlatformIDs")?;
        let get_info = loader.get::<clGetPlatformInfo_t>(b"clGetPlatformInfo")?.ok_or("no clGetPlatformInfo")?;
        // With no platform, the call fails and the count stays 0.
        let mut count = 0;
        get_ids(0, null_mut(), &mut count);
        let mut platforms = vec![null_mut(); count as usize];
        get_ids(count, platforms.as_mut_ptr(), null_mut());
        let name =
            |id| query("clGetPlatformInfo", |size, value, needed| get_info(id, CL_PLATFORM_NAME, size, value, needed));
        Ok(platforms.into_iter().map(name).collect::<ferrocl_client::Result<_>>()?)
    }
}

fn advice(has_loader: bool, files: &[(PathBuf, bool)], is_redirected: bool) -> String {
    let registered_in = |folder: &Path| folder.join(VENDOR_FILE).exists();
    if !has_loader {
        "Install an OpenCL loader (ocl-icd-libopencl1 on Debian and Ubuntu, ocl-icd elsewhere).".into()
    } else if let Some((file, loads)) = files.iter().find(|(file, _)| file.ends_with(VENDOR_FILE)) {
        let fault = if *loads { "is not a working ferrocl" } else { "does not load" };
        format!("The library that {} names {fault}: run `ferrocl register` again.", file.display())
    } else if is_redirected && registered_in(Path::new(SYSTEM_VENDORS)) {
        "It is registered, but a variable above hides the system's vendor files: unset it.".into()
    } else if let Some(folder) = user_vendors().ok().filter(|folder| registered_in(folder)) {
        format!("It is registered for you alone, which needs OCL_ICD_VENDORS={}/.", folder.display())
    } else {
        "Run `sudo ferrocl register` or `ferrocl register --user`, or use `ferrocl run -- PROGRAM`.".into()
    }
}
