//! `restest run`.

use restest_config::Settings;
use std::path::PathBuf;
use std::time::Duration;

use restest_config::{BUILT_IN_PLAN, parse_duration};
use restest_run::Shard;

use crate::against::AgainstOptions;
use crate::context::Context;
use crate::failure::Failure;
use crate::options::{AuthOptions, HookOptions, OverlayOptions, PlanOptions, SettingsOptions};
use crate::testing;

#[derive(clap::Args)]
#[command(after_help = include_str!("run-help.txt"))]
pub struct Arguments {
    /// The OpenAPI document: a file, an http(s) address, or - for standard input
    #[arg(required_unless_present_any = ["print_settings", "print_campaign"])]
    pub spec: Option<String>,
    /// Where the API is [default: from the document]
    #[arg(long, value_name = "BASE")]
    pub url: Option<String>,
    #[command(flatten)]
    pub options: RunOptions,
    /// Print the settings as a file for --settings, and test nothing
    #[arg(long)]
    pub print_settings: bool,
    /// Print the built-in plan as a file for --campaign, and test nothing
    #[arg(long, conflicts_with_all = ["campaign", "print_settings"])]
    pub print_campaign: bool,
}

/// Everything about a run except which API it tests.
#[derive(Clone, Default, clap::Args)]
pub struct RunOptions {
    #[command(flatten)]
    pub auth: AuthOptions,

    #[command(flatten)]
    pub against: AgainstOptions,
    /// How long to test, such as 500ms, 30s, 5m, 2h or PT45S [default for run: 60s]
    #[arg(long, value_name = "DURATION", value_parser = budget, allow_hyphen_values = true)]
    pub budget: Option<Duration>,
    /// The start of the random choices, any signed 64-bit number [default: random, and printed]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub seed: Option<i64>,
    /// Where the reports go [default: restest-out]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The API's data is throwaway: the run may change and delete what it did not make
    #[arg(long)]
    pub disposable: bool,

    /// Keep every exchange in run.sqlite
    #[arg(long)]
    pub store: bool,
    #[command(flatten)]
    pub plan: PlanOptions,
    /// A file of values to use, or a directory of such files (repeatable)
    #[arg(long, value_name = "FILE|DIR")]
    pub dictionary: Vec<PathBuf>,
    /// Start from what an earlier run has learned, or from the requests in a HAR file (repeatable)
    #[arg(long, value_name = "DIR|FILE")]
    pub learn_from: Vec<PathBuf>,

    #[command(flatten)]
    pub overlays: OverlayOptions,
    #[command(flatten)]
    pub hooks: HookOptions,
    /// Problems in this file, or in this earlier report.json, do not fail the run
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Be share I, counted from 0, of N processes
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub settings: SettingsOptions,
}

impl RunOptions {
    pub fn read_settings(&self, context: &Context) -> Result<Settings, Failure> {
        Ok(Settings::layered(self.settings.layers_with(self.disposable, context)?)?)
    }
}

pub fn execute(arguments: Arguments, context: &Context) -> Result<u8, Failure> {
    let options = &arguments.options;
    if arguments.print_campaign {
        context.console.say(BUILT_IN_PLAN);
    } else if arguments.print_settings {
        context.console.say(options.read_settings(context)?.under(&options.plan.read()?).to_file());
    } else if let Some(spec) = &arguments.spec {
        return Ok(testing::test(spec, arguments.url.as_deref(), options, context)?.exit_code(None));
    }
    Ok(0)
}

fn budget(text: &str) -> Result<Duration, String> {
    match parse_duration(text) {
        Ok(Duration::ZERO) => Err("it must be above 0".to_owned()),
        parsed => parsed.map_err(|error| format!("it {error}")),
    }
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let parts = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    let shard = parts.map(|(index, count)| Shard { index, count }).filter(|shard| shard.index < shard.count);
    shard.ok_or("it must be such as 0/4, with the first number from 0 and below the second")
}
