//! `restest accept`.

use std::path::PathBuf;

use restest_report::Problem;
use restest_reporter::{Baseline, plain, problems_named};

use crate::context::Context;
use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Arguments {
    /// The output directory of a run
    dir: PathBuf,
    /// The problems or causes to add; without any, all of them
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// The baseline file to add to; it is made if it does not exist
    #[arg(long, value_name = "FILE")]
    baseline: PathBuf,
    /// Why they are accepted, kept beside each new entry
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

pub fn execute(arguments: Arguments, context: &Context) -> Result<u8, Failure> {
    let report = restest_reporter::load(&arguments.dir).map_err(Failure::unusable)?;
    let mut baseline = Baseline::read_to_extend(&arguments.baseline).map_err(Failure::mistake)?;
    let chosen: Vec<&Problem> = match arguments.ids.as_slice() {
        [] => report.problems.iter().collect(),
        ids => {
            let named: Result<Vec<_>, _> = ids.iter().map(|id| problems_named(&report, id)).collect();
            named.map_err(Failure::mistake)?.concat()
        }
    };
    let reason = arguments.reason.unwrap_or_default();
    let added: Vec<_> = chosen.into_iter().filter(|problem| baseline.accept(problem, &reason)).collect();

    let file = arguments.baseline.display();
    if !added.is_empty() || !arguments.baseline.exists() {
        let unwritable = |error| Failure::unusable(format!("the baseline {file} cannot be written: {error}"));
        baseline.save(&arguments.baseline).map_err(unwritable)?;
    }
    let list = |id: &str, operation: &str, signature: &str| {
        context.console.say(plain(&format!("  {id}  {operation}  {signature}")));
    };
    context.console.say(format!("Added to {file}: {}", added.len()));
    added.iter().for_each(|problem| list(&problem.id, &problem.operation, &problem.signature));
    let unseen = baseline.not_among(&report.problems);
    if !unseen.is_empty() {
        context
            .console
            .say(format!("Kept, though this run did not see them (delete those that are fixed): {}", unseen.len()));
        unseen.iter().for_each(|entry| list(&entry.id, &entry.operation, &entry.signature));
    }
    Ok(0)
}
