//! Windows 10 or later. Where a name has no comment, it means what that in `linux/` does.

pub mod children;
pub mod code;
pub mod loader;
pub mod machine;
pub mod modules;
pub mod output;
pub mod pages;
pub mod process;
pub mod signals;
pub mod threads;
