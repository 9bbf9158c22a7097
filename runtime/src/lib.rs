//! Objects, lifetimes, queues and dispatch.
