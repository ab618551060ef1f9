use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use restest_messages::{Pace, ToScheduler};
use restest_openapi::OperationId;

use crate::world::{Answer::*, World, ms, repeatable, run};

fn pace(limit: usize, stalled: &[u32]) -> ToScheduler {
    ToScheduler::Pace(Pace { limit, stalled: stalled.iter().copied().map(OperationId).collect(), is_silent: false })
}

#[test]
fn credits_follow_the_limit_and_stalled_requests_do_not_count() {
    let world = World::new(run(&["GET /a", "GET /b"], &[]))
        .with(ms(1000), pace(10, &[]))
        .with(ms(2000), pace(10, &[0, 0, 0]))
        .with(ms(3000), pace(16, &[0]))
        .with(ms(4000), pace(1, &[]))
        .play(|_| (70, Status(200)));
    let most_out = |from| world.between(from, from + 1000).iter().map(|given| given.out).max().unwrap();
    assert_eq!([0, 1000, 2000, 3000, 4000].map(most_out), [8, 20, 23, 32, 2]);
    let stalled = world.between(2000, 4000);
    assert!(stalled.iter().all(|given| given.name == "GET /b" && given.turn.barred.contains(OperationId(0))));
    assert!(world.between(4000, 10_000).iter().any(|given| given.name == "GET /a"));
}

#[test]
fn declining_every_turn_is_no_busy_loop() {
    let world = World::new(run(&["GET /a"], &[])).play(|_| (0, Declined));
    assert_eq!(world.now, ms(10_000));
    assert!(world.given.len() < 5000, "{}", world.given.len());
}

#[test]
fn an_operation_that_is_always_declined_does_not_slow_the_others() {
    let world = World::new(run(&["GET /a", "GET /b"], &[]))
        .play(|given| if given.name == "GET /a" { (0, Declined) } else { (100, Status(200)) });
    assert!(world.given.iter().filter(|given| given.name == "GET /b").count() > 780);
}

/// The requests of a run in which `POST /a` may be sent five times.
fn series(seed: i64, delays: &[u64], limit: usize) -> Vec<(u64, String)> {
    let mut sent = Vec::<(u64, String)>::new();
    let world = World::new(repeatable(&["GET /a", "POST /a", "POST /a/{id}/b", "POST /c/{id}/d"], seed));
    world.with(ms(5), pace(limit, &[0][..limit % 2])).play(|given| {
        let delay = delays[given.turn.number as usize % delays.len()];
        if given.name == "POST /a" && sent.iter().filter(|(_, name)| name == "POST /a").count() == 5 {
            return (delay, Exhausted);
        }
        sent.push((given.turn.number, given.name.clone()));
        (delay, Status(200))
    });
    sent
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_repeatable_series_depends_on_the_seed_alone(
        seed in any::<i64>(), delays in prop::collection::vec(0..3000_u64, 1..9), limit in 1..16_usize,
    ) {
        let plain = series(seed, &[1], 4);
        prop_assert_eq!(plain.len(), 200);
        prop_assert_eq!(&series(seed, &delays, limit), &plain);
        prop_assert_ne!(series(!seed, &[1], 4), plain);
    }
}
