//! One run, from its options to its report.

mod dictionaries;
mod prepare;
mod refusal;
mod remarks;
mod share;
mod start;
mod wiring;

use restest_report::Report;
use restest_sender::LoginError;

use self::prepare::Prepared;
use crate::commands::run::RunOptions;
use crate::context::Context;
use crate::failure::Failure;

/// Everything that can be refused is refused before the output directory is touched.
pub fn test(spec: &str, url: Option<&str>, options: &RunOptions, context: &Context) -> Result<Report, Failure> {
    let mut prepared = prepare::prepare(spec, url, options, context)?;
    context.block_on(async {
        let begun = begin(&mut prepared, context).await;
        if !matches!(begun, Ok(None)) {
            prepared.tear_down().await;
        }
        match begun? {
            Some(login) => refusal::report(prepared, login).await,
            None => wiring::run(prepared).await,
        }
    })
}

/// Gives the login that was refused, if one was.
async fn begin(prepared: &mut Prepared, context: &Context) -> Result<Option<LoginError>, Failure> {
    let refused = start::get_ready(prepared, context).await?;
    context.interruption.set_watch(prepared.watch());
    let deleted = prepared.out.begin(context)?;
    prepared.reporting.remarks.extend(deleted);
    Ok(refused)
}
