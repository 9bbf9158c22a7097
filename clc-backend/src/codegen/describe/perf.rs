//! The files that `perf` reads. They only help profiling, so one that cannot be written is no error.

use std::fmt::Write as _;
use std::fs::{File, OpenOptions};
use std::io::Write as _;
use std::os::unix::fs::OpenOptionsExt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::codegen::emitter::Placed;
use crate::codegen::memory::CodeMemory;

pub(super) fn write_map(start: u64, functions: &[Placed]) {
    let mut lines = String::new();
    for Placed { name, entry, emitted, .. } in functions {
        let _ = writeln!(lines, "{:x} {:x} {name}", start + *entry as u64, emitted.code_bytes);
    }
    // `perf` fixes the path. Anyone can write to that folder, so a link there is not followed.
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let file = OpenOptions::new().create(true).append(true).custom_flags(libc::O_NOFOLLOW).open(path);
    let _ = file.and_then(|mut file| file.write_all(lines.as_bytes()));
}

/// Code that is mapped from a file has its lines and its frames read from there, as a library's has.
pub(super) fn back_by_file(memory: &mut CodeMemory, contents: &[u8], code_offset: usize) {
    static COUNT: AtomicU64 = AtomicU64::new(1);
    let name = format!("ferrocl-{}-{}.elf", std::process::id(), COUNT.fetch_add(1, Relaxed));
    if let Ok(mut file) = File::create_new(std::env::temp_dir().join(name))
        && file.write_all(contents).is_ok()
    {
        memory.take_from(&file, code_offset);
    }
}
