//! Starts the actors under a supervisor.

use std::sync::Arc;

use restest_actor::{Mailbox, supervise};
use restest_config::Settings;
use restest_report::Report;
use restest_sender::Neighbours;

use super::prepare::Prepared;
use crate::failure::Failure;

pub(super) async fn run(prepared: Prepared) -> Result<Report, Failure> {
    let Prepared { run, session, hooks, out: _locked, store: store_path, reporting, .. } = prepared;
    let run = Arc::new(run);
    let ring = ring_capacity(&run.settings);
    let pile = run.settings.schedule.announcements_allowed_to_pile_up;
    let (scheduler, generator) = (Mailbox::new(ring), Mailbox::new(ring));
    let (sender, judge) = (Mailbox::new(ring), Mailbox::new(ring));
    let (store, reporter) = (Mailbox::new(pile), Mailbox::new(pile));

    // Each actor starts before any that sends to it, and the scheduler, which sets all in motion, last.
    let storing = match &store_path {
        Some(path) => Some(restest_store::start(Arc::clone(&run), &store, path).await.map_err(Failure::unusable)?),
        None => None,
    };
    let (reporting, closing) = restest_reporter::start(Arc::clone(&run), &reporter, reporting).await?;
    let to_store = storing.is_some().then(|| store.clone());
    let judging = restest_judge::start(Arc::clone(&run), &judge, generator.clone(), reporter.clone(), to_store).await?;
    let hooking = match hooks {
        Some(host) => Some(restest_hooks::start(Arc::clone(&run), host).await?),
        None => None,
    };
    let neighbours =
        Neighbours { judge, generator: generator.clone(), scheduler: scheduler.clone(), reporter: reporter.clone() };
    let sending = restest_sender::start(Arc::clone(&run), &sender, neighbours, session).await?;
    let generating = restest_generator::start(Arc::clone(&run), &generator, sender, reporter.clone()).await?;
    let scheduling = restest_scheduler::start(Arc::clone(&run), &scheduler, generator, reporter).await?;

    // The scheduler decides when the run ends, and the drain follows the last message from there.
    let chain = [scheduling, generating, sending].into_iter().chain(hooking).chain([judging, reporting]);
    supervise(chain.chain(storing), &run.failures).await?;
    Ok(closing.finish().await)
}

/// Room for every credit, so that the ring cannot deadlock.
fn ring_capacity(settings: &Settings) -> usize {
    settings.schedule.work_ahead_factor * settings.engine.max_concurrency
}
