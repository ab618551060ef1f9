use std::ops::Range;

use restest_case::FailureKind;
use restest_messages::{StopReason, TurnKind};

use crate::world::{Answer, Answer::*, Given, World, ms, run};

const OPERATIONS: [&str; 4] = ["GET /health", "GET /a!", "POST /a!", "GET /b!"];

fn play(mut answer: impl FnMut(&Given) -> Answer) -> World {
    World::new(run(&OPERATIONS, &[("schedule.outagePatience", "3s")])).play(|given| (10, answer(given)))
}

fn during(span: Range<u64>, given: &Given) -> bool {
    (ms(span.start)..ms(span.end)).contains(&given.at)
}

#[test]
fn an_api_that_returns_is_one_outage_with_few_requests() {
    for away in [Fails(FailureKind::NoConnection), Fails(FailureKind::Dropped), Status(502), Status(504)] {
        let mut world = play(|given| if during(1000..3000, given) { away } else { Status(200) });
        let figures = world.figures();
        assert_eq!((figures.stopped, figures.outages.len()), (Some(StopReason::Deadline), 1));
        let outage = &figures.outages[0];
        assert!(!outage.locked_out && outage.began == ms(1010) && outage.ended.unwrap() < ms(3600));
        assert!(world.between(1000, 3000).len() < 40 && world.between(4000, 5000).len() > 700);
        assert_eq!(world.schedule.take_remarks().len(), 2);
    }
}

#[test]
fn an_api_that_stays_away_ends_the_run_and_the_requests_in_flight_are_named() {
    let world = play(|given| match given.at.as_millis() {
        ..1000 => Status(200),
        1000 => Fails(FailureKind::Dropped),
        _ => Fails(FailureKind::NoConnection),
    });
    let figures = world.figures();
    assert_eq!(figures.stopped, Some(StopReason::StoppedAnswering));
    assert!((ms(4000)..ms(4600)).contains(&world.now));
    assert_eq!(figures.outages[0].suspects.iter().map(|suspect| suspect.sent).collect::<Vec<_>>(), [ms(1000); 8]);
}

#[test]
fn the_end_comes_when_trials_are_declined_or_hang() {
    let declined = play(|given| match given.turn.kind {
        TurnKind::Probe => Declined,
        _ if given.at < ms(1000) => Status(404),
        _ => Fails(FailureKind::NoConnection),
    });
    let hanging = World::new(run(&OPERATIONS, &[("schedule.outagePatience", "3s")])).play(|given| {
        (if given.at < ms(2000) { 10 } else { 60_000 }, Status(if given.at < ms(1000) { 200 } else { 502 }))
    });
    let unsendable = play(|given| match given.at.as_millis() {
        ..1000 => Status(200),
        1000..2000 => Status(502),
        _ => Declined,
    });
    for world in [declined, hanging, unsendable] {
        assert_eq!(world.figures().stopped, Some(StopReason::StoppedAnswering));
    }
}

#[test]
fn with_the_switch_off_it_is_waited_for_until_the_deadline() {
    let settings = [("schedule.outagePatience", "1s"), ("schedule.stopWhenTheApiIsGone", "false")];
    let world =
        World::new(run(&OPERATIONS, &settings)).play(|given| (10, Status(if given.at < ms(1000) { 200 } else { 503 })));
    assert_eq!((world.figures().stopped, world.figures().outages[0].ended), (Some(StopReason::Deadline), None));
}

#[test]
fn operations_that_fail_while_a_read_works_are_no_outage() {
    for status in [502, 401] {
        let world =
            play(|given| Status(if given.at < ms(1000) || given.turn.kind == TurnKind::Probe { 200 } else { status }));
        assert!(world.figures().outages.is_empty() && !world.of_kind(TurnKind::Probe).is_empty());
        assert!(world.between(2000, 3000).len() > 700);
    }
}

#[test]
fn a_lock_out_is_seen_though_a_public_operation_still_works() {
    let world = play(|given| Status(if given.at < ms(1000) || given.name == "GET /health" { 200 } else { 401 }));
    let figures = world.figures();
    assert_eq!(figures.stopped, Some(StopReason::LockedOut));
    let outage = &figures.outages[0];
    assert!(outage.locked_out && !outage.suspects.is_empty());
    assert!(outage.suspects.iter().all(|suspect| suspect.request.method == "POST" && suspect.sent < ms(1000)));
}

#[test]
fn a_new_token_ends_a_lock_out() {
    let figures = play(|given| Status(if during(1000..2000, given) { 401 } else { 200 })).figures();
    assert_eq!((figures.stopped, figures.outages.len()), (Some(StopReason::Deadline), 1));
    assert!(figures.outages[0].ended.is_some());
}

#[test]
fn refusals_of_requests_without_a_key_are_no_lock_out() {
    let world = play(|given| if given.at < ms(1000) { Status(200) } else { WithoutKey(401) });
    assert!(world.figures().outages.is_empty() && world.of_kind(TurnKind::Probe).is_empty());
}
