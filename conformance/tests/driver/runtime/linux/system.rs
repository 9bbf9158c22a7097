//! Limits, affinity and the C library's streams.

use std::os::unix::ffi::OsStrExt;

use super::*;

#[test]
fn many_compute_units_work_in_a_small_address_space() {
    in_child(&[("FERROCL_THREADS", "64")], || {
        let session = session();
        limit_address_space(Some(200));
        for _ in 0..3 {
            let (kernel, values) = (session.kernel(ADD, "add").unwrap(), session.zeroed::<i32>(1 << 20).unwrap());
            session.run(&kernel, 1 << 20, &[&values, &3]).unwrap();
            assert!(session.read(&values).unwrap().iter().all(|&value| value == 3));
        }
    })
    .passed();
}

#[test]
fn a_pinned_thread_decides_neither_the_compute_units_nor_where_they_run() {
    fn processors(thread: libc::pid_t) -> i32 {
        // SAFETY: zeros are a valid set, and the size given is its own.
        unsafe {
            let mut set = std::mem::zeroed();
            assert_eq!(libc::sched_getaffinity(thread, size_of_val(&set), &mut set), 0);
            libc::CPU_COUNT(&set)
        }
    }
    in_child(&[("FERROCL_THREADS", "")], || {
        let (all, usable) = (processors(0), std::thread::available_parallelism().unwrap().get());
        let pinned = std::thread::spawn(|| {
            // SAFETY: as above.
            unsafe {
                let mut one = std::mem::zeroed();
                libc::CPU_SET(libc::sched_getcpu() as usize, &mut one);
                assert_eq!(libc::sched_setaffinity(0, size_of_val(&one), &one), 0);
            }
            let session = session();
            session.read(&session.zeroed::<u8>(8 << 20).unwrap()).unwrap();
            (
                info!(u32, clGetDeviceInfo(session.device(), CL_DEVICE_MAX_COMPUTE_UNITS)).unwrap() as usize,
                processors(0),
            )
        });
        assert_eq!(pinned.join().unwrap(), (usable, 1));
        eventually("the workers had every processor", || {
            let tasks = std::fs::read_dir("/proc/self/task").unwrap().flatten();
            let is_worker = |task: &std::fs::DirEntry| {
                std::fs::read_to_string(task.path().join("comm")).is_ok_and(|name| name.starts_with("ferrocl-worker"))
            };
            let ids = tasks.filter(is_worker).map(|task| task.file_name().to_str().unwrap().parse().unwrap());
            ids.map(processors).eq(vec![all; usable])
        });
    })
    .passed();
}

#[test]
fn a_kernels_output_leaves_the_host_free_to_print_wide_characters() {
    unsafe extern "C" {
        fn wprintf(format: *const libc::wchar_t, ...) -> i32;
    }
    let finished = in_child(&[], || {
        let session = session();
        let kernel = session.kernel(r#"kernel void k() { printf("device "); }"#, "k").unwrap();
        let text = b"host \0".map(libc::wchar_t::from);
        for _ in 0..2 {
            session.run(&kernel, 1, &[]).unwrap();
            // SAFETY: the text ends with a zero, and has no conversion.
            assert_eq!(unsafe { wprintf(text.as_ptr()) }, 5);
        }
    });
    assert_eq!(finished.passed().stdout, "device host device host ");
}

#[test]
fn the_compute_units_follow_the_affinity_mask() {
    in_child(&[("FERROCL_THREADS", "")], || {
        // SAFETY: zeros are an empty set, and the call gets its size.
        unsafe {
            let mut set: libc::cpu_set_t = std::mem::zeroed();
            libc::CPU_SET(libc::sched_getcpu() as usize, &mut set);
            for thread in std::fs::read_dir("/proc/self/task").unwrap().flatten() {
                let id = thread.file_name().to_str().unwrap().parse().unwrap();
                assert_eq!(libc::sched_setaffinity(id, size_of_val(&set), &set), 0);
            }
        }
        assert_eq!(platform().device_info::<u32>(CL_DEVICE_MAX_COMPUTE_UNITS), Ok(1));
    })
    .passed();
}

#[test]
fn a_process_is_killed_at_its_limit() {
    let finished =
        run_with_limit(std::process::Command::new("sh").args(["-c", "sleep 600; true"]), Duration::from_millis(20))
            .unwrap();
    assert!(finished.timed_out && !finished.status.success());
}

#[test]
fn a_failed_random_kernel_counts_even_if_sigchld_was_ignored() {
    let mut command = std::process::Command::new("bash");
    command.args(["-c", "trap '' CHLD; exec \"$0\" random --driver --count 1 --brief"]);
    command.arg(env!("CARGO_BIN_EXE_conformance")).env("FERROCL_TEST_DRIVER", "/nonexistent/libferrocl.so");
    let finished = run_with_limit(&mut command, Duration::from_secs(60)).unwrap();
    assert!(finished.stdout.contains("1 of 1 kernels went wrong") && !finished.status.success(), "{finished:?}");
}

#[test]
fn names_that_are_not_utf_8_do_not_spoil_the_report() {
    fn folder() -> &'static std::ffi::OsStr {
        OsStrExt::from_bytes(b"caf\xe9")
    }
    let scratch = Scratch::new().unwrap();
    let settings = [("FERROCL_LEAKS", "json:report.json"), ("HOME", scratch.path().to_str().unwrap())];
    std::fs::create_dir(scratch.path().join(folder())).unwrap();
    in_child(&settings, || {
        std::env::set_current_dir(std::env::home_dir().unwrap().join(folder())).unwrap();
        std::fs::write("data", "x").unwrap();
        let file = std::fs::File::open("data").unwrap();
        // SAFETY: a new mapping touches nothing that exists.
        let mapped = unsafe {
            libc::mmap(null_mut(), 1, libc::PROT_READ, libc::MAP_SHARED, std::os::fd::AsRawFd::as_raw_fd(&file), 0)
        };
        assert_ne!(mapped, libc::MAP_FAILED);
        leaks::new_buffer(&session(), 4);
    })
    .passed();
    let report = std::fs::read(scratch.path().join(folder()).join("report.json")).unwrap();
    let report: serde_json::Value = serde_json::from_slice(&report).unwrap();
    assert!(report["leaks"][0]["site"]["function"].as_str().unwrap().ends_with("new_buffer"), "{report}");
}
