//! What the real binary prints and writes, and the commands that read it back.
#![cfg(test)]

mod baseline;
mod console;
mod explain;
mod files;
mod formats;
mod merge;
mod schema;
mod secrets;

use restest_fixtures::{Received, Reply, Scratch, Server, documents};
use serde_json::Value;

/// A run of a known size, which a slow machine does not change.
const SMALL: &str =
    "--budget 60s --seed 1 --set schedule.stopAfterRequests=true --set schedule.requestsBeforeStopping=60";

const EVERY_FORMAT: &str = "--set report.junit=true --set report.sarif=true --set report.har=true \
    --set report.markdown=true --set report.wfc=true --set report.hurl=true";

/// Markup of every format, and what steers a terminal.
const HOSTILE: &str = "</pre></title><script>alert(1)</script><img src=x> ]]> ``` | {{x}} @all \u{1b}[2J\u{7}\u{202e}";

fn scratch() -> Scratch {
    Scratch::new(env!("CARGO_BIN_EXE_restest"))
}

/// Three operations, for [`failing`].
fn document() -> String {
    documents::of(&["GET /a", "GET /b", "GET /c"])
}

/// Answers 500 at these paths, and 200 elsewhere.
fn failing(paths: &'static [&str]) -> Server {
    Server::start(
        |request| if paths.contains(&&*request.path) { Reply::text(500, "broken") } else { Reply::status(200) },
    )
}

/// The pets, of which none can be deleted: a problem that takes two steps.
fn pets_that_stay(message: &'static str) -> Server {
    let mut pets = documents::pets();
    Server::start(move |request: &Received| match pets(request) {
        reply if reply.has_status(204) => Reply::text(500, message),
        reply => reply,
    })
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
