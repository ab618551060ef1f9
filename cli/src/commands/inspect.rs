//! `restest inspect`.

use crate::context::Context;
use crate::failure::Failure;
use crate::options::{AuthOptions, SettingsOptions};

#[derive(clap::Args)]
pub struct Arguments {
    /// The OpenAPI document: a file, an http(s) address, or - for standard input
    spec: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    auth: AuthOptions,
    #[command(flatten)]
    settings: SettingsOptions,
}

pub fn execute(_arguments: Arguments, _context: &Context) -> Result<u8, Failure> {
    Err(Failure::tool("this command is not built yet"))
}
