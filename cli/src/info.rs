//! `ferrocl info`: follows the steps that a program takes to find the driver, and says which one fails.

use std::env;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::ptr::null_mut;

use clc_backend::Backend;
use ferrocl_client::query;
use opencl_sys::cl_function_types::{clGetPlatformIDs_t, clGetPlatformInfo_t};
use opencl_sys::*;
use system::{Driver, loader};

use crate::Result;
use crate::driver::{self, Library};
use crate::style::{bad, doubtful, field, good, heading};

const BINDING_VARIABLES: &[(&str, &str)] = &[("PYOPENCL_CTX", "chooses PyOpenCL's platform")];

pub fn run() -> Result<ExitCode> {
    show_device()?;
    show_settings();
    heading("\nVariables that choose drivers");
    let set = loader::VARIABLES
        .iter()
        .chain(BINDING_VARIABLES)
        .filter_map(|&(name, effect)| Some((name, variable(name)?, effect)));
    if set.map(|(name, value, effect)| field(name, format!("{} ({effect})", value.display()))).count() == 0 {
        println!("  none is set");
    }
    let ours = show_drivers();
    heading("\nLoader");
    let platforms = platforms_of_loader();
    match &platforms {
        Ok(names) if names.is_empty() => field(loader::NAME, "found, with no platform"),
        Ok(names) => field(loader::NAME, format!("found, with these platforms: {}", names.join(", "))),
        Err(error) => field(loader::NAME, bad(error)),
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
        None => anstream::println!("\n{} {}", bad("Programs do not see ferrocl."), advice(platforms.is_ok(), ours)),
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
    field("CPU features", system::feature_names().join(" "));
    let backends = Backend::ALL.into_iter().filter(|backend| backend.is_available());
    field("back ends", backends.map(Backend::name).collect::<Vec<_>>().join(" "));
    Ok(())
}

fn show_settings() {
    heading("\nSettings");
    for (name, value) in ferrocl::settings().in_force() {
        field(name, if variable(name).is_some() { value } else { format!("{value} (default)") });
    }
}

/// Gives the label of ours, and whether its library loads.
fn show_drivers() -> Option<(String, bool)> {
    let (place, drivers) = loader::drivers();
    heading(&format!("\n{place}"));
    if drivers.is_empty() {
        println!("  there are none");
    }
    let check = |Driver { label, library, is_ours }| {
        let loaded = library.map_err(Into::into).and_then(|library| load(library.as_ref()).map(|_| library));
        match &loaded {
            Ok(library) => field(&label, library.display()),
            Err(error) => field(&label, bad(error)),
        }
        is_ours.then_some((label, loaded.is_ok()))
    };
    drivers.into_iter().filter_map(check).reduce(|first, _| first)
}

/// Libraries stay loaded, because few drivers survive being unloaded.
fn load(name: &OsStr) -> Result<&'static libloading::Library> {
    // SAFETY: these are the libraries that any OpenCL program loads here.
    Ok(Box::leak(Box::new(unsafe { libloading::Library::new(name) }?)))
}

fn platforms_of_loader() -> Result<Vec<String>> {
    let loader = load(loader::NAME.as_ref())?;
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

fn advice(has_loader: bool, ours: Option<(String, bool)>) -> String {
    match ours {
        _ if !has_loader => loader::HOW_TO_GET.into(),
        Some((label, loads)) => {
            let fault = if loads { "is not a working ferrocl" } else { "does not load" };
            format!("The library under \"{label}\" {fault}: run `ferrocl register` again.")
        }
        None => loader::advice(),
    }
}
