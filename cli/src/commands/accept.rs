//! `restest accept`.

use std::path::PathBuf;

use crate::context::Context;
use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Arguments {
    /// The output directory of a run
    dir: PathBuf,
    /// The baseline file to add to; it is made if it does not exist
    #[arg(long, value_name = "FILE")]
    baseline: PathBuf,
}

pub fn execute(_arguments: Arguments, _context: &Context) -> Result<u8, Failure> {
    Err(Failure::tool("this command is not built yet"))
}
