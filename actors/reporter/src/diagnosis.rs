//! What a report means, in sentences that every format shares.

use std::collections::BTreeMap;

use restest_report::{OperationResult, OperationRow, Problem, Report, StoppedBy, Verdict};

use crate::words::{self, counted, some_of};

/// The verdict, in one sentence.
pub(crate) fn headline(report: &Report) -> String {
    let (totals, address) = (&report.totals, &report.api.base_url);
    match report.verdict {
        Verdict::Stopped => {
            let how = if report.stopped_by == StoppedBy::Signal { "Stopped from outside" } else { "Unfinished" };
            let (used, budget) = (words::time(totals.elapsed.0), words::time(report.timeline.budget.0));
            let unanswered = counted(report.engine.given_up, "request");
            format!("{how} after {used} of {budget}, with {unanswered} left unanswered: {}", found(report))
        }
        Verdict::Unauthorized if login_was_refused(report) => "Unauthorized: a login was refused".to_owned(),
        Verdict::Unauthorized if report.unauthorized.is_some() => {
            "Unauthorized: every request of the opening lap was answered with 401".to_owned()
        }
        Verdict::Unauthorized if report.run.had_keys => "Unauthorized: the run's key works nowhere".to_owned(),
        Verdict::Unauthorized => "Unauthorized: most of the API wants a key".to_owned(),
        Verdict::StoppedAnswering => format!("The API at {address} stopped answering, and did not come back"),
        Verdict::LockedOut => "Locked out: the API came to refuse every key that had worked".to_owned(),
        Verdict::NothingTested if totals.requests == 0 => "Nothing was tested: no request went out".to_owned(),
        Verdict::NothingTested => format!("Nothing was tested: no request got through to the API at {address}"),
        Verdict::NothingAnswered => format!("Nothing answered at {address}"),
        Verdict::ErrorsFound => format!("Errors found: {}", found(report)),
        Verdict::FailedOnWarnings => format!("Failed on warnings: {}", found(report)),
        Verdict::Incomplete => format!("Incomplete, as a run is missing or was cut short: {}", found(report)),
        Verdict::NotCompared => crate::comparison::not_compared(report),
        Verdict::TooLittleReached => format!(
            "Too little was reached: {} of {} answered 2xx, and checks.leastShareReached is {}",
            totals.operations_answering_2xx,
            counted(totals.operations_in_scope, "operation"),
            report.least_share_reached()
        ),
        Verdict::NoErrorsFound if report.problems.is_empty() => "No errors found".to_owned(),
        Verdict::NoErrorsFound if totals.known_errors > 0 => format!("No new errors found: {}", found(report)),
        Verdict::NoErrorsFound => format!("No errors found: {}", found(report)),
    }
}

fn login_was_refused(report: &Report) -> bool {
    report.unauthorized.as_ref().is_some_and(|unauthorized| unauthorized.lap_requests == 0)
}

/// `2 errors, 1 warning, 3 known problems`. Errors and warnings are counted by cause.
fn found(report: &Report) -> String {
    let count = |standing| report.causes.iter().filter(|cause| words::standing_of(cause) == standing).count();
    let known = report.problems.iter().filter(|problem| problem.known).count();
    let counts = [(count("error"), "error"), (count("warning"), "warning"), (known, "known problem")];
    let parts: Vec<_> = counts.iter().filter(|(count, _)| *count > 0).map(|(count, it)| counted(*count, it)).collect();
    if parts.is_empty() { "no problem found".to_owned() } else { parts.join(", ") }
}

/// Whether the problem is one of those that fail the run.
pub(crate) fn fails_the_run(report: &Report, problem: &Problem) -> bool {
    !problem.known && (problem.is_error() || report.fails_on_warnings())
}

/// Whether the run failed for another reason than its problems.
pub(crate) fn failed_as_a_whole(report: &Report) -> bool {
    let is_ordinary =
        matches!(report.verdict, Verdict::ErrorsFound | Verdict::FailedOnWarnings | Verdict::NoErrorsFound);
    !is_ordinary || report.cut_short || !report.tool_failures.is_empty()
}

/// The problems of each operation that has any, the gravest first.
pub(crate) fn problems_by_operation(report: &Report) -> BTreeMap<&str, Vec<&Problem>> {
    let mut problems = BTreeMap::<_, Vec<_>>::new();
    report.problems.iter().for_each(|problem| problems.entry(problem.operation.as_str()).or_default().push(problem));
    problems
}

/// The operations that got requests and never answered 2xx.
pub(crate) fn never_succeeded(report: &Report) -> impl Iterator<Item = &OperationRow> {
    report.operations.iter().filter(|row| row.is_in_scope() && row.requests > 0 && !row.answered_2xx())
}

/// What must not be overlooked, whatever the verdict.
pub(crate) fn alarms(report: &Report) -> Vec<String> {
    let gaps = report.merged.iter().flat_map(|merged| merged.gaps.iter().cloned());
    tool_failures(report).into_iter().chain(gaps).chain(cause(report)).collect()
}

/// One sentence, since one cause, such as a full disk, tends to be behind them all.
fn tool_failures(report: &Report) -> Option<String> {
    let (first, others) = report.tool_failures.split_first()?;
    let times = if first.count > 1 { format!(" ({} times)", first.count) } else { String::new() };
    let others: String = others.iter().map(|other| format!("; {}", other.what)).collect();
    Some(format!("restest itself failed: {}{times}: {}{others}", first.what, first.first_cause))
}

/// The verdict and the alarms, if the run failed as a whole, for formats that have no place for a verdict.
pub(crate) fn notices(report: &Report) -> Vec<String> {
    failed_as_a_whole(report).then(|| headline(report)).into_iter().chain(alarms(report)).collect()
}

/// Why the run tested nothing, or could not go on.
fn cause(report: &Report) -> Option<String> {
    let replies = &report.replies.by_class;
    if let Some(unauthorized) = &report.unauthorized {
        return Some(match unauthorized.keys_held.as_slice() {
            _ if login_was_refused(report) => "Check the user and the password in --auth-file.".to_owned(),
            [] => "The run had no key. Give one with --auth.".to_owned(),
            held => format!("The API refused the keys at {}.", some_of(held.iter().map(words::key_place), 5)),
        });
    }
    let with_result = |result| report.telling_operations().filter(move |row| row.outcome() == result);
    let names = |result| some_of(with_result(result).map(|row| &row.operation), 3);
    match report.verdict {
        Verdict::StoppedAnswering => return Some("It may have crashed, or been replaced. Look at its log.".to_owned()),
        Verdict::LockedOut => return Some("The key or the session has probably expired, or was revoked.".to_owned()),
        Verdict::Unauthorized if with_result(OperationResult::KeyRefused).count() > 0 => {
            let advice =
                if report.run.had_keys { "The key is probably wrong or expired" } else { "Give one with --auth" };
            return Some(format!(
                "{} answered 401 or 403, or led to a login. {advice}.",
                names(OperationResult::KeyRefused)
            ));
        }
        _ if replies.total() == 0 || with_result(OperationResult::Worked).count() > 0 => return None,
        _ if with_result(OperationResult::NotTheApi).count() > 0 => {
            let operations = names(OperationResult::NotTheApi);
            return Some(format!("A web page or a catch-all reply answered in place of {operations}. Check --url."));
        }
        _ => {}
    }
    if replies.answered() == 0 {
        let reason = report.operations.iter().find_map(|row| row.commonest_refusal.as_ref());
        let reason = reason.map(|refusal| format!(" ({})", refusal.message)).unwrap_or_default();
        return Some(format!("No request got a reply{reason}. Check that the API is running, and --url."));
    }
    let mut statuses = BTreeMap::<u16, u64>::new();
    for (status, count) in report.telling_operations().flat_map(|row| &row.replies.by_status) {
        *statuses.entry(*status).or_default() += count;
    }
    let (&status, count) = statuses.iter().max_by_key(|(_, count)| *count)?;
    let cause = likely_cause(status, &report.api.base_url);
    let share = count * 100 / statuses.values().sum::<u64>();
    let which = if replies.success > 0 { "Apart from health checks and the like, no" } else { "No" };
    Some(format!("{which} operation ever answered 2xx. {share}% of the replies were {status}: {cause}."))
}

fn likely_cause(status: u16, address: &str) -> String {
    match status {
        404 | 405 => format!("the directory in the address {address} is probably wrong; set it with --url"),
        401 | 403 => "the key is probably missing or wrong; give it with --auth".to_owned(),
        300..=399 => "the API redirects; give --url the address that it redirects to".to_owned(),
        407 => "a proxy wants a login; give it in engine.proxy".to_owned(),
        429 => "the API limits the rate; set engine.mostRequestsPerMinute".to_owned(),
        500..=599 => "the API, or a gateway in front of it, is not working".to_owned(),
        _ => "the API may need values or headers that its document does not state".to_owned(),
    }
}

/// Labelled lines on the run, the most telling first.
pub(crate) fn facts(report: &Report) -> Vec<(&'static str, String)> {
    let lines = [
        ("Requests", Some(requests(report))),
        ("Operations", Some(operations(report))),
        ("Never 2xx", Some(some_of(never_succeeded(report).map(|row| &row.operation), 3))),
        ("Held back", held_back(report)),
        ("Opening lap", lap(report)),
        ("Faults", faults(report)),
        ("Not checked", not_checked(report)),
        ("Waited", waits(report)),
        ("Outages", outages(report)),
        ("Keys", echoes(report)),
        ("Left behind", left_behind(report)),
        ("Not seen again", not_seen_again(report)),
        ("Merged", report.merged.as_ref().map(|merged| counted(merged.runs.len(), "run"))),
    ];
    let lines = lines.into_iter().filter_map(|(label, line)| Some((label, line.filter(|line| !line.is_empty())?)));
    lines.chain(crate::comparison::facts(report)).collect()
}

fn requests(report: &Report) -> String {
    let Report { totals, engine, .. } = report;
    let mut line = format!("{} in {}", words::number(totals.requests), words::time(totals.elapsed.0));
    if totals.requests > 0 {
        let rate = totals.requests as f64 / totals.elapsed.0.as_secs_f64().max(0.001);
        line += &format!(" ({}/s): {}", words::number(rate.round() as u64), words::classes(&report.replies.by_class));
    }
    if engine.given_up > 0 {
        line += &format!("; {} given up", words::number(engine.given_up));
    }
    line
}

fn operations(report: &Report) -> String {
    let totals = &report.totals;
    let count = |wanted: fn(&OperationRow) -> bool| report.operations.iter().filter(|row| wanted(row)).count();
    let others = [
        (count(|row| row.is_in_scope() && row.requests == 0), "not reached"),
        (report.skipped_operations.len(), "could not be tested"),
        (count(|row| row.state == restest_report::OperationState::LeftAloneByThePlan), "left alone by the plan"),
        (count(|row| row.in_another_shard), "in other shards"),
    ];
    let others = others.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("; {count} {what}"));
    let reached = format!("{} of {} answered 2xx", totals.operations_answering_2xx, totals.operations_in_scope);
    reached + &others.collect::<String>()
}

fn lap(report: &Report) -> Option<String> {
    let [lap] = report.phases.as_slice() else { return None };
    let (time, end) = (words::time(lap.elapsed.0), if lap.cut_short { ", cut short" } else { "" });
    Some(format!("{time}{end}: {} of {} answered 2xx", lap.operations_answering_2xx, lap.operations))
}

fn faults(report: &Report) -> Option<String> {
    let totals = Some(&report.totals).filter(|totals| totals.faults > 0)?;
    let (all, problems) = (words::number(totals.faults), counted(report.problems.len(), "distinct problem"));
    let (causes, written) = (counted(report.causes.len(), "cause"), words::number(totals.faults_written_in_full));
    let mut line = format!("{all}, in {problems} of {causes}; {written} written in full");
    if totals.faults_of_unlisted_problems > 0 {
        let unlisted = words::number(totals.faults_of_unlisted_problems);
        line += &format!("; the list of problems is full, and {unlisted} belong to others");
    }
    Some(line)
}

fn not_checked(report: &Report) -> Option<String> {
    let most = report.not_checked.iter().max_by_key(|row| row.replies)?;
    let others = counted(report.not_checked.len() - 1, "other reason");
    let others = if report.not_checked.len() > 1 { format!("; {others}") } else { String::new() };
    Some(format!("{}, as {}{others}", counted(most.replies, "reply"), most.why))
}

fn waits(report: &Report) -> Option<String> {
    let waits = report.told_to_wait.as_ref().filter(|waits| !waits.operations.is_empty())?;
    let times = counted(waits.operations.iter().map(|wait| wait.times).sum::<u64>(), "time");
    let operations = counted(waits.operations.len(), "operation");
    Some(format!("{times} as {operations} asked; idle for {}", words::time(waits.idle.0)))
}

fn outages(report: &Report) -> Option<String> {
    let suspects = &report.outages.first()?.suspects;
    let names: std::collections::BTreeSet<_> = suspects.iter().map(|suspect| &suspect.operation).collect();
    let in_flight = if names.is_empty() { "nothing".to_owned() } else { some_of(names, 3) };
    Some(format!("{}; in flight when the first began: {in_flight}", report.outages.len()))
}

fn echoes(report: &Report) -> Option<String> {
    let echoes = report.engine.replies_echoing_a_key;
    (echoes > 0).then(|| format!("{} echoed a key, which is masked", counted(echoes, "reply")))
}

fn held_back(report: &Report) -> Option<String> {
    let held = report.totals.operations_held_back;
    (held > 0)
        .then(|| format!("{} that could change existing data; --disposable tests them", counted(held, "operation")))
}

fn left_behind(report: &Report) -> Option<String> {
    let left = report.totals.things_left_behind;
    let is_news = left > 0 || report.setting("schedule.cleanUp") == Some("true");
    is_news.then(|| format!("{} that the run created", counted(left, "thing")))
}

fn not_seen_again(report: &Report) -> Option<String> {
    let entries = &report.baseline.as_ref()?.not_seen_again;
    Some(some_of(entries.iter().map(|entry| format!("{} ({})", entry.id, entry.operation)), 3))
}
