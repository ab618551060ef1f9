use restest_report::Verdict;
use restest_reporter::Baseline;

use super::*;

fn problems_written_up(report: &Report) -> Vec<u64> {
    report.findings.iter().map(|finding| u64::from_str_radix(&finding.problem, 16).unwrap()).collect()
}

#[test]
fn counts_are_exact_and_survive_json() {
    let report = report(run(&[]), [reply(0, 200, ""), reply(0, 404, ""), error(1, 7), error(1, 7), reply(1, 799, "")]);
    let totals = &report.totals;
    assert_eq!((totals.requests, totals.errors, totals.operations_with_errors), (5, 2, 1));
    assert_eq!((report.replies.with_nothing_wrong, report.replies.by_class.other), (3, 1));
    assert_eq!((report.problems[0].count, report.server_errors.operations_answering_500), (2, 1));
    assert_eq!(report.operations[0].first_2xx_after.unwrap().0, Duration::from_millis(2700));
    let slices: Vec<_> = report.timeline.intervals.iter().map(|slice| slice.by_class.total()).collect();
    assert_eq!(slices, [0, 0, 5, 0, 0, 0]);
    assert_eq!(Report::from_json(&serde_json::to_string(&report).unwrap()).unwrap(), report);
}

#[test]
fn a_new_problem_takes_the_write_up_of_a_repeat() {
    let per_operation = run(&[("report.writeUpsPerOperationAndKind", "2")]);
    let capped = report(per_operation, [error(0, 1), error(0, 1), error(0, 1), error(0, 2), error(0, 3)]);
    assert_eq!(problems_written_up(&capped), [1, 2]);
    assert_eq!((capped.totals.faults_counted_only, capped.problems.len()), (3, 3));

    let in_total = report(run(&[("report.writeUpsInTotal", "2")]), [error(0, 1), error(0, 1), error(1, 2)]);
    assert_eq!(problems_written_up(&in_total), [1, 2]);
    assert!(report(run(&[("report.writeUpsInTotal", "0")]), [error(0, 1)]).findings.is_empty());
}

#[test]
fn a_flood_of_warnings_is_counted_and_leaves_room_for_an_error() {
    let warnings = (0..1010).map(|problem| fault(0, problem, Severity::Warning));
    let report = report(run(&[]), warnings.chain([error(1, 5000)]));
    assert_eq!((report.totals.faults, report.totals.faults_of_unlisted_problems), (1011, 10));
    assert!(report.problems[0].is_error());
}

#[test]
fn refusals_that_differ_only_in_ids_are_one() {
    let missing = (0..50).map(|id| reply(0, 404, &format!("no pet {id} at 12:0{id}")));
    let report = report(run(&[]), [reply(0, 400, "bad name")].into_iter().chain(missing));
    let refusal = report.operations[0].commonest_refusal.as_ref().unwrap();
    assert_eq!((refusal.status, refusal.count, &*refusal.message), (Some(404), 50, "no pet 0 at 12:00"));
}

#[test]
fn the_first_rule_that_applies_gives_the_verdict() {
    let (strict, reach) = ([("checks.failOnWarnings", "true")], [("checks.leastShareReached", "0.6")]);
    let warning = || fault(0, 1, Severity::Warning);
    assert_eq!(report(run(&[]), []).verdict, Verdict::NothingTested);
    assert_eq!(report(run(&[]), [warning()]).verdict, Verdict::NoErrorsFound);
    assert_eq!(report(run(&strict), [warning()]).verdict, Verdict::FailedOnWarnings);
    assert_eq!(report(run(&reach), [reply(0, 200, "")]).verdict, Verdict::TooLittleReached);
    assert_eq!(report(run(&reach), [reply(0, 200, ""), reply(1, 204, "")]).verdict, Verdict::NoErrorsFound);
    assert_eq!(report(run(&reach), [error(0, 1)]).verdict, Verdict::ErrorsFound);

    let interrupted = run(&[]);
    interrupted.phase.advance(Phase::Interrupted);
    let stopped = report(interrupted, [error(0, 1)]);
    assert_eq!((stopped.verdict, stopped.cut_short), (Verdict::Stopped, true));
}

#[test]
fn a_baseline_covers_its_ids_or_on_request_their_operation_and_check() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut baseline = Baseline::default();
    baseline.accept(&report(run(&[]), [error(0, 1)]).problems[0], "");
    baseline.save(file.path()).unwrap();
    let verdict = |by_signature, exchange| {
        let options = Options { baseline: Some(Baseline::read(file.path()).unwrap()), ..Options::default() };
        tally(run(&[("report.baselineMatchesSignatures", by_signature)]), options, [exchange]).report(LENGTH).verdict
    };
    assert_eq!(verdict("true", error(0, 1)), Verdict::NoErrorsFound);
    assert_eq!(verdict("true", error(0, 2)), Verdict::ErrorsFound);
    assert_eq!(verdict("false", error(0, 2)), Verdict::NoErrorsFound);
    assert_eq!(verdict("false", error(1, 2)), Verdict::ErrorsFound);
}

#[test]
fn a_token_is_masked_in_the_reply_and_in_a_request_that_took_it() {
    let mut judged = error(0, 1);
    judged.findings[0].details.push("`issued-secret` is not a number".to_owned());
    let mut interaction = Arc::into_inner(reply(0, 500, r#"{"token":"issued-secret"}"#).interaction).unwrap();
    let location = restest_openapi::Location::Query;
    let parameter = ParameterValue { name: "t".into(), location, value: "taken-secret".into(), origin: Origin::RANDOM };
    let from = Provenance { case: Arc::default(), spot: Spot::ReplyBody("/session/token".into()) };
    let derivations = vec![Derivation { place: Place::parameter(location, "t"), from }];
    interaction.case =
        Arc::new(TestCase { id: CaseId(2), parameters: vec![parameter], derivations, ..TestCase::default() });
    interaction.request.url += "?t=taken-secret";
    judged.interaction = Arc::new(interaction);

    let report = report(run(&[]), [judged]);
    let text = serde_json::to_string(&report).unwrap();
    assert!(!text.contains("-secret"), "{text}");
    assert_eq!(report.problems[0].steps.unpack().len(), 2);
}

#[test]
fn checkpoints_and_reports_hold_each_problems_latest_smallest_exchange() {
    const PROBLEMS: u64 = 200;
    let mut tally = tally(run(&[]), Options::default(), (0..PROBLEMS).map(|problem| error(0, problem)));
    let shrink = |tally: &mut Tally, status: Option<u16>| {
        for problem in (0..PROBLEMS).map(ProblemId) {
            let smallest = status.map(|status| reply(0, status, "smaller").interaction);
            let news = Reproduction {
                problem,
                reproduced: true,
                needs_other_state: false,
                smallest,
                trigger: None,
                set_off_by: None,
                tries: None,
            };
            tally.note(Note::Reproduction(news));
        }
    };
    let statuses =
        |report: Report| Vec::from_iter(report.problems.iter().map(|it| it.interaction.unpack().outcome.status));
    shrink(&mut tally, Some(501));
    assert_eq!(statuses(tally.checkpoint(LENGTH)), [Some(501); PROBLEMS as usize]);
    [Some(502), Some(503), None].into_iter().for_each(|status| shrink(&mut tally, status));
    assert_eq!(statuses(tally.report(LENGTH)), [Some(503); PROBLEMS as usize]);
}
