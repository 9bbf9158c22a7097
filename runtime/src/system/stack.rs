//! The application's call stack, and the names and lines of its frames.

use std::backtrace::Backtrace;
use std::ffi::{CStr, CString, c_char, c_int};
use std::ops::Range;

use crate::fork_gate::Lazy;

/// A place in the application's code. Only a program with debug information has files and lines.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Frame {
    pub(crate) function: Option<String>,
    pub(crate) source: Option<(String, u32)>,
    /// The program or library and the offset in it, where there is no line.
    pub(crate) binary: Option<(String, usize)>,
}

/// A part of a file in memory.
struct MappedFile {
    addresses: Range<usize>,
    file_offset: usize,
    path: String,
}

fn mappings() -> Vec<MappedFile> {
    let parse = |line: &str| {
        let hex = |text| usize::from_str_radix(text, 16).ok();
        let mut fields = line.splitn(6, ' ');
        let (start, end) = fields.next()?.split_once('-')?;
        Some(MappedFile {
            addresses: hex(start)?..hex(end)?,
            file_offset: hex(fields.nth(1)?)?,
            path: fields.nth(2)?.trim().into(),
        })
    };
    // A file's name need not be UTF-8.
    String::from_utf8_lossy(&std::fs::read("/proc/self/maps").unwrap_or_default()).lines().filter_map(parse).collect()
}

fn is_in_driver(address: usize) -> bool {
    static CODE: Lazy<Range<usize>> = Lazy::new(|| {
        let own = is_in_driver as fn(usize) -> bool as usize;
        mappings().into_iter().map(|mapping| mapping.addresses).find(|range| range.contains(&own)).unwrap_or_default()
    });
    CODE.contains(&address)
}

/// How much of this thread's stack is left. 0 on a stack that the C library does not know, such as a coroutine's.
pub(crate) fn stack_room() -> usize {
    thread_local!(static STACK: Range<usize> = own_stack().unwrap_or_default());
    let marker = 0u8;
    let here = std::ptr::from_ref(std::hint::black_box(&marker)).addr();
    STACK.with(|stack| if stack.contains(&here) { here - stack.start } else { 0 })
}

fn own_stack() -> Option<Range<usize>> {
    let (mut attributes, mut start, mut bytes) = (std::mem::MaybeUninit::uninit(), std::ptr::null_mut(), 0);
    // SAFETY: the attributes are used only once the first call has initialised them, and the results are writable.
    unsafe {
        (libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0).then(|| {
            libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut bytes);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
            start.addr()..start.addr() + bytes
        })
    }
}

/// Up to `depth` return addresses above the driver's own frames, innermost first.
pub(crate) fn return_addresses(depth: usize) -> Vec<usize> {
    const ROOM: usize = 48;
    let mut frames = [std::ptr::null_mut(); ROOM];
    // SAFETY: the array has room for that many.
    let count = unsafe { libc::backtrace(frames.as_mut_ptr(), ROOM as c_int) };
    let addresses = frames.iter().take(count as usize).map(|frame| frame.addr());
    addresses.skip_while(|&address| is_in_driver(address)).take(depth).collect()
}

/// A wheel's copy has a hash in its name.
pub(super) fn is_loader(path: &str) -> bool {
    path.contains("/libOpenCL.so") || path.contains("/libOpenCL-")
}

/// The frames above the driver's and the loader's, innermost first, inlined calls included.
pub(crate) fn application_frames(backtrace: &Backtrace) -> Vec<Frame> {
    let mappings = mappings();
    let locate = |address: usize| {
        let mapping = mappings.iter().find(|mapping| mapping.addresses.contains(&address))?;
        Some((mapping.path.clone(), address - mapping.addresses.start + mapping.file_offset))
    };
    let is_in_loader = |address| locate(address).is_some_and(|(path, _)| is_loader(&path));
    let frames = parse(&format!("{backtrace:#}"))
        .into_iter()
        .skip_while(|&(address, _)| is_in_driver(address) || is_in_loader(address));
    frames
        .map(|(address, frame)| Frame { binary: locate(address).filter(|_| frame.source.is_none()), ..frame })
        .collect()
}

/// The standard library reads debug information, but gives the result only as text: a line `N: 0xADDRESS - NAME` for
/// each frame, and then maybe `at FILE:LINE:COLUMN`.
fn parse(listing: &str) -> Vec<(usize, Frame)> {
    let mut frames: Vec<(usize, Frame)> = Vec::new();
    for line in listing.lines().map(str::trim) {
        if let (Some(position), Some((_, frame))) = (line.strip_prefix("at "), frames.last_mut()) {
            frame.source = split_number(position)
                .map(|whole| split_number(whole.0).unwrap_or(whole))
                .map(|(file, line)| (file.into(), line));
        } else if let Some((address, name)) = line.split_once("0x").and_then(|(_, rest)| rest.split_once(" - ")) {
            let function = (name != "<unknown>").then(|| readable(name));
            frames.push((usize::from_str_radix(address, 16).unwrap_or(0), Frame { function, ..Frame::default() }));
        }
    }
    frames
}

fn split_number(text: &str) -> Option<(&str, u32)> {
    text.rsplit_once(':').and_then(|(rest, number)| Some((rest, number.parse().ok()?)))
}

fn readable(name: &str) -> String {
    name.starts_with("_Z").then(|| demangle_cpp(name)).flatten().unwrap_or_else(|| without_hashes(name))
}

/// Rust's names have a hash at the end, as `::h0123`, or after each crate, as `[0123]`.
fn without_hashes(name: &str) -> String {
    let is_hash = |text: &str| text.len() > 8 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let name = name.rsplit_once("::h").filter(|(_, hash)| is_hash(hash)).map_or(name, |(name, _)| name);
    let mut parts = name.split('[');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| match part.split_once(']') {
        Some((hash, rest)) if is_hash(hash) => text + rest,
        _ => text + "[" + part,
    })
}

/// A program that has C++ names also has the C++ library's function for reading them.
fn demangle_cpp(name: &str) -> Option<String> {
    type Demangle = unsafe extern "C" fn(*const c_char, *mut c_char, *mut usize, *mut c_int) -> *mut c_char;
    let name = CString::new(name).ok()?;
    // SAFETY: the C++ ABI fixes the function's type, and that it returns null or a C string from `malloc`.
    unsafe {
        let demangle: Demangle = super::exported(c"__cxa_demangle")?;
        let text = demangle(name.as_ptr(), std::ptr::null_mut(), std::ptr::null_mut(), &mut 0);
        let readable = (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned());
        libc::free(text.cast());
        readable
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_room_on_a_stack_is_known() {
        let room = std::thread::Builder::new().stack_size(256 << 10).spawn(stack_room).unwrap().join().unwrap();
        // The C library may hand out a larger stack that it has kept.
        assert!((128 << 10..=1 << 20).contains(&room), "{room}");
    }

    #[test]
    fn hashes_leave_rust_names() {
        assert_eq!(readable("app[c2c2facd704a3403]::run::<[u8]>"), "app::run::<[u8]>");
        assert_eq!(readable("app::hello::h0123456789abcdef"), "app::hello");
    }

    #[test]
    fn the_standard_librarys_listing_is_understood() {
        let (backtrace, line) = (Backtrace::force_capture(), line!());
        let frames = parse(&format!("{backtrace:#}"));
        let is_here = |frame: &Frame| {
            frame.source.as_ref().is_some_and(|source| source.0.ends_with("stack.rs") && source.1 == line)
        };
        let own = frames
            .iter()
            .find(|(_, frame)| frame.function.as_ref().is_some_and(|name| name.ends_with("listing_is_understood")));
        let (address, frame) = own.expect("this function's frame");
        assert!(is_in_driver(*address));
        assert!(is_here(frame) || !cfg!(debug_assertions), "{frame:?}");
    }
}
