//! The command line, the settings and the plan, through the real binary.
#![cfg(test)]

mod address;
mod argument_files;
mod arguments;
mod as_written;
mod commands_shown;
mod dictionaries;
mod docs;
mod documents;
mod embedded;
mod exit_codes;
mod out_dir;
mod plans;
mod settings;
mod signals;

use restest_fixtures::{Reply, Scratch, Server};
use serde_json::Value;

const SECRET: &str = "s3cr3t-Value";

fn scratch() -> Scratch {
    Scratch::new(env!("CARGO_BIN_EXE_restest"))
}

/// The options of a run of a known size, which a loaded machine cannot cut short.
fn sized(requests: u32) -> String {
    format!("--set schedule.stopAfterRequests=true --set schedule.requestsBeforeStopping={requests}")
}

fn answering(status: u16) -> Server {
    Server::start(move |_| Reply::status(status))
}

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// The value and the source of a setting in a report.
fn setting(report: &Value, key: &str) -> String {
    let row = report["settings"].as_array().unwrap().iter().find(|row| row["key"] == key).unwrap();
    format!("{} ({})", row["value"].as_str().unwrap(), row["source"].as_str().unwrap())
}

#[track_caller]
fn assert_holds(text: &str, expected: &str) {
    assert!(text.contains(expected), "no {expected:?} in:\n{text}");
}
