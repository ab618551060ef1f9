//! `restest replay`.

use std::path::PathBuf;

use crate::context::Context;
use crate::failure::Failure;
use crate::options::{AuthOptions, PlanOptions, SettingsOptions};

#[derive(clap::Args)]
pub struct Arguments {
    /// The output directory of a run
    dir: PathBuf,
    /// The problems to send again; without any, all of them
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Where the API is; without it, where it was
    #[arg(long, value_name = "BASE")]
    url: Option<String>,
    /// Write reports into this directory
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    auth: AuthOptions,
    #[command(flatten)]
    plan: PlanOptions,
    #[command(flatten)]
    settings: SettingsOptions,
}

pub fn execute(_arguments: Arguments, _context: &Context) -> Result<u8, Failure> {
    Err(Failure::tool("this command is not built yet"))
}
