//! Vectorises the innermost loops of code that runs one work-item at a time: each lane makes one trip.
//!
//! A loop keeps its scalar form, and gets vector loops in front of it. Those make only trips that go round, so the scalar
//! loop makes the last, and every trip where a test fails. One trip is copied into a function of its own, which the
//! widener takes as it would take a callee.

mod analysis;
mod emit;
mod entry;
mod pass;
mod trip;
mod widths;

pub(crate) use self::pass::VectorLoops;
