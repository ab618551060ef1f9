use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use restest_report::{MergeError, StoppedBy, Verdict, merge};

use super::*;

/// A run that starts `number` seconds after the first.
fn nth(number: i64, shard: Option<(u32, u32)>) -> Run {
    let started_at = jiff::Timestamp::from_second(1_800_000_000 + number).unwrap();
    Run { started_at, shard: shard.map(|(index, count)| Shard { index, count }), ..run(&[]) }
}

fn fine(run: Run) -> Report {
    report(run, [reply(0, 200, "")])
}

fn checkpoint(run: Run) -> Report {
    tally(run, Options::default(), [reply(0, 200, "")]).checkpoint(Duration::from_secs(3))
}

fn merged(reports: impl IntoIterator<Item = Report>) -> Result<Report, MergeError> {
    merge((1..).zip(reports).map(|(number, report)| (format!("run{number}"), report)).collect(), Vec::new(), &[])
}

fn gaps(report: &Report) -> &[String] {
    &report.merged.as_ref().unwrap().gaps
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn parts_add_up_to_the_whole(exchanges in prop::collection::vec((0..2_u32, 0..6_u64, 0..3_i64), 0..40)) {
        let judged = |&(operation, what, _): &(u32, u64, i64)| match what {
            0 => reply(operation, 200, ""),
            1 => reply(operation, 404, ""),
            2 => fault(operation, u64::from(operation), Severity::Warning),
            _ => error(operation, what * 2 + u64::from(operation)),
        };
        let part = |number| report(nth(number, None), exchanges.iter().filter(|it| it.2 == number).map(judged));
        let (sum, whole) = (merged([2, 0, 1].map(part)).unwrap(), report(nth(0, None), exchanges.iter().map(judged)));

        prop_assert_eq!(&sum.totals, &restest_report::Totals { elapsed: sum.totals.elapsed, ..whole.totals });
        prop_assert_eq!(&sum.replies, &whole.replies);
        prop_assert_eq!(&sum.faults_by_status, &whole.faults_by_status);
        prop_assert_eq!(&sum.faults_by_category, &whole.faults_by_category);
        prop_assert_eq!(sum.engine.mean_response_time, whole.engine.mean_response_time);
        prop_assert_eq!(sum.timeline.intervals.iter().map(|it| it.by_class.total()).sum::<u64>(), sum.totals.requests);
        let counts = |problems: &[restest_report::Problem]| problems.iter().map(|it| (it.id.clone(), it.count)).collect::<Vec<_>>();
        prop_assert_eq!(counts(&sum.problems), counts(&whole.problems));
    }
}

#[test]
fn a_missing_or_cut_short_shard_is_named() {
    let whole = merged([fine(nth(0, Some((0, 3)))), checkpoint(nth(0, Some((2, 3))))]).unwrap();
    assert_eq!(gaps(&whole), ["Shard 1/3 is missing.", "Shard 2/3 was cut short, in run2."]);
    assert_eq!((whole.cut_short, whole.verdict, whole.exit_code(None)), (true, Verdict::Incomplete, 3));

    let with_errors = merged([report(nth(0, Some((0, 2))), [error(0, 1)])]).unwrap();
    assert_eq!((with_errors.cut_short, with_errors.exit_code(None)), (true, 1));
}

#[test]
fn a_shard_that_tested_nothing_does_not_pass() {
    let whole = merged([fine(nth(0, Some((0, 2)))), report(nth(0, Some((1, 2))), [])]).unwrap();
    assert_eq!(gaps(&whole), ["Shard 1/2 tested nothing, in run2."]);
}

#[test]
fn each_attempt_counts_once_and_one_that_finished_completes_its_shard() {
    let (first, second) = (|| nth(0, Some((0, 1))), || nth(9, Some((0, 1))));
    let whole = merged([checkpoint(first()), fine(second()), fine(second()), checkpoint(second())]).unwrap();
    assert_eq!((whole.totals.requests, whole.cut_short, whole.exit_code(None)), (2, false, 0));
}

#[test]
fn a_tool_failure_then_a_refusal_outranks_findings() {
    let refused = || Report { stopped_by: StoppedBy::LockedOut, ..fine(nth(1, None)) };
    let broken = nth(2, None);
    broken.failures.record("a request was lost", "a panic");
    assert_eq!(merged([report(nth(0, None), [error(0, 1)]), refused()]).unwrap().exit_code(None), 5);
    assert_eq!(merged([report(nth(0, None), [error(0, 1)]), refused(), fine(broken)]).unwrap().exit_code(None), 4);
}

#[test]
fn a_problem_names_the_run_that_found_it_first() {
    let runs = [report(nth(60, None), [error(0, 1), error(1, 2)]), report(nth(0, None), [error(0, 1)])];
    let whole = merged(runs).unwrap();
    let finders: Vec<_> = whole.problems.iter().map(|it| it.first_found_by.as_deref().unwrap()).collect();
    assert_eq!(finders, ["run2", "run1"]);
    let excerpt = restest_openapi::from_text(&whole.excerpt.unpack().to_string()).unwrap();
    assert_eq!(excerpt.operations.len(), 2);
}

#[test]
fn a_merge_can_be_merged_but_not_with_its_own_parts() {
    let half = || merged([fine(nth(0, Some((0, 3)))), fine(nth(0, Some((1, 3))))]).unwrap();
    let whole = merged([half(), fine(nth(0, Some((2, 3))))]).unwrap();
    assert_eq!((whole.totals.requests, whole.exit_code(None)), (3, 0));
    assert!(matches!(merged([half(), fine(nth(0, Some((1, 3))))]), Err(MergeError::Overlap(_))));
}

#[test]
fn runs_of_different_apis_are_refused() {
    let mut other = fine(nth(1, None));
    other.operations.pop();
    assert!(matches!(merged([fine(nth(0, None)), other]), Err(MergeError::DifferentApis(..))));
}
