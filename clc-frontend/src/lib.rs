//! OpenCL C to IR.

mod library;
