//! `restest recheck`.

use std::path::PathBuf;

use crate::context::Context;
use crate::failure::Failure;
use crate::options::SettingsOptions;

#[derive(clap::Args)]
pub struct Arguments {
    /// The run.sqlite of a run that had --store
    store: PathBuf,
    /// Judge against this document instead of the stored one
    spec: Option<String>,
    /// Write reports into this directory
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingsOptions,
}

pub fn execute(_arguments: Arguments, _context: &Context) -> Result<u8, Failure> {
    Err(Failure::tool("this command is not built yet"))
}
