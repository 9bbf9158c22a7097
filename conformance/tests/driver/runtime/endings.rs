//! A process may end, or unload the driver, at any time.

use super::*;

const ENDLESS: &str = "kernel void wait(volatile global int *flag) { flag[1] = 1; while (!*flag) {} }";

/// Leaves a kernel running for ever, with commands behind it.
fn start_endless_work() -> &'static Session {
    let session = Box::leak(Box::new(session()));
    let (kernel, flag) = (session.kernel(ENDLESS, "wait").unwrap(), session.zeroed::<i32>(2).unwrap());
    kernel.set_arguments(&[&flag]).unwrap();
    let (queue, raw) = (session.queue(), kernel.raw());
    let first = event_of(|event| cl!(clEnqueueNDRangeKernel(queue, raw, 1, null(), &1, null(), 0, null(), event)));
    (0..100).for_each(|_| session.launch(&kernel, 64).unwrap());
    eventually("the kernel ran", || status(&first) == CL_RUNNING);
    session
}

#[test]
fn a_process_ends_with_commands_in_flight_and_gets_its_reports() {
    let child = in_child(&[("FERROCL_LEAKS", "1"), ("FERROCL_PROFILE", "1")], || _ = start_endless_work()).passed();
    assert!(child.stderr.contains("leak report") && child.stderr.contains("1 command queue"), "{}", child.stderr);
}

#[test]
fn the_driver_outlives_being_unloaded() {
    in_child(&[], || {
        for _ in 0..3 {
            // SAFETY: the library is the driver, whose function has this type.
            let (library, platform) = unsafe {
                let library = libloading::Library::new(driver_path()).unwrap();
                let platform = Platform::from_icd(*library.get(b"clGetExtensionFunctionAddress").unwrap()).unwrap();
                (library, platform)
            };
            let session = Session::new(platform).unwrap();
            let (kernel, values) = (session.kernel(ADD, "add").unwrap(), session.zeroed::<i32>(1 << 20).unwrap());
            kernel.set_arguments(&[&values, &1]).unwrap();
            (0..10).for_each(|_| session.launch(&kernel, 1 << 20).unwrap());
            drop(library);
            assert!(session.read(&values).unwrap().iter().all(|&value| value == 10));
        }
    })
    .passed();
}

#[test]
fn a_folder_of_headers_may_have_spaces_and_any_alphabet() {
    let scratch = Scratch::new().unwrap();
    let folder = scratch.path().join("мои файлы").join("頭");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("seven.h"), "#define SEVEN 7").unwrap();
    // The separator at the end is a backslash on Windows.
    let (session, options) = (session(), format!("-I \"{}\" -DONE=1", folder.join("").display()));
    let source = "#include \"seven.h\"\nkernel void k(global int *out) { *out = SEVEN + ONE; }";
    let out = session.zeroed::<i32>(1).unwrap();
    session.run(&session.build(source, &options).unwrap().kernel("k").unwrap(), 1, &[&out]).unwrap();
    assert_eq!(session.read(&out).unwrap(), [8]);
}
