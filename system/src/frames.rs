//! The application's call stack, and the names and lines of its frames.

use std::backtrace::Backtrace;
use std::ffi::c_void;
use std::ops::Range;

use crate::fork_gate::Lazy;
use crate::module_at;
use crate::os::modules::{extent_of_module_at, walk_stack};
use crate::os::threads::own_stack;

/// A place in the application's code. Only a program with debug information has files and lines.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Frame {
    pub function: Option<String>,
    pub source: Option<(String, u32)>,
    /// The program or library and the offset in it, where there is no line.
    pub binary: Option<(String, usize)>,
}

fn is_in_driver(address: usize) -> bool {
    static CODE: Lazy<Range<usize>> =
        Lazy::new(|| extent_of_module_at(is_in_driver as fn(usize) -> bool as usize).unwrap_or_default());
    CODE.contains(&address)
}

/// How much of this thread's stack is left. 0 on a stack that the system does not know, such as a coroutine's.
pub fn stack_room() -> usize {
    thread_local!(static STACK: Range<usize> = own_stack().unwrap_or_default());
    let marker = 0u8;
    let here = std::ptr::from_ref(std::hint::black_box(&marker)).addr();
    STACK.with(|stack| if stack.contains(&here) { here - stack.start } else { 0 })
}

/// Up to `depth` return addresses above the driver's own frames, innermost first.
pub fn return_addresses(depth: usize) -> Vec<usize> {
    let mut frames = [std::ptr::null_mut::<c_void>(); 48];
    let count = walk_stack(&mut frames);
    let addresses = frames[..count].iter().map(|frame| frame.addr());
    addresses.skip_while(|&address| is_in_driver(address)).take(depth).collect()
}

/// A wheel's copy has a hash in its name.
pub fn is_loader(path: &str) -> bool {
    let name = path.rsplit(std::path::is_separator).next().unwrap_or(path).to_lowercase();
    name.trim_start_matches("lib").strip_prefix("opencl").is_some_and(|rest| rest.starts_with(['.', '-']))
}

/// The frames above the driver's and the loader's, innermost first, inlined calls included.
pub fn application_frames(backtrace: &Backtrace) -> Vec<Frame> {
    let is_in_loader = |address| module_at(address).is_some_and(|(path, _)| is_loader(&path));
    let frames = parse(&format!("{backtrace:#}"))
        .into_iter()
        .skip_while(|&(address, _)| is_in_driver(address) || is_in_loader(address));
    let located = |(address, frame): (usize, Frame)| Frame {
        binary: frame.source.is_none().then(|| module_at(address)).flatten(),
        ..frame
    };
    frames.map(located).collect()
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
    name.starts_with("_Z")
        .then(|| cpp_demangle::Symbol::new(name).ok()?.demangle().ok())
        .flatten()
        .unwrap_or_else(|| without_hashes(name))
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
    fn cpp_names_are_demangled() {
        assert_eq!(readable("_ZN6SharedC2EP7_cl_mem"), "Shared::Shared(_cl_mem*)");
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
            frame.source.as_ref().is_some_and(|source| source.0.ends_with("frames.rs") && source.1 == line)
        };
        let own = frames
            .iter()
            .find(|(_, frame)| frame.function.as_ref().is_some_and(|name| name.ends_with("listing_is_understood")));
        let (address, frame) = own.expect("this function's frame");
        assert!(is_in_driver(*address));
        assert!(is_here(frame) || !cfg!(debug_assertions), "{frame:?}");
    }
}
