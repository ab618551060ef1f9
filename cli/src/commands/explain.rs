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

pub fn execute(arguments: Arguments, context: &Context) -> Result<u8, Failure> {
    let report = restest_reporter::load(&arguments.dir).map_err(Failure::unusable)?;
    let subject = arguments.subject.as_deref();
    restest_reporter::explain(&report, subject, context.console.screen()).map_err(Failure::mistake)?;
    Ok(0)
}
