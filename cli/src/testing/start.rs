//! What is sent before testing begins: the wait for the API's start, the user's setup, and the logins.

use restest_sender::{Client, LoginError};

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
        wait_for_the_api(&prepared.client, &prepared.run.base_url, prepared.patience).await?;
        if let Some(old) = &prepared.against {
            wait_for_the_api(&old.client, &old.base_url, prepared.patience).await?;
        }
    }
    let Prepared { run, session, against, hooks, patience, reporting, .. } = prepared;
    if let Some(hooks) = hooks {
        // After a failure the run is over at once, and its report says why.
        let Some(supplied) = hooks.set_up(run).await else { return Ok(None) };
        run.plan.supply(supplied);
        run.plan.check_supplied(&run.api)?;
    }
    let attempts = patience.keep_trying(async || session.sign_in(&run.allowed).await, LoginError::is_unreachable);
    let signed_in = Patience::until(run.started.checked_add(run.budget)).bound(attempts).await;
    match signed_in {
        Some(Ok(roster)) => run.roster = roster,
        Some(Err(login)) if login.is_unreachable() => return Err(login.into()),
        Some(Err(login)) => return Ok(Some(login)),
        None => reporting.remarks.push("The budget ended while signing in.".to_owned()),
    }
    if let Some(old) = against.take() {
        let joined = Patience::until(run.started.checked_add(run.budget)).bound(old.join(run, session, false)).await;
        joined.ok_or_else(|| Failure::unusable("the budget ended while signing in on the old side"))??;
    }
    reporting.remarks.extend(session.take_remarks());
    reporting.keys_held = session.keys_held();
    reporting.schemes_given = session.schemes_given();
    reporting.sign_in_operations = session.sign_in_operations().to_vec();
    Ok(None)
}

async fn wait_for_the_api(client: &Client, base_url: &str, patience: Patience) -> Result<(), Failure> {
    let probe = format!("{base_url}{PROBE_PATH}");
    let attempts = patience.keep_trying(async || client.probe(&probe).await, is_still_starting);
    let cause = match patience.bound(attempts).await {
        Some(Err(error)) if is_still_starting(&error) => error.to_string(),
        Some(_) => return Ok(()),
        None => "it gave no answer".to_owned(),
    };
    Err(Failure::unusable(format!("the API at {base_url} did not start within the budget: {cause}")))
}
