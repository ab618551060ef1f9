//! `restest demo`.

use super::run::RunOptions;
use crate::context::Context;
use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only serve the API
    #[arg(long)]
    serve: bool,
    /// The port to serve on; without it, a free one
    #[arg(long, value_name = "N", requires = "serve")]
    port: Option<u16>,
    #[command(flatten)]
    options: RunOptions,
}

pub fn execute(_arguments: Arguments, _context: &Context) -> Result<u8, Failure> {
    Err(Failure::tool("this command is not built yet"))
}
