//! `restest demo`.

use std::fs;
use std::time::Duration;

use restest_config::SettingSource;
use restest_fixtures::Server;
use restest_fixtures::demo::{self, MEMBERS, Mode, PLANTED, READ_TIMEOUT};
use tempfile::NamedTempFile;

use super::run::RunOptions;
use crate::context::Context;
use crate::failure::Failure;
use crate::testing;

const BUDGET: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Arguments {
    /// Only serve the API, until a signal comes
    #[arg(long, conflicts_with_all = ["budget", "seed", "out", "store", "baseline", "shard"])]
    serve: bool,
    /// The port to serve on, at 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Start the API with all of its faults fixed
    #[arg(long)]
    fixed: bool,
    /// Show the pull-request gate: test a careless next version of the API against the fixed one
    #[arg(long, conflicts_with_all = ["serve", "fixed", "port", "against"])]
    gate: bool,

    #[command(flatten)]
    options: RunOptions,
}

pub fn execute(arguments: Arguments, context: &Context) -> Result<u8, Failure> {
    if arguments.gate {
        return gate(arguments.options, context);
    }
    let (mode, state) = if arguments.fixed {
        (Mode::Fixed, "its faults fixed".to_owned())
    } else {
        (Mode::Planted, format!("{} planted faults", PLANTED.len()))
    };
    let port = arguments.port.unwrap_or(0);
    let api = demo::start(mode, port)
        .map_err(|error| Failure::unusable(format!("the demo API cannot listen on port {port}: {error}")))?;
    let document = format!("{}/openapi.yaml", api.url());
    if arguments.serve {
        context.interruption.set_farewell("the demo API has stopped");
    }
    context.console.say(format!("The demo API, a lending library with {state}, is at {}", api.url()));
    if arguments.serve { serve(&document, context) } else { test(&api, mode, &document, arguments.options, context) }
}

fn gate(mut options: RunOptions, context: &Context) -> Result<u8, Failure> {
    let unusable = |error| Failure::unusable(format!("the demo API cannot listen: {error}"));
    let (old, new) =
        (demo::start(Mode::Fixed, 0).map_err(unusable)?, demo::start_the_next_version().map_err(unusable)?);
    let changes = demo::BREAKING_CHANGES.len();
    context.console.say(format!("The demo API, a lending library, is at {}", old.url()));
    context.console.say(format!("Its next version, with {changes} changes that break clients, is at {}", new.url()));
    options.against.against = Some(old.url());
    test(&new, Mode::Fixed, &format!("{}/openapi.yaml", new.url()), options, context)
}

/// A signal ends the process.
fn serve(document: &str, context: &Context) -> ! {
    let [(_, key), (_, other_key)] = MEMBERS;
    context.console.say(format!("Its two members' keys are {key} and {other_key}. Test it with:"));
    context.console.say(format!("  restest run {document} --auth {key} --budget 10s --disposable"));
    loop {
        std::thread::park();
    }
}

fn test(api: &Server, mode: Mode, document: &str, mut options: RunOptions, context: &Context) -> Result<u8, Failure> {
    options.budget.get_or_insert(BUDGET);
    options.disposable = true;
    if mode == Mode::Planted && !names_a_timeout(&options, context)? {
        options.settings.set.push(format!("{}={}", READ_TIMEOUT.0, READ_TIMEOUT.1));
    }
    let members =
        members_file().map_err(|error| Failure::unusable(format!("no temporary file can be written: {error}")))?;
    if options.auth.auth.is_empty() {
        options.auth.auth_file.get_or_insert_with(|| members.path().to_owned());
    }
    let report = testing::test(document, Some(&api.url()), &options, context)?;
    // Finding faults is what the demo is for.
    Ok(Some(report.exit_code(None)).filter(|code| *code != 1).unwrap_or(0))
}

fn names_a_timeout(options: &RunOptions, context: &Context) -> Result<bool, Failure> {
    let mut rows = options.settings.read(context)?.rows().into_iter();
    Ok(rows
        .any(|row| [READ_TIMEOUT.0, "engine.callTimeout"].contains(&row.key) && row.source != SettingSource::Default))
}

fn members_file() -> std::io::Result<NamedTempFile> {
    let file = NamedTempFile::new()?;
    fs::write(file.path(), demo::auth_file())?;
    Ok(file)
}
