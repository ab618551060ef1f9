use restest_messages::{StopReason, TurnKind};

use crate::world::{Answer::*, World, ms, run};

fn lap_of(world: &World) -> Vec<(&str, u128)> {
    world.of_kind(TurnKind::OpeningLap).iter().map(|given| (given.name.as_str(), given.at.as_millis())).collect()
}

#[test]
fn each_step_waits_for_the_last_and_within_one_only_relatives_wait() {
    let operations = [
        "DELETE /a/{id}",
        "DELETE /a/{a}/b/{id}",
        "DELETE /c/{id}",
        "PUT /a/{id}",
        "GET /a/{id}",
        "POST /a/{a}/b",
        "POST /d/{id}/e",
        "POST /a",
        "GET /a",
    ];
    let world = World::new(run(&operations, &[])).play(|_| (100, Status(200)));
    let expected = [
        ("GET /a", 0),
        ("POST /a", 100),
        ("POST /d/{id}/e", 100),
        ("POST /a/{a}/b", 200),
        ("GET /a/{id}", 300),
        ("PUT /a/{id}", 400),
        ("DELETE /a/{a}/b/{id}", 500),
        ("DELETE /c/{id}", 500),
        ("DELETE /a/{id}", 600),
    ];
    assert_eq!(lap_of(&world), expected);
    let lap = world.figures().lap.unwrap();
    assert_eq!((lap.last_turn, lap.finished, lap.cut_short, lap.operations_answering_2xx), (9, ms(700), false, 9));
}

#[test]
fn a_silent_operation_costs_the_patience_once() {
    let world = World::new(run(&["GET /a", "POST /a", "DELETE /a"], &[]))
        .play(|given| (if given.name == "GET /a" { 60_000 } else { 100 }, Status(200)));
    assert_eq!(lap_of(&world), [("GET /a", 0), ("POST /a", 2000), ("DELETE /a", 2100)]);
}

#[test]
fn the_deadline_cuts_the_wait_short() {
    let world = World::new(run(&["GET /a", "POST /a"], &[("schedule.openingLapPatience", "1h")]))
        .play(|_| (60_000, Status(200)));
    assert_eq!((world.now, world.given.len()), (ms(10_000), 1));
    assert!(world.figures().lap.unwrap().cut_short);
}

#[test]
fn a_lap_of_nothing_but_401_ends_the_run() {
    let world = World::new(run(&["GET /a", "POST /a", "PUT /a"], &[]))
        .play(|given| (100, if given.name == "PUT /a" { Declined } else { Status(401) }));
    assert_eq!(world.figures().stopped, Some(StopReason::Unauthorized { at: ms(300), lap_requests: 2 }));
    assert_eq!(world.given.len(), 3);
}

#[test]
fn any_other_answer_or_the_switch_lets_the_run_go_on() {
    for (other, stops) in [(Status(403), "true"), (Lost, "true"), (Status(401), "false")] {
        let world = World::new(run(&["GET /a", "POST /a"], &[("schedule.stopWhenTheOpeningLapIsRefused", stops)]))
            .play(|given| (100, if given.name == "GET /a" { Status(401) } else { other }));
        assert_eq!(world.figures().stopped, Some(StopReason::Deadline));
    }
}

#[test]
fn it_can_be_switched_off() {
    let world = World::new(run(&["GET /a"], &[("schedule.openingLap", "false")])).play(|_| (100, Status(200)));
    assert!(lap_of(&world).is_empty() && world.figures().lap.is_none());
}
