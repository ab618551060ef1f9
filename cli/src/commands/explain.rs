//! `restest explain`.

use std::path::PathBuf;

use crate::context::Context;
use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Arguments {
    /// The output directory of a run
    dir: PathBuf,
    /// A problem's id, or an operation
    subject: Option<String>,
}

pub fn execute(_arguments: Arguments, _context: &Context) -> Result<u8, Failure> {
    Err(Failure::tool("this command is not built yet"))
}
