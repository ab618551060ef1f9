//! `restest version`.

use std::env::consts::{ARCH, OS};

use crate::context::Context;

pub fn execute(context: &Context) -> u8 {
    context.console.say(format_args!(
        "restest {}\n{}, {OS}, {ARCH}",
        env!("CARGO_PKG_VERSION"),
        env!("COMPILER_VERSION")
    ));
    0
}
