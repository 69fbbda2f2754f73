//! On Linux, links the program at a fixed address.
//!
//! Otherwise the loader patches some 40,000 pointers in the libraries' tables at every start, which is a quarter of
//! the time of a hook that has nothing to do. The stack, the heap and the system's libraries stay at random addresses.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name: &str| env::var(name).unwrap_or_default();
    let is_linux = setting("CARGO_CFG_TARGET_OS") == "linux";
    // Whoever asks for a static build or for a relocation model has chosen how it is linked.
    let is_chosen = setting("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
        || setting("CARGO_ENCODED_RUSTFLAGS").contains("relocation-model");
    if is_linux && !is_chosen && setting("CARGO_CFG_TARGET_ENV") == "gnu" {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
