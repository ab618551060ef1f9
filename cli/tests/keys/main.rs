//! Keys, logins, TLS and the pool, on the real binary.
#![cfg(test)]

mod logins;
mod masking;
mod placing;
mod pool;
mod sign_up;
mod tls;
mod token_server;

use restest_fixtures::{Finished, Folder, Scratch};

/// Every output that a run can make.
const ALL_OUTPUTS: &str = "--store --set report.junit=true --set report.sarif=true --set report.har=true \
                           --set report.markdown=true --set report.wfc=true --set report.hurl=true";

fn scratch() -> Scratch {
    Scratch::new(env!("CARGO_BIN_EXE_restest"))
}

/// The options for a run of a known size.
fn requests(count: u32) -> String {
    format!("--seed 1 --set schedule.stopAfterRequests=true --set schedule.requestsBeforeStopping={count}")
}

#[track_caller]
fn assert_nowhere(secret: &str, folder: &Folder, finished: &Finished) {
    assert!(!finished.output().contains(secret), "{secret} was printed:\n{}", finished.output());
    for file in folder.files_in("restest-out") {
        assert!(!folder.read(&format!("restest-out/{file}")).contains(secret), "{secret} is in {file}");
    }
}
