//! Tests of the whole way from a kernel to widened code, which run none of it.

mod benchmarks;
mod cases;
mod kernels;
mod loops;
mod restraints;
