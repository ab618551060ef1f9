//! The user's hooks around a replay.

use std::sync::Arc;

use restest_actor::Running;
use restest_hooks::Host;
use restest_run::Run;
use restest_sender::Session;

use crate::failure::Failure;

/// Sets up, signs in, and starts the hooks' actor. After a failure they are torn down.
pub(super) async fn get_ready(
    mut run: Run,
    session: &mut Session,
    mut host: Option<Host>,
) -> Result<(Arc<Run>, Option<Running>), Failure> {
    let signed_in = async {
        if let Some(host) = &mut host {
            let supplied = host.set_up(&run).await;
            outcome(&run)?;
            run.plan.supply(supplied.unwrap_or_default());
        }
        run.roster = session.sign_in(&run.allowed).await?;
        Ok::<_, Failure>(())
    };
    let (signed_in, run) = (signed_in.await, Arc::new(run));
    let Some(mut host) = host else { return signed_in.map(|()| (run, None)) };
    if let Err(failure) = signed_in {
        host.tear_down(&run).await;
        return Err(failure);
    }
    let running = restest_hooks::start(Arc::clone(&run), host).await?;
    Ok((run, Some(running)))
}

/// A hook that failed outranks every verdict.
pub(super) fn outcome(run: &Run) -> Result<(), Failure> {
    let failure = run.failures.list().into_iter().next();
    failure.map_or(Ok(()), |failure| Err(Failure::tool(format!("{}: {}", failure.what, failure.first_cause))))
}
