//! The scheduler, the store and signals, on the real binary.
#![cfg(test)]

mod clean_up;
mod lap;
mod outages;
mod protection;
mod recheck;
mod shards;
mod signals;
mod store;
mod turns;
mod verdicts;

use std::process::Command;

use restest_fixtures::Scratch;
use serde_json::Value;

const BINARY: &str = env!("CARGO_BIN_EXE_restest");
const STORE: &str = "restest-out/run.sqlite";

fn scratch() -> Scratch {
    Scratch::new(BINARY)
}

/// The arguments of a run of a known size.
fn requests(count: u64) -> String {
    format!("--seed 1 --set schedule.stopAfterRequests=true --set schedule.requestsBeforeStopping={count}")
}

fn total(report: &Value) -> u64 {
    report["totals"]["requests"].as_u64().unwrap()
}

/// The first column of the answer, as text. Works while the run is writing.
fn query(scratch: &Scratch, sql: &'static str) -> sqlx::Result<Vec<String>> {
    use sqlx::{ConnectOptions, Connection};
    runtime().block_on(async {
        let mut connection = sqlx::sqlite::SqliteConnectOptions::new().filename(scratch.path(STORE)).connect().await?;
        let answer = sqlx::query_scalar(sql).fetch_all(&mut connection).await;
        connection.close().await.and(answer)
    })
}

fn rows(scratch: &Scratch) -> u64 {
    query(scratch, "SELECT count(*) || '' FROM interaction").map_or(0, |count| count[0].parse().unwrap())
}

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

/// Whether this machine has the program, and lets it do that. Without it a test is left out, but fails in CI.
fn can_run(program: &str, arguments: &[&str]) -> bool {
    let works = Command::new(program).args(arguments).output().is_ok_and(|output| output.status.success());
    if !works {
        let lack = format!("`{program} {}` does not work here", arguments.join(" "));
        assert!(std::env::var_os("RESTEST_TESTS_NEED_ALL_TOOLS").is_none(), "{lack}");
        eprintln!("left out: {lack}");
    }
    works
}
