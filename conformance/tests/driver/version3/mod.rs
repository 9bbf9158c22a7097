//! What OpenCL 3.0 adds to 1.2, against values worked out on the host.

mod atomics;
mod collectives;
mod generic_pointers;
mod halves;
mod host_calls;
mod images;
mod integers;
mod items;
mod languages;
mod non_uniform;
mod shared_memory;
mod sub_groups;
mod unified_memory;
mod variables;

use ferrocl_conformance::prelude::*;

const CL3: &str = "-cl-std=CL3.0";
const OPTIMISED_OR_NOT: [&str; 2] = [CL3, "-cl-std=CL2.0 -cl-opt-disable"];

/// Runs `body` on every back end, and then with every check, which must find nothing.
#[track_caller]
fn everywhere(body: fn()) {
    on_every_backend(body);
    with_no_finding(body);
}

#[track_caller]
fn with_no_finding(body: fn()) {
    println!("FERROCL_CHECK=all");
    assert_eq!(in_child(&[("FERROCL_CHECK", "all")], body).passed().stderr, "");
}

/// The kernel `run` of a source in OpenCL C 3.0.
#[track_caller]
fn kernel_of(session: &Session, source: &str) -> Kernel {
    session.build(source, CL3).unwrap().kernel("run").unwrap()
}

/// What a program's kernel `run` leaves in its one argument, which has a zero for each work-item.
#[track_caller]
fn output_of(session: &Session, program: &Program, items: usize) -> Vec<i32> {
    let out = session.zeroed(items).unwrap();
    session.run(&program.kernel("run").unwrap(), items, &[&out]).unwrap();
    session.read(&out).unwrap()
}
