//! An outage is one event, and a single operation's gateway errors are still faults.

use std::sync::Arc;
use std::time::Duration;

use restest_case::{FailureKind, Interaction, Purpose};
use restest_config::Settings;
use restest_judge::{Judge, OutageWatch};
use restest_messages::Judged;
use restest_run::Run;

use crate::bench::{call, codes, judge, run};

fn watched(interactions: impl IntoIterator<Item = Arc<Interaction>>) -> Vec<Judged> {
    let (mut watch, mut ready) = (OutageWatch::new(judge()), Vec::new());
    for interaction in interactions {
        watch.take(interaction, &mut ready);
    }
    watch.finish(&mut ready);
    ready
}

/// Exchanges, those of an outage, and findings.
fn tally(judged: &[Judged]) -> (usize, usize, usize) {
    let in_outage = judged.iter().filter(|judged| judged.during_outage).count();
    (judged.len(), in_outage, judged.iter().map(|judged| judged.findings.len()).sum())
}

#[test]
fn failures_around_a_failed_probe_are_no_faults_and_later_ones_are() {
    let before = [
        call("read", 200).done(),
        call("put", 502).done(),
        call("read", 404).done(),
        call("read", 0).failed(FailureKind::Dropped),
        call("read", 503).to(Purpose::Probe).done(),
        call("patch", 504).done(),
    ];
    let straggler = call("delete", 0).failed(FailureKind::ReplyTimedOut);
    let after = [call("read", 200).to(Purpose::Probe).done(), straggler, call("put", 503).done()];
    assert_eq!(tally(&watched(before.into_iter().chain(after))), (9, 5, 1));
}

#[test]
fn a_later_success_makes_a_gateway_error_a_fault() {
    let judged = watched([
        call("read", 200).done(),
        call("put", 503).done(),
        call("read", 200).done(),
        call("read", 503).to(Purpose::Probe).done(),
    ]);
    assert_eq!((tally(&judged), codes(&judged[1])), ((4, 1, 1), vec![121]));
}

#[test]
fn a_success_that_was_sent_earlier_proves_nothing() {
    let (first, slow) = (call("read", 200).done(), call("read", 200).done());
    let judged = watched([first, call("put", 503).done(), slow, call("read", 503).to(Purpose::Probe).done()]);
    assert_eq!(tally(&judged), (4, 2, 0));
}

#[test]
fn an_api_that_never_worked_has_no_outage() {
    assert_eq!(tally(&watched([call("put", 503).done(), call("read", 503).to(Purpose::Probe).done()])), (2, 0, 2));
}

#[test]
fn a_held_failure_is_sighted_at_once_and_not_held_for_ever() {
    let (mut watch, mut ready) = (OutageWatch::new(judge()), Vec::new());
    watch.take(call("read", 200).done(), &mut ready);
    assert_eq!((watch.take(call("put", 503).done(), &mut ready).len(), ready.len()), (1, 1));
    for _ in 0..5000 {
        watch.take(call("put", 503).done(), &mut ready);
    }
    assert!(ready.len() > 900);
}

#[test]
fn judging_the_stored_order_again_gives_the_same_findings() {
    let dropped = |purpose| call("put", 0).to(purpose).failed(FailureKind::Dropped);
    let live = watched([
        call("read", 200).done(),
        dropped(Purpose::Explore),
        call("read", 503).to(Purpose::Probe).done(),
        call("read", 200).done(),
        dropped(Purpose::Confirm),
        call("read", 500).done(),
        dropped(Purpose::Confirm),
    ]);
    let mut judge = judge();
    for judged in live.iter().filter(|judged| !judged.during_outage) {
        assert_eq!(codes(&judge.judge(Arc::clone(&judged.interaction)).judged), codes(judged));
    }
    assert_eq!(tally(&live), (7, 2, 2));
}

#[test]
fn a_failure_is_held_until_a_patient_probe_can_fail() {
    let settings = Settings::with(&[("engine.readTimeout", "100s")]).unwrap();
    let (mut watch, mut ready) = (OutageWatch::new(Judge::new(Arc::new(Run { settings, ..run() }))), Vec::new());
    watch.take(call("read", 200).done(), &mut ready);
    for (purpose, second) in [(Purpose::Explore, 100), (Purpose::Explore, 200), (Purpose::Probe, 201)] {
        let mut silence = Arc::into_inner(call("read", 0).to(purpose).failed(FailureKind::ReplyTimedOut)).unwrap();
        silence.elapsed = Duration::from_secs(second);
        watch.take(Arc::new(silence), &mut ready);
    }
    assert_eq!(tally(&ready), (4, 3, 0));
}
