use crate::world::{Answer, Answer::*, World, ms, run};

/// When the one operation was tried, in whole seconds, if it always gives `answer`.
fn tries(answer: Answer, settings: &[(&str, &str)]) -> Vec<u64> {
    let world = World::new(run(&["GET /a"], settings)).play(|_| (10, answer));
    let mut seconds: Vec<_> = world.given.iter().map(|given| given.at.as_secs()).collect();
    seconds.dedup();
    seconds
}

#[test]
fn a_rest_is_as_long_as_stated() {
    assert_eq!(tries(RetryAfter(429, "4"), &[]), [0, 4, 8]);
    assert_eq!(tries(RetryAfter(503, "Sun, 06 Nov 1994 08:49:40 GMT"), &[]), [0, 3, 6, 9]);
    assert_eq!(tries(RetryAfter(429, "99999999999999999999999"), &[]), [0]);
}

#[test]
fn a_guess_doubles_once_for_each_rest_up_to_its_limit() {
    assert_eq!(tries(Status(429), &[]), [0, 1, 3, 7]);
    assert_eq!(tries(RetryAfter(429, "soon"), &[("schedule.longestGuessedWait", "2s")]), [0, 1, 3, 5, 7, 9]);
}

#[test]
fn nothing_rests_for_a_bare_503_or_with_the_switch_off() {
    assert_eq!(tries(Status(503), &[]).len(), 10);
    assert_eq!(tries(Status(429), &[("schedule.waitWhenToldTo", "false")]).len(), 10);
}

#[test]
fn the_others_go_on_while_one_rests() {
    let world = World::new(run(&["GET /a", "GET /b"], &[]))
        .play(|given| (10, if given.turn.number == 1 { RetryAfter(429, "5") } else { Status(200) }));
    assert!(world.between(10, 5010).iter().all(|given| given.name == "GET /b"));
    assert!(world.between(5010, 10_000).iter().any(|given| given.name == "GET /a"));
    let waits = world.figures().waits;
    let wait = &waits.operations[0];
    assert_eq!((waits.idle, waits.whole_api_times), (ms(0), 0));
    assert_eq!((wait.times, wait.stated, wait.waited, wait.turns_skipped), (1, 1, ms(5000), 4000));
}

#[test]
fn a_second_operation_rests_the_whole_api_which_restarts_one_request_at_a_time() {
    let world = World::new(run(&["GET /a", "GET /b", "GET /c", "GET /d"], &[])).play(|given| {
        (10, if given.at < ms(2500) && given.name.as_str() != "GET /d" { Status(429) } else { Status(200) })
    });
    assert!(world.between(10, 1010).is_empty());
    assert_eq!(world.between(1000, 1020).len(), 1);
    assert_eq!(world.given.last().unwrap().out, 8);
    let waits = world.figures().waits;
    assert!(waits.whole_api_times >= 1 && waits.idle >= ms(1000) && waits.whole_api_waited >= ms(1000));
}
