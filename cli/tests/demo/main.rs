//! `restest demo` on the real binary, and the checks and sequences in a simulation.
#![cfg(test)]

mod command;
mod mutations;
mod planted;
mod sequences;

use restest_fixtures::Scratch;
use serde_json::Value;

fn scratch() -> Scratch {
    Scratch::new(env!("CARGO_BIN_EXE_restest"))
}

fn problems(report: &Value) -> &[Value] {
    report["problems"].as_array().unwrap()
}

/// Such as `100 getBook: 500 disk full`.
fn headline(problem: &Value) -> String {
    let text = |key: &str| problem[key].as_str().unwrap();
    format!("{} {}: {}", problem["code"], text("operation"), text("signature"))
}
