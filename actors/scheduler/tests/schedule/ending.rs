use restest_case::FailureKind;
use restest_messages::{StopReason, TurnKind};
use restest_openapi::OperationSet;
use restest_run::{Phase, Run};

use crate::world::{Answer::*, World, known_size, ms, run};

#[test]
fn the_deadline_ends_a_run_and_nothing_sooner() {
    let world = World::new(run(&["GET /a"], &[])).play(|_| (333, Status(404)));
    assert_eq!((world.figures().stopped, world.now), (Some(StopReason::Deadline), ms(10_000)));
}

#[test]
fn a_signal_ends_the_turns() {
    let run = run(&["GET /a"], &[]);
    let phase = run.phase.clone();
    let world = World::new(run).play(|_| {
        phase.advance(Phase::Interrupted);
        (10, Status(200))
    });
    assert_eq!((world.figures().stopped, world.given.len()), (Some(StopReason::Signal), 1));
}

#[test]
fn a_known_size_is_exact_and_declines_do_not_count() {
    let mut sent = 0;
    let world = World::new(run(&["GET /a", "GET /b"], &known_size("37"))).play(|given| {
        let declined = given.turn.number % 3 == 0;
        sent += u32::from(!declined);
        (given.turn.number % 7, if declined { Declined } else { Status(200) })
    });
    assert_eq!((world.figures().stopped, sent), (Some(StopReason::RequestCount), 37));
}

#[test]
fn a_run_with_nothing_left_to_send_ends() {
    let capped = World::new(run(&["GET /a", "GET /b"], &[]))
        .play(|given| (10, if given.turn.number > 2 { Exhausted } else { Status(200) }));
    let without_share = World::new(Run { share: OperationSet::default(), ..run(&["GET /a"], &[]) }).play(|_| (1, Lost));
    for world in [capped, without_share] {
        assert_eq!(world.figures().stopped, Some(StopReason::RequestCount));
        assert!(world.now < ms(100));
    }
}

#[test]
fn a_run_in_which_nothing_answers_stops_early() {
    for end in [Fails(FailureKind::NoConnection), Lost] {
        let world = World::new(run(&["GET /a"], &[])).play(|_| (10, end));
        assert_eq!(world.figures().stopped, Some(StopReason::NothingAnswered));
        assert!((32..40).contains(&world.given.len()));
    }
}

#[test]
fn clean_up_gets_the_time_that_the_deletions_need() {
    let mut undeleted = 0;
    let world = World::new(run(&["GET /a", "GET /b", "POST /a"], &[("schedule.cleanUp", "true")])).play(|given| {
        match (given.turn.kind, given.name.as_str()) {
            (TurnKind::CleanUp, _) if undeleted == 0 => return (0, Declined),
            (TurnKind::CleanUp, _) => undeleted -= 1,
            (_, "POST /a") => undeleted += 1,
            _ => {}
        }
        (50, Status(200))
    });
    let began = world.of_kind(TurnKind::CleanUp)[0].at;
    assert_eq!((undeleted, world.figures().stopped), (0, Some(StopReason::Deadline)));
    assert!(began >= ms(5000) && world.now < ms(10_000));
    assert!(world.of_kind(TurnKind::Ordinary).iter().all(|given| given.at + ms(50) <= began));
}

#[test]
fn clean_up_follows_a_known_size_and_asks_again_for_parents() {
    let settings = [&known_size("5")[..], &[("schedule.cleanUp", "true")]].concat();
    let (mut generations, mut busy_until) = (3, ms(0));
    let world = World::new(run(&["POST /a"], &settings)).play(|given| {
        if given.turn.kind == TurnKind::CleanUp {
            if generations == 0 || given.at < busy_until {
                return (0, Declined);
            }
            (generations, busy_until) = (generations - 1, given.at + ms(50));
        }
        (50, Status(200))
    });
    assert_eq!((generations, world.figures().stopped), (0, Some(StopReason::RequestCount)));
    assert_eq!(world.given.len() - world.of_kind(TurnKind::CleanUp).len(), 5);
}
