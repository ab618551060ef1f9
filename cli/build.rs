//! Records the compiler's version for `restest version`.

use std::env;
use std::process::Command;

fn main() {
    let compiler = env::var_os("RUSTC").and_then(|rustc| Command::new(rustc).arg("--version").output().ok());
    let version = compiler.map_or("rustc".into(), |output| String::from_utf8_lossy(&output.stdout).into_owned());
    println!("cargo::rustc-env=COMPILER_VERSION={}", version.trim());
    println!("cargo::rerun-if-changed=build.rs");
}
