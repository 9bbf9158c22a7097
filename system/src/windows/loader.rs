//! How the Khronos loader finds its drivers: by the values of a key in the registry, and by a variable.

use std::env;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::ptr::null_mut;

use windows_registry::{CURRENT_USER, Key, LOCAL_MACHINE};
use windows_sys::Win32::Security::{
    GetSidSubAuthority, GetSidSubAuthorityCount, GetTokenInformation, TOKEN_MANDATORY_LABEL, TokenIntegrityLevel,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    HWND_BROADCAST, SMTO_ABORTIFHUNG, SendMessageTimeoutW, WM_SETTINGCHANGE,
};

use crate::{Driver, Scope};

pub const NAME: &str = "OpenCL.dll";
pub const HOW_TO_GET: &str = "This machine has no OpenCL loader, which usually comes with a GPU's driver. Take OpenCL.dll \
    from the Khronos OpenCL SDK (https://github.com/KhronosGroup/OpenCL-SDK/releases), and put it beside the program or \
    in a folder of PATH. That needs no administrator. PyOpenCL's wheels have their own.";
pub const VARIABLES: &[(&str, &str)] = &[(FILENAMES, "adds drivers, except in an elevated process")];

const FILENAMES: &str = "OCL_ICD_FILENAMES";
const VENDORS: &str = r"SOFTWARE\Khronos\OpenCL\Vendors";
const ENVIRONMENT: &str = "Environment";

/// There are no `.icd` files here.
pub fn library_named_by(path: &Path) -> io::Result<PathBuf> {
    std::path::absolute(path)
}

/// The loader heeds no variable in such a process.
fn is_elevated() -> bool {
    const MEDIUM: u32 = 0x2000;
    /// What `GetCurrentProcessToken` stands for.
    const OWN_TOKEN: isize = -4;
    let mut room = [0_u64; 16];
    // SAFETY: the room is aligned and its size is given. On success it starts with a label, whose SID has a last part.
    unsafe {
        let (token, bytes) = (std::ptr::without_provenance_mut(OWN_TOKEN as usize), size_of_val(&room) as u32);
        GetTokenInformation(token, TokenIntegrityLevel, room.as_mut_ptr().cast(), bytes, &mut 0) != 0 && {
            let level = (*room.as_ptr().cast::<TOKEN_MANDATORY_LABEL>()).Label.Sid;
            *GetSidSubAuthority(level, u32::from(*GetSidSubAuthorityCount(level)) - 1) > MEDIUM
        }
    }
}

fn is_ours(library: &Path) -> bool {
    library.file_name().is_some_and(|name| name.eq_ignore_ascii_case("ferrocl.dll"))
}

/// A value's name is a library's path, and any number but 0 turns it off.
fn registered() -> Vec<PathBuf> {
    let Ok(key) = LOCAL_MACHINE.open(VENDORS) else { return Vec::new() };
    let names = key.values().into_iter().flatten().map(|(name, _)| name);
    names.filter(|name| key.get_u32(name).is_ok_and(|number| number == 0)).map(PathBuf::from).collect()
}

fn listed_in(variable: Option<OsString>) -> Vec<PathBuf> {
    variable.iter().flat_map(env::split_paths).filter(|path| !path.as_os_str().is_empty()).collect()
}

/// Puts `library` first. Nothing can hide the machine's other drivers.
pub fn select(library: &Path, _folder: &Path, command: &mut Command) -> io::Result<Option<String>> {
    if !is_elevated() {
        command.env(FILENAMES, library);
        return Ok(None);
    }
    let (all, wanted) = (registered(), library.canonicalize()?);
    match all.iter().position(|other| other.canonicalize().is_ok_and(|other| other == wanted)) {
        Some(_) if all.len() == 1 => Ok(None),
        Some(_) => {
            Ok(Some("in an elevated process the loader decides the order, so another platform may come first".into()))
        }
        None => Err(io::Error::other(
            "in an elevated process the OpenCL loader takes only registered drivers.\n\
             Run `ferrocl register` first, or use a prompt without an administrator's rights.",
        )),
    }
}

pub fn drivers() -> (String, Vec<Driver>) {
    let added = listed_in(env::var_os(FILENAMES).filter(|_| !is_elevated())).into_iter().map(|path| (FILENAMES, path));
    let all = added.chain(registered().into_iter().map(|path| ("registry", path)));
    let drivers = all.map(|(label, path)| Driver { label: label.into(), is_ours: is_ours(&path), library: Ok(path) });
    (format!(r"Drivers in HKEY_LOCAL_MACHINE\{VENDORS}, apart from those of graphics cards"), drivers.collect())
}

pub fn advice() -> String {
    let is_in_profile = users_list().is_ok_and(|(_, list)| list.iter().any(|path| is_ours(path)));
    match (is_in_profile, is_elevated()) {
        (true, true) => {
            "It is registered for you alone, which an elevated process ignores. Run `ferrocl register` here."
        }
        (true, false) => "It is registered for you alone, which takes effect in prompts that are opened since.",
        (false, true) => "Run `ferrocl register`.",
        (false, false) => {
            "Run `ferrocl register` as an administrator, or without those rights `ferrocl register --user`, or use \
             `ferrocl run -- PROGRAM`."
        }
    }
    .into()
}

/// The variable as new processes of this user get it.
fn users_list() -> io::Result<(Key, Vec<PathBuf>)> {
    let key = CURRENT_USER.create(ENVIRONMENT)?;
    let list = listed_in(key.get_string(FILENAMES).ok().map(OsString::from));
    Ok((key, list))
}

/// Takes every copy of ours away, and then adds `library`. Gives the place, and whether a copy was there.
fn replace(scope: &Scope, library: Option<&Path>) -> io::Result<(String, bool)> {
    match scope {
        Scope::Folder(_) => Err(io::Error::other("loaders read no folder of .icd files on Windows")),
        Scope::User => {
            let (key, list) = users_list()?;
            let kept = Vec::from_iter(list.iter().map(PathBuf::as_path).filter(|path| !is_ours(path)).chain(library));
            match env::join_paths(&kept).map_err(io::Error::other)?.to_string_lossy() {
                text if !text.is_empty() => key.set_string(FILENAMES, text)?,
                _ if !list.is_empty() => key.remove_value(FILENAMES)?,
                _ => {}
            }
            let topic = windows_sys::w!("Environment") as isize;
            // SAFETY: the topic is a static string. The shell then gives the variable to the prompts that it opens.
            unsafe {
                SendMessageTimeoutW(HWND_BROADCAST, WM_SETTINGCHANGE, 0, topic, SMTO_ABORTIFHUNG, 1000, null_mut())
            };
            Ok((
                format!("your variable {FILENAMES}, for prompts that are opened from now on"),
                list.iter().any(|path| is_ours(path)),
            ))
        }
        Scope::Machine => {
            let place = format!(r"HKEY_LOCAL_MACHINE\{VENDORS}");
            let key = LOCAL_MACHINE.create(VENDORS).map_err(|error| {
                io::Error::other(format!(
                    "cannot change {place}: {error}\nRun it as an administrator, or for yourself alone with --user."
                ))
            })?;
            let copies = Vec::from_iter(key.values()?.map(|(name, _)| name).filter(|name| is_ours(Path::new(name))));
            copies.iter().try_for_each(|name| key.remove_value(name))?;
            library.map(|library| key.set_u32(library.to_string_lossy(), 0)).transpose()?;
            Ok((place, !copies.is_empty()))
        }
    }
}

pub fn register(scope: &Scope, library: &Path) -> io::Result<String> {
    let (place, _) = replace(scope, Some(library))?;
    // The loader reads the name as text of the system's code page.
    let doubt =
        "\nThe loader may not find a path with letters from outside your system's language: move the file if so.";
    Ok(format!(
        "Registered {} in {place}{}",
        library.display(),
        if library.as_os_str().is_ascii() { "" } else { doubt }
    ))
}

pub fn unregister(scope: &Scope) -> io::Result<String> {
    let (place, was_there) = replace(scope, None)?;
    Ok(format!("{} from {place}", if was_there { "Removed ferrocl" } else { "Nothing to remove" }))
}
