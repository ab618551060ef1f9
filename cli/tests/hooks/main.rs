//! Hooks, overlays and the recipes for CI, on the real binary with real interpreters.
#![cfg(test)]

mod changes;
mod checks;
mod examples;
mod failures;
mod overlays;
mod recipes;

use std::{env, fs};

use restest_fixtures::{Finished, Process, Scratch, Server, documents};

const BINARY: &str = env!("CARGO_BIN_EXE_restest");
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const PYTHON_IMPORTS: &str = "import os, time\nfrom restest_hooks import *\n";
const JAVASCRIPT_IMPORTS: &str =
    "import assert from 'node:assert';\nimport { before, check, setup, teardown } from 'restest_hooks';\n";

/// A folder with the pet shop's document.
fn scratch() -> Scratch {
    let scratch = Scratch::new(BINARY);
    scratch.write("openapi.yaml", documents::PETS);
    scratch
}

fn start(scratch: &Scratch, line: &str) -> Process {
    let mut command = scratch.command(&line.split_whitespace().collect::<Vec<_>>());
    // An interpreter may be a version manager's shim.
    let inherited = env::vars_os().filter(|(name, _)| name == "PATH" || name == "HOME");
    Process::spawn(command.envs(inherited).env("SIGNING_KEY", "abc123"))
}

fn sized(requests: u32) -> String {
    format!("--seed 1 --set schedule.stopAfterRequests=true --set schedule.requestsBeforeStopping={requests}")
}

fn test(scratch: &Scratch, api: &Server, more: &str) -> Finished {
    start(scratch, &format!("run openapi.yaml --url {} --set checks.patience=1ms {} {more}", api.url(), sized(120)))
        .wait()
}

/// Calls `case` with a folder and the option that names the hooks there, once for each language. They start on line 3.
fn in_both(python: &str, javascript: &str, case: impl Fn(&Scratch, &str)) {
    for (file, source) in [("hooks.py", [PYTHON_IMPORTS, python]), ("hooks.mjs", [JAVASCRIPT_IMPORTS, javascript])] {
        case(scratch().write(file, source.concat()), &format!("--hooks {file}"));
    }
}

/// The block of a page whose first line is a comment that names `file`.
fn shown(page: &str, file: &str) -> String {
    let page = fs::read_to_string(format!("{ROOT}/docs/{page}")).unwrap();
    let mut blocks = page.split("```").filter_map(|block| Some(block.split_once('\n')?.1));
    blocks
        .find(|block| block.lines().next().is_some_and(|line| line.ends_with(&format!(" {file}"))))
        .unwrap()
        .to_owned()
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}
