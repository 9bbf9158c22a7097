//! Linker options that an installable client driver needs.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").as_deref() != Ok("linux") {
        return;
    }
    // The loader exports the same names, and a call of our own must not resolve to it.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-Bsymbolic");
    // Threads, handles and exit handlers outlive a `dlclose`.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
}
