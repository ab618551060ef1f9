//! A run inside another program.

use std::ffi::OsString;

use serde_json::Value;

use crate::arguments::{self, Parsed};
use crate::commands::run::Arguments;
use crate::commands::{self, Command};
use crate::console::Console;
use crate::context::{Context, Environment};
use crate::failure::Failure;
use crate::testing;

/// How a run ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The code that `restest run` would exit with.
    pub exit_code: u8,
    /// What `report.json` holds, or the sentence that says why there is none.
    pub report: Result<Value, String>,
}

/// Tests an API and waits for the end. `arguments` are those that follow `restest run`.
///
/// It prints nothing, reads no environment variable and takes no signal. Runs that have an `--out` each can go on
/// side by side.
///
/// ```no_run
/// let outcome = restest::run(["openapi.yaml", "--url", "http://localhost:8080", "--budget", "10s"]);
/// assert_eq!(outcome.exit_code, 0, "{:#?}", outcome.report);
/// ```
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Outcome {
    let words = std::iter::once("run".into()).chain(arguments.into_iter().map(Into::into)).collect();
    let context = Context::new(Environment::default(), Console::Silent);
    commands::guarded(|| test(words, &context)).unwrap_or_else(|failure| Outcome {
        exit_code: failure.exit_code(),
        report: Err(context.masker.mask(&failure.to_string()).into_owned()),
    })
}

fn test(words: Vec<OsString>, context: &Context) -> Result<Outcome, Failure> {
    if let Parsed::Command(command) = arguments::parse(words)?
        && let Command::Run(arguments) = *command
        && let Arguments { spec: Some(spec), url, options, print_settings: false, print_campaign: false } = arguments
    {
        let report = testing::test(&spec, url.as_deref(), &options, context)?;
        let json = serde_json::to_value(&report).map_err(|error| error.to_string());
        return Ok(Outcome { exit_code: report.exit_code(None), report: json });
    }
    Err(Failure::mistake("options that only print cannot be used inside another program"))
}
