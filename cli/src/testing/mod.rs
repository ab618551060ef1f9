//! One run, from its options to its report.

mod dictionaries;
mod prepare;
mod refusal;
mod remarks;
mod share;
mod start;
mod wiring;

use restest_report::Report;

use crate::commands::run::RunOptions;
use crate::context::Context;
use crate::failure::Failure;

/// Everything that can be refused is refused before the output directory is touched.
pub fn test(spec: &str, url: Option<&str>, options: &RunOptions, context: &Context) -> Result<Report, Failure> {
    let mut prepared = prepare::prepare(spec, url, options, context)?;
    context.block_on(async {
        let refused = start::get_ready(&mut prepared, context).await?;
        context.interruption.set_watch(prepared.watch());
        let deleted = prepared.out.begin(context)?;
        prepared.reporting.remarks.extend(deleted);
        match refused {
            Some(login) => refusal::report(prepared, login).await,
            None => wiring::run(prepared).await,
        }
    })
}
