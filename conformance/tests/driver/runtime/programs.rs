//! The states of a program.

use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

use super::*;

fn program(session: &Session, source: &str) -> Handle {
    owned!(unbuilt_program(session.context(), source).unwrap(), clReleaseProgram)
}

fn build(program: &Handle, options: &std::ffi::CStr) -> cl_int {
    cl!(clBuildProgram(program.raw(), 0, null(), options.as_ptr(), None, null_mut()))
}

fn state(program: cl_program) -> (cl_build_status, cl_program_binary_type) {
    let device = platform().device();
    let status = info!(i32, clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS));
    (status.unwrap(), info!(u32, clGetProgramBuildInfo(program, device, CL_PROGRAM_BINARY_TYPE)).unwrap())
}

#[test]
fn a_program_is_rebuilt_only_while_it_has_no_kernel() {
    let session = session();
    let program = program(&session, "kernel void NAME() {}");
    let kernel = |name: &std::ffi::CStr| {
        create!(clCreateKernel(program.raw(), name.as_ptr())).map(|made| owned!(made, clReleaseKernel))
    };
    assert_eq!(state(program.raw()), (CL_BUILD_NONE, CL_PROGRAM_BINARY_TYPE_NONE));
    assert_eq!(kernel(c"a").err(), Some(CL_INVALID_PROGRAM_EXECUTABLE));
    assert_eq!(build(&program, c"-no-such-option"), CL_INVALID_BUILD_OPTIONS);
    assert_eq!(build(&program, c"-DNAME=a"), CL_SUCCESS);
    let first = kernel(c"a").unwrap();
    assert_eq!(build(&program, c"-DNAME=b"), CL_INVALID_OPERATION);
    drop(first);
    assert_eq!(build(&program, c"-DNAME=b"), CL_SUCCESS);
    assert_eq!(kernel(c"a").err(), Some(CL_INVALID_KERNEL_NAME));
    assert_eq!(info!(String, clGetProgramInfo(program.raw(), CL_PROGRAM_KERNEL_NAMES)).unwrap(), "b");
    assert_eq!(build(&program, c"-DNAME=1"), CL_BUILD_PROGRAM_FAILURE);
    assert_eq!(state(program.raw()), (CL_BUILD_ERROR, CL_PROGRAM_BINARY_TYPE_NONE));
}

#[test]
fn the_callback_of_a_build_sees_its_outcome() {
    unsafe extern "C" fn note(program: cl_program, seen: *mut c_void) {
        // SAFETY: the number outlives the build.
        unsafe { &*seen.cast::<AtomicI32>() }.store(state(program).0, SeqCst);
    }
    let (session, seen) = (session(), AtomicI32::new(99));
    for (source, expected) in [(ADD, CL_BUILD_SUCCESS), ("?", CL_BUILD_ERROR)] {
        cl!(clBuildProgram(program(&session, source).raw(), 0, null(), null(), Some(note), as_data(&seen)));
        assert_eq!(seen.load(SeqCst), expected);
    }
}

#[test]
fn a_failed_link_gives_a_program_with_the_log() {
    let session = session();
    let object = program(&session, "int elsewhere(void); kernel void k(global int *out) { *out = elsewhere(); }");
    let link = |code: &mut cl_int| {
        cl!(clLinkProgram(session.context(), 0, null(), null(), 1, &object.raw(), None, null_mut(), code))
    };
    let mut code = 0;
    assert_eq!((link(&mut code), code), (null_mut(), CL_INVALID_OPERATION));
    ok!(clCompileProgram(object.raw(), 0, null(), null(), 0, null(), null_mut(), None, null_mut()));
    assert_eq!(state(object.raw()), (CL_BUILD_SUCCESS, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT));
    let linked = owned!(link(&mut code), clReleaseProgram);
    let log = info!(String, clGetProgramBuildInfo(linked.raw(), session.device(), CL_PROGRAM_BUILD_LOG)).unwrap();
    assert!(code == CL_LINK_PROGRAM_FAILURE && log.contains("elsewhere"), "{code}: {log}");
}

#[test]
fn a_binary_runs_and_a_damaged_one_is_refused() -> Result<()> {
    let session = session();
    let (mut binary, values) = (session.build(ADD, "")?.binary()?, session.buffer(&[1, 2])?);
    session.run(&session.build_binary(&binary, "")?.kernel("add")?, 2, &[&values, &10])?;
    assert_eq!(session.read(&values)?, [11, 12]);
    binary.pop();
    let mut status = 0;
    let made = create!(clCreateProgramWithBinary(
        session.context(),
        1,
        &session.device(),
        &binary.len(),
        &mut binary.as_ptr(),
        &mut status
    ));
    assert_eq!((made, status), (Err(CL_INVALID_BINARY), CL_INVALID_BINARY));
    Ok(())
}

#[test]
fn zero_bytes_leave_a_source_and_rubbish_after_one_does_no_harm() -> Result<()> {
    let session = session();
    let names = |program: &Program| info!(String, clGetProgramInfo(program.raw(), CL_PROGRAM_KERNEL_NAMES)).unwrap();
    let whole = session.build("kernel void a() {}\0kernel void b() {}\0\0", "")?;
    let source = info!(String, clGetProgramInfo(whole.raw(), CL_PROGRAM_SOURCE)).unwrap();
    assert_eq!((&*source, &*names(&whole), &*whole.log()?), ("kernel void a() {}kernel void b() {}", "a;b", ""));
    let cut = session.build(b"kernel void a() {}\0\xff}rubbish", "")?;
    assert!(names(&cut) == "a" && cut.log()?.contains("zero byte"));
    Ok(())
}
