//! The life of executable memory, with and without the rule that no mapping may gain execution.

use std::os::unix::process::CommandExt;
use std::process::Command;

use clc_ir::parse_function;

use super::call;
use crate::base::Backend;
use crate::codegen::{MachineCode, Options, compile};

fn storing(number: u8) -> MachineCode {
    let text = format!("fn stores -> void {{\nb0(p: global):\nstore 1 p, {number}:i8\nreturn\n}}");
    compile(&[parse_function(&text).unwrap()], &Backend::best().target(), Options::default()).unwrap()
}

fn stored_by(code: &MachineCode) -> u8 {
    let mut byte = 0;
    call(code, &raw mut byte);
    byte
}

/// The addresses and permissions of each mapping.
fn mappings() -> Vec<(std::ops::Range<usize>, String)> {
    let mapping = |line: &str| {
        let (range, rest) = line.split_once(' ').unwrap();
        let [start, end] = <[&str; 2]>::from(range.split_once('-').unwrap()).map(|hex| usize::from_str_radix(hex, 16));
        (start.unwrap()..end.unwrap(), rest[..4].to_owned())
    };
    std::fs::read_to_string("/proc/self/maps").unwrap().lines().map(mapping).collect()
}

/// Runs `check` in a copy of this process, where no other test maps or opens anything.
fn in_a_fork(check: impl FnOnce() -> bool) -> bool {
    // SAFETY: the child takes no lock but the allocator's, which the C library makes safe, and never returns.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::_exit(i32::from(!check()));
        }
        let mut status = -1;
        libc::waitpid(child, &mut status, 0);
        status == 0
    }
}

#[test]
fn code_is_executable_but_not_writable() {
    let code = storing(7);
    assert_eq!(stored_by(&code), 7);
    let (_, permissions) = mappings().into_iter().find(|(range, _)| range.contains(&code.entry().addr())).unwrap();
    assert!(permissions.starts_with("r-x"), "{permissions}");
    assert!(code.disassembly().starts_with("stores:\n"));
}

#[test]
fn code_leaves_no_mapping_or_descriptor_behind() {
    let count = |wanted: fn(&str) -> bool| mappings().iter().filter(|(_, permissions)| wanted(permissions)).count();
    let descriptors = || std::fs::read_dir("/proc/self/fd").unwrap().count();
    let lasting = || (descriptors(), count(|permissions| permissions == "rw-s"));
    let executable = || count(|permissions| permissions.contains('x'));
    assert!(in_a_fork(|| {
        let before = (lasting(), executable());
        let codes: Vec<MachineCode> = (0..20).map(storing).collect();
        let holds_only_code = lasting() == before.0;
        drop(codes);
        holds_only_code && (lasting(), executable()) == before
    }));
}

#[test]
fn code_is_unmoved_by_what_a_fork_does() {
    let mut code = storing(1);
    assert!(in_a_fork(|| {
        let inherited = stored_by(&code);
        code = storing(2);
        (inherited, stored_by(&code), stored_by(&storing(3))) == (1, 2, 3)
    }));
    assert_eq!(stored_by(&code), 1);
}

#[test]
fn the_same_holds_where_no_mapping_may_gain_execution() {
    let forbid = || {
        // SAFETY: it takes only numbers, and is safe between `fork` and `exec`.
        let failed =
            unsafe { libc::prctl(libc::PR_SET_MDWE, libc::PR_MDWE_REFUSE_EXEC_GAIN as usize, 0usize, 0usize, 0usize) };
        if failed == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) }
    };
    let mut tests = Command::new(std::env::current_exe().unwrap());
    // SAFETY: `forbid` makes one system call.
    match unsafe { tests.arg("executable_memory::code_").pre_exec(forbid) }.output() {
        Err(error) if error.raw_os_error() == Some(libc::EINVAL) => super::skip("Linux before 6.3 has no PR_SET_MDWE"),
        output => {
            let report = String::from_utf8(output.unwrap().stdout).unwrap();
            assert!(report.contains("ok. 3 passed"), "{report}");
        }
    }
}
