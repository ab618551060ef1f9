//! The dispatcher against simulated APIs, on a simulated clock.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use restest_case::CaseId;
use restest_config::Settings;
use restest_messages::{Company, EngineFigures, Pace};
use restest_openapi::{Api, Operation, OperationId};
use restest_run::{Run, Shard};

use super::dispatch::{Answer, Dispatch, Ticket};

const MS: Duration = Duration::from_millis(1);
const READ_TIMEOUT: Duration = Duration::from_secs(30);

fn run_of(operations: u32, settings: &[(&str, &str)]) -> Run {
    let operations = (0..operations).map(|id| Operation { id: OperationId(id), ..Operation::default() }).collect();
    let run = Run::new(Arc::new(Api { operations, ..Api::default() }), "http://api.test");
    Run { settings: Settings::with(settings).unwrap(), ..run }
}

struct Call {
    operation: u32,
    number: u64,
    now: Duration,
    on_the_wire: u32,
}

struct Simulated {
    sent: Vec<Duration>,
    answered: usize,
    figures: EngineFigures,
}

/// Gives turns in rotation as the scheduler would. An API that takes the read timeout or longer gives no answer.
fn simulate(run: &Run, seconds: u64, api: impl Fn(Call) -> Duration) -> Simulated {
    let mut dispatch = Dispatch::new(run);
    let (mut pace, mut flights, mut sent) = (Pace::default(), BTreeMap::new(), Vec::new());
    let (mut outstanding, mut answered, mut now, mut next_look) = (0, 0, Duration::ZERO, Duration::ZERO);
    let mut turns = (0..run.api.operations.len() as u32).map(OperationId).cycle();
    while now < Duration::from_secs(seconds) {
        pace = dispatch.take_pace().unwrap_or(pace);
        let credits = (2 * pace.limit + pace.stalled.len()).min(2 * run.settings.engine.max_concurrency);
        for operation in turns.by_ref().take(credits.saturating_sub(outstanding) * 2) {
            if outstanding < credits && !pace.stalled.contains(&operation) {
                dispatch.push(operation, Company::Any, operation, now);
                outstanding += 1;
            }
        }
        while let Some((ticket, OperationId(operation))) = dispatch.start_next(now) {
            let call = Call { operation, number: sent.len() as u64, now, on_the_wire: flights.len() as u32 + 1 };
            let elapsed = api(call).min(READ_TIMEOUT);
            flights.insert((now + elapsed, sent.len()), (ticket, elapsed));
            sent.push(now);
        }
        outstanding -= dispatch.take_declined().len();
        let next_end = flights.first_key_value().map(|((end, _), _)| *end);
        now = next_end.into_iter().chain(dispatch.waits_until()).fold(next_look, Duration::min);
        if now == next_look {
            dispatch.look_for_stalls(now);
            next_look += 50 * MS;
        }
        while let Some(flight) = flights.first_entry().filter(|flight| flight.key().0 <= now) {
            let (ticket, elapsed) = flight.remove();
            let answer = (elapsed < READ_TIMEOUT).then_some(Answer { status: 200, elapsed, was_ordinary: true });
            answered += usize::from(answer.is_some());
            dispatch.finish(ticket, answer, now);
            outstanding -= 1;
        }
    }
    Simulated { sent, answered, figures: dispatch.figures(now) }
}

/// Between a fifth of `time` and three times it, whatever the load.
fn scattered(time: Duration, number: u64) -> Duration {
    time * [2, 5, 10, 4, 30, 10, 7, 15, 3, 12, 10][(number * 7 % 11) as usize] / 10
}

#[test]
fn a_slow_wide_api_is_kept_full() {
    let run = run_of(1, &[("engine.maxConcurrency", "512")]);
    let simulated = simulate(&run, 5, |_| 50 * MS);
    assert!(simulated.answered as f64 > 0.9 * 5.0 * 512.0 / 0.05, "{}", simulated.answered);
    assert_eq!(simulated.figures.peak_concurrency, 512);
}

#[test]
fn operations_that_differ_a_hundredfold_keep_the_limit_high() {
    let simulated =
        simulate(&run_of(6, &[]), 30, |call| scattered([2, 200][call.operation as usize % 2] * MS, call.number));
    assert_eq!(simulated.figures.concurrency_limit, 16);
    assert!(simulated.answered > 30 * 120, "{}", simulated.answered);
}

#[test]
fn the_limit_falls_while_the_api_queues_and_rises_afterwards() {
    let api = |call: Call| if (2..10).contains(&call.now.as_secs()) { 20 * MS * call.on_the_wire } else { 20 * MS };
    assert_eq!(simulate(&run_of(3, &[]), 2, api).figures.concurrency_limit, 16);
    assert!(simulate(&run_of(3, &[]), 10, api).figures.concurrency_limit <= 5);
    assert_eq!(simulate(&run_of(3, &[]), 13, api).figures.concurrency_limit, 16);
}

#[test]
fn an_api_that_became_slower_for_good_gets_its_limit_back() {
    let simulated = simulate(&run_of(3, &[]), 30, |call| if call.now.as_secs() < 2 { 10 * MS } else { 60 * MS });
    assert_eq!(simulated.figures.concurrency_limit, 16);
}

#[test]
fn hanging_and_long_polling_operations_leave_the_others_their_room() {
    let alone = simulate(&run_of(10, &[]), 40, |_| 20 * MS).answered;
    let troubles: [fn(&Call) -> Option<Duration>; 3] = [
        |call| (call.operation < 2).then_some(Duration::MAX),
        |call| (call.operation < 2).then_some(10_000 * MS),
        |call| (call.operation == 0 && call.number % 7 == 3).then_some(Duration::MAX),
    ];
    for trouble in troubles {
        let answered = simulate(&run_of(10, &[]), 40, |call| trouble(&call).unwrap_or(20 * MS)).answered;
        assert!(answered * 10 > alone * 7, "{answered} of {alone}");
    }
}

#[test]
fn stalled_requests_still_count_against_the_most() {
    let simulated = simulate(&run_of(40, &[]), 20, |_| Duration::MAX);
    assert_eq!((simulated.sent.len(), simulated.figures.peak_concurrency), (16, 16));
}

#[test]
fn the_rate_is_even_and_shared_among_shards() {
    let run =
        Run { shard: Some(Shard { index: 1, count: 2 }), ..run_of(3, &[("engine.mostRequestsPerMinute", "600")]) };
    let Simulated { sent, figures, .. } = simulate(&run, 1, |_| 10 * MS);
    assert_eq!(sent, [100, 300, 500, 700, 900].map(|at| at * MS));
    assert_eq!((figures.idle, figures.idle_keeping_to_the_rate), (950 * MS, 950 * MS));
}

#[test]
fn idle_time_counts_from_the_start_of_the_run() {
    let mut dispatch = Dispatch::new(&run_of(1, &[]));
    dispatch.push(OperationId(0), Company::Any, (), 30 * MS);
    let (ticket, ()) = dispatch.start_next(30 * MS).unwrap();
    dispatch.finish(ticket, None, 90 * MS);
    let figures = dispatch.figures(100 * MS);
    assert_eq!((figures.idle, figures.idle_keeping_to_the_rate), (40 * MS, Duration::ZERO));
}

/// Operation 0 hangs, operation 1 is answered after it, and then each of `stuck` hangs too. Gives what is closed when.
fn convoy(settings: &[(&str, &str)], overtaken: bool, stuck: &[u32]) -> (Vec<Duration>, Pace) {
    let mut dispatch = Dispatch::new(&run_of(4, settings));
    let start = |dispatch: &mut Dispatch<()>, operation| {
        dispatch.push(OperationId(operation), Company::Any, (), Duration::ZERO);
        dispatch.start_next(Duration::ZERO).unwrap().0
    };
    let leader = start(&mut dispatch, 0);
    if overtaken {
        let ticket = start(&mut dispatch, 1);
        dispatch.finish(ticket, Some(Answer { status: 200, elapsed: MS, was_ordinary: true }), MS);
    }
    for operation in stuck {
        start(&mut dispatch, *operation);
    }
    let mut closed = Vec::new();
    for now in (1..100).map(|look| 50 * MS * look) {
        dispatch.look_for_stalls(now);
        if let Some(ticket) = dispatch.break_convoy(now) {
            assert!(ticket == leader);
            dispatch.finish(ticket, None, now);
            closed.push(now);
        }
    }
    (closed, dispatch.take_pace().unwrap())
}

#[test]
fn the_leader_of_a_convoy_is_closed_and_its_operation_stays_barred() {
    let (closed, pace) = convoy(&[], true, &[1, 2]);
    assert_eq!((closed, pace.stalled), (vec![1050 * MS], [0, 1, 2].map(OperationId).to_vec()));
}

#[test]
fn hanging_operations_and_a_frozen_api_are_no_convoy() {
    assert!(convoy(&[], true, &[]).0.is_empty());
    assert!(convoy(&[], true, &[2]).0.is_empty());
    assert!(convoy(&[], false, &[1, 2, 3]).0.is_empty());
    assert!(convoy(&[("engine.breakConvoys", "false")], true, &[1, 2]).0.is_empty());
}

/// A dispatcher whose requests are letters. Each has an operation of its own, so that none is held back for another.
struct Wire {
    dispatch: Dispatch<char>,
    out: BTreeMap<char, Ticket>,
    now: Duration,
}

impl Wire {
    fn new(settings: &[(&str, &str)]) -> Self {
        Self { dispatch: Dispatch::new(&run_of(26, settings)), out: BTreeMap::new(), now: Duration::ZERO }
    }

    /// This and the two below give the letters that then go out.
    fn push(&mut self, letters: &str, company: Company) -> String {
        for letter in letters.chars() {
            self.dispatch.push(OperationId(letter as u32 - 'a' as u32), company, letter, self.now);
        }
        self.end("")
    }

    fn end(&mut self, letters: &str) -> String {
        for letter in letters.chars() {
            self.dispatch.finish(
                self.out.remove(&letter).unwrap(),
                Some(Answer { status: 200, elapsed: MS, was_ordinary: true }),
                self.now,
            );
        }
        let started: Vec<_> = std::iter::from_fn(|| self.dispatch.start_next(self.now)).collect();
        self.out.extend(started.iter().map(|(ticket, letter)| (*letter, *ticket)));
        started.iter().map(|(_, letter)| letter).collect()
    }

    fn wait(&mut self, millis: u32) -> String {
        self.now += millis * MS;
        self.dispatch.look_for_stalls(self.now);
        self.end("")
    }
}

const NARROW: [(&str, &str); 2] = [("engine.initialConcurrency", "2"), ("engine.maxConcurrency", "4")];

fn together(size: usize) -> Company {
    Company::Together { group: CaseId(1), size }
}

#[test]
fn a_group_waits_for_its_last_member_and_then_passes_the_adaptive_limit() {
    let mut wire = Wire::new(&NARROW);
    assert_eq!([wire.push("ab", together(3)), wire.push("x", Company::Any)], ["", "x"]);
    assert_eq!(wire.dispatch.take_pace().unwrap().limit, 4);
    assert_eq!([wire.push("c", together(3)), wire.push("y", Company::Any)], ["abc", ""]);
    assert_eq!(wire.dispatch.take_pace().unwrap().limit, 2);
    assert_eq!([wire.end("ab"), wire.end("c")], ["", "y"]);
}

#[test]
fn a_group_waits_for_room_for_all_and_never_passes_the_most() {
    let mut wire = Wire::new(&NARROW);
    assert_eq!([wire.push("xy", Company::Any), wire.push("abc", together(3)), wire.end("x")], ["xy", "", "abc"]);

    let mut wire = Wire::new(&NARROW);
    assert_eq!([wire.push("abcdef", together(6)), wire.end("a"), wire.end("b")], ["abcd", "", "ef"]);
}

#[test]
fn a_group_waits_neither_for_a_late_member_nor_for_a_stalled_request() {
    let mut wire = Wire::new(&NARROW);
    assert_eq!([wire.push("ab", together(3)), wire.wait(200), wire.wait(50)], ["", "", "ab"]);

    let mut wire = Wire::new(&NARROW);
    assert_eq!([wire.push("x", Company::Any), wire.push("abcd", together(4)), wire.wait(1050)], ["x", "", "abc"]);
    assert_eq!(wire.end("abc"), "d");
}

#[test]
fn a_group_keeps_to_the_rate() {
    let mut wire = Wire::new(&[("engine.mostRequestsPerMinute", "600")]);
    assert_eq!([wire.push("abc", together(3)), wire.wait(99), wire.wait(1), wire.wait(100)], ["a", "", "b", "c"]);
}

#[test]
fn a_request_that_goes_alone_waits_for_the_others_and_they_for_it() {
    let mut wire = Wire::new(&NARROW);
    assert_eq!([wire.push("x", Company::Any), wire.push("a", Company::Alone)], ["x", ""]);
    assert_eq!([wire.push("yz", Company::Any), wire.end("x"), wire.wait(500), wire.end("a")], ["", "a", "", "yz"]);
}

#[test]
fn a_hanging_request_holds_up_neither_one_that_goes_alone_nor_those_behind_it() {
    let mut wire = Wire::new(&NARROW);
    assert_eq!([wire.push("x", Company::Any), wire.push("a", Company::Alone)], ["x", ""]);
    assert_eq!([wire.push("y", Company::Any), wire.wait(1050), wire.wait(1050)], ["", "a", "y"]);
}
