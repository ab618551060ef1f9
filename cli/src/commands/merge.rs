//! `restest merge`.

use std::path::PathBuf;

use crate::context::Context;
use crate::failure::Failure;
use crate::options::SettingsOptions;

#[derive(clap::Args)]
pub struct Arguments {
    /// The output directories of the runs
    #[arg(value_name = "DIR", required = true)]
    dirs: Vec<PathBuf>,
    /// Write the joined reports into this directory
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    settings: SettingsOptions,
}

pub fn execute(_arguments: Arguments, _context: &Context) -> Result<u8, Failure> {
    Err(Failure::tool("this command is not built yet"))
}
