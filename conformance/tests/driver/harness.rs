//! The harness itself. These tests also show how each part of it is used.

use ferrocl_conformance::prelude::*;

#[test]
fn a_kernel_runs_through_the_safe_layer() -> Result<()> {
    let session = session();
    let source = "kernel void scale(global const int *in, global int *out, int by) {
        out[get_global_id(0)] = in[get_global_id(0)] * by;
    }";
    let kernel = session.kernel(source, "scale")?;
    let (input, output) = (session.buffer(&[1, 2, 3, 4])?, session.zeroed::<i32>(4)?);
    session.run(&kernel, Grid::new(&[4]).group(&[2]), &[&input, &output, &10])?;
    assert_eq!(session.read(&output)?, [10, 20, 30, 40]);
    Ok(())
}

#[test]
fn a_failed_build_carries_its_log() {
    let error = session().build("kernel void k() { missing = 1; }", "").err().expect("a failure");
    assert_eq!(error.code, CL_BUILD_PROGRAM_FAILURE);
    assert!(error.log.contains("missing"), "{error}");
}

#[test]
fn any_entry_point_can_be_called_raw() {
    let session = session();
    let event = owned!(create!(clCreateUserEvent(session.context())).unwrap(), clReleaseEvent);
    ok!(clSetUserEventStatus(event.raw(), CL_COMPLETE));
    assert_eq!(info!(i32, clGetEventInfo(event.raw(), CL_EVENT_COMMAND_EXECUTION_STATUS)), Ok(CL_COMPLETE));
    assert_eq!(create!(clCreateBuffer(session.context(), 0, 0, null_mut())), Err(CL_INVALID_BUFFER_SIZE));
    assert_eq!(cl!(clFinish(null_mut())), CL_INVALID_COMMAND_QUEUE);
}

/// Every child starts here.
#[test]
fn a_child_has_its_own_settings() {
    become_child_if_asked();
    let child = in_child(&[("GREETING", "hello")], || print!("{}", std::env::var("GREETING").unwrap())).passed();
    assert_eq!(child.stdout, "hello");
}

#[test]
fn a_panic_fails_the_child() {
    let child = in_child(&[], || panic!("on purpose"));
    assert!(!child.status.success() && child.stderr.contains("on purpose"), "{child:?}");
}
