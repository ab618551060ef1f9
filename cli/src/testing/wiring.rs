//! Starts the actors, and sees each of them to its end.

use std::sync::Arc;

use restest_actor::Mailbox;
use restest_config::Settings;
use restest_report::Report;

use super::prepare::Prepared;
use crate::failure::Failure;

pub(super) async fn run(prepared: Prepared) -> Result<Report, Failure> {
    let Prepared { run, session, out: _locked, store: store_path, reporting, .. } = prepared;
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
    let sending = restest_sender::start(
        Arc::clone(&run),
        &sender,
        judge.clone(),
        generator.clone(),
        scheduler.clone(),
        reporter.clone(),
        session,
    )
    .await?;
    let generating = restest_generator::start(Arc::clone(&run), &generator, sender.clone(), reporter.clone()).await?;
    let scheduling = restest_scheduler::start(run, &scheduler, generator.clone(), reporter.clone()).await?;

    // An actor passes the drain on by itself. It is repeated here for the one that died before it could.
    scheduling.ended().await;
    generator.drain();
    generating.ended().await;
    sender.drain();
    sending.ended().await;
    judge.drain();
    judging.ended().await;
    store.drain();
    reporter.drain();
    if let Some(storing) = storing {
        storing.ended().await;
    }
    reporting.ended().await;
    Ok(closing.finish().await)
}

/// Room for every credit, so that the ring cannot deadlock.
fn ring_capacity(settings: &Settings) -> usize {
    settings.schedule.work_ahead_factor * settings.engine.max_concurrency
}
