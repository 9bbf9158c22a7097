//! Linux, with glibc.

mod address_space;
mod affinity;
pub mod children;
pub mod code;
mod isolate;
pub mod loader;
pub mod machine;
pub mod modules;
pub mod output;
pub mod pages;
mod placement;
pub mod process;
pub mod signals;
pub mod threads;
