//! OpenCL C to IR.
