//! The process's standard output. A reader may leave, but what cannot be written for another reason is lost.

use std::io::{self, Write};
use std::sync::OnceLock;

static FAILURE: OnceLock<io::Error> = OnceLock::new();

pub fn write_to_stdout(text: &str) {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => drop(FAILURE.set(error)),
        _ => {}
    }
}

/// The first error that cost some of the output.
pub fn stdout_failure() -> Option<&'static io::Error> {
    FAILURE.get()
}
