//! What is sent before testing begins: the wait for the API's start, and the logins.

use restest_sender::LoginError;

use super::prepare::Prepared;
use crate::context::Context;
use crate::document::is_still_starting;
use crate::failure::Failure;
use crate::patience::Patience;

/// Any answer shows that the API is up, so the question goes where no operation is.
const PROBE_PATH: &str = "/restest-is-waiting";

/// Gives the login that was refused, if one was.
pub(super) async fn get_ready(prepared: &mut Prepared, context: &Context) -> Result<Option<LoginError>, Failure> {
    context.interruption.set_farewell("stopped before testing began; no test was sent and nothing was written");
    if prepared.run.settings.schedule.wait_for_start {
        wait_for_the_api(prepared).await?;
    }
    let Prepared { run, session, patience, reporting, .. } = prepared;
    let attempts = patience.keep_trying(async || session.sign_in(&run.allowed).await, LoginError::is_unreachable);
    let signed_in = Patience::until(run.started.checked_add(run.budget)).bound(attempts).await;
    match signed_in {
        Some(Ok(roster)) => run.roster = roster,
        Some(Err(login)) if login.is_unreachable() => return Err(login.into()),
        Some(Err(login)) => return Ok(Some(login)),
        None => reporting.remarks.push("The budget ended while signing in.".to_owned()),
    }
    reporting.remarks.extend(session.take_remarks());
    reporting.keys_held = session.keys_held();
    reporting.schemes_given = session.schemes_given();
    reporting.sign_in_operations = session.sign_in_operations().to_vec();
    Ok(None)
}

async fn wait_for_the_api(Prepared { run, client, patience, .. }: &Prepared) -> Result<(), Failure> {
    let probe = format!("{}{PROBE_PATH}", run.base_url);
    let attempts = patience.keep_trying(async || client.probe(&probe).await, is_still_starting);
    let cause = match patience.bound(attempts).await {
        Some(Err(error)) if is_still_starting(&error) => error.to_string(),
        Some(_) => return Ok(()),
        None => "it gave no answer".to_owned(),
    };
    Err(Failure::unusable(format!("the API at {} did not start within the budget: {cause}", run.base_url)))
}
