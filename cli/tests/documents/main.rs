//! Documents and `inspect`, on the real binary.
#![cfg(test)]

mod inspect;
mod links;
mod loading;
mod replies;
mod requests;

use restest_fixtures::Scratch;
use serde_json::Value;

fn scratch() -> Scratch {
    Scratch::new(env!("CARGO_BIN_EXE_restest"))
}

fn inspected(scratch: &Scratch, spec: &str) -> Value {
    serde_json::from_str(&scratch.run(&["inspect", spec, "--json"]).exits(0).stdout).unwrap()
}
