//! The commands, one file each.

mod accept;
mod completions;
mod demo;
mod explain;
mod inspect;
mod merge;
mod recheck;
mod replay;
pub mod run;
mod version;

use std::thread;

use restest_actor::panic_text;

use crate::context::{Context, STACK_BYTES};
use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Test an API
    Run(run::Arguments),
    /// Start a built-in API with planted faults, and test it
    Demo(demo::Arguments),
    /// Show what restest makes of a document, sending nothing
    Inspect(inspect::Arguments),
    /// Send a run's findings again, and say which still occur
    Replay(replay::Arguments),
    /// Judge a stored run again, sending nothing
    Recheck(recheck::Arguments),
    /// Say how a finding came about, or why an operation never succeeded
    Explain(explain::Arguments),
    /// Join several runs into one report
    Merge(merge::Arguments),
    /// Add a run's problems to a baseline file
    Accept(accept::Arguments),
    /// Print completions for a shell
    Completions(completions::Arguments),
    /// Print the version
    Version,
}

impl Command {
    /// Gives the exit code.
    pub fn execute(self, context: &Context) -> Result<u8, Failure> {
        if !matches!(self, Self::Run(_)) {
            context.interruption.set_farewell("stopped");
        }
        match self {
            Self::Run(arguments) => run::execute(arguments, context),
            Self::Demo(arguments) => demo::execute(arguments, context),
            Self::Inspect(arguments) => inspect::execute(arguments, context),
            Self::Replay(arguments) => replay::execute(arguments, context),
            Self::Recheck(arguments) => recheck::execute(arguments, context),
            Self::Explain(arguments) => explain::execute(arguments, context),
            Self::Merge(arguments) => merge::execute(arguments, context),
            Self::Accept(arguments) => accept::execute(arguments, context),
            Self::Completions(arguments) => Ok(completions::execute(&arguments, context)),
            Self::Version => Ok(version::execute(context)),
        }
    }
}

/// Does `work` on a thread of its own, where a panic becomes a failure and no caller's runtime is in the way.
pub fn guarded<T: Send>(work: impl FnOnce() -> Result<T, Failure> + Send) -> Result<T, Failure> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| Failure::tool(format!("a thread could not start: {error}")))?;
        thread.join().unwrap_or_else(|panic| Err(Failure::tool(format!("restest failed: {}", panic_text(&*panic)))))
    })
}
