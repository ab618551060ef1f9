//! What it means that a problem did not show. *Fixed* needs steps that are known to bring it about, and a request
//! that got as far as the one that showed it.

use restest_case::{Identity, Interaction, Place, Step, TestCase};
use restest_openapi::Location;
use restest_report::{OperationRow, Problem, Report};
use serde_json::Value;

use super::pass::in_words;
use super::verdict::Verdict;

/// These object to the form of one reply, so a reply of another class says nothing.
const CHECKS_OF_A_FORM: [&str; 3] = ["replyOffSchema", "undeclaredContentType", "missingReplyHeader"];

/// `doubt` is what went wrong in the earlier steps.
pub(super) fn verdict(report: &Report, problem: &Problem, last: &Interaction, doubt: Option<String>) -> Verdict {
    let (status, said) = (last.status(), in_words(last));
    match (status, doubt) {
        (None, _) => Verdict::CouldNotTell(format!("it {said}")),
        (_, Some(doubt)) => Verdict::CouldNotTell(doubt),
        (Some(500..), _) if status == problem.interaction.unpack().outcome.status && problem.kind.code < 200 => {
            Verdict::StillThere(format!("{said}, in other words"))
        }
        (Some(500.. | 429), _) => Verdict::CouldNotTell(format!("it {said}")),
        (Some(status), _) => match stopped_early(problem, last, status).or_else(|| unproven(report, problem)) {
            Some(reason) => Verdict::CouldNotTell(format!("it {said}{reason}")),
            None => Verdict::Fixed(said),
        },
    }
}

fn stopped_early(problem: &Problem, last: &Interaction, status: u16) -> Option<&'static str> {
    let (case, before) = (&last.case, problem.interaction.unpack().outcome.status);
    let expects_a_refusal =
        |step: &Step| step.expectation.is_some() || step.earlier.iter().any(|it| it.request.method == "DELETE");
    let could_be_the_fix = case.step.as_deref().is_some_and(expects_a_refusal)
        || case.identity != Identity::default()
        || before == Some(status);
    let is_another_reply =
        before.is_some_and(|before| before / 100 != status / 100 || (status >= 400 && before != status));
    let has_nothing_there =
        problem.pointer_off_schema().zip(last.json()).is_some_and(|(at, body)| ends_in_an_empty_list(body, at));
    match status {
        401 | 403 if !could_be_the_fix => Some("; give the run's keys with --auth"),
        404 | 405 if !could_be_the_fix && !names_nothing(case) => Some(", so it may not have reached the fault"),
        409 if problem.check == "invalidDataAccepted" => Some(", which may have another cause"),
        _ if CHECKS_OF_A_FORM.contains(&problem.check.as_str()) && is_another_reply => {
            Some(", which is not the reply that had the fault")
        }
        _ if !went_as_in_the_run(problem, last) => Some(", but its sequence did not go as in the run"),
        _ if has_nothing_there => Some(", with nothing in the list that had the fault"),
        _ => None,
    }
}

/// A check of a sequence says nothing unless the steps that it builds on went well. Others may be refused by the fix.
fn went_as_in_the_run(problem: &Problem, last: &Interaction) -> bool {
    let earlier = last.case.step.as_ref().map_or(&[][..], |step| &step.earlier);
    let began_well = earlier.first().is_none_or(|first| first.succeeded());
    match problem.check.as_str() {
        "putNotIdempotent" | "patchChangesMore" => last.succeeded() && earlier.iter().all(|step| step.succeeded()),
        "readChangesState" | "refusedWriteApplied" | "otherUsersThing" => began_well && last.succeeded(),
        "keyNotEnforced" => began_well && !last.succeeded(),
        _ => began_well,
    }
}

/// Whether the path holds a value that was made up, and that named no thing in the run either.
fn names_nothing(case: &TestCase) -> bool {
    let is_derived = |name: &str| case.derivations.iter().any(|it| it.place == Place::parameter(Location::Path, name));
    case.parameters.iter().any(|it| it.location == Location::Path && !is_derived(&it.name))
        && !restest_values::guesses_its_path(case)
}

/// Whether `pointer` leads into a list that is empty or absent now.
fn ends_in_an_empty_list(body: &Value, pointer: &str) -> bool {
    let mut keys = pointer.split('/').skip(1);
    let mut here = body;
    keys.any(|key| {
        let is_an_index = key.parse::<usize>().is_ok() && !here.is_object();
        let below = if is_an_index { here.get(0) } else { here.pointer(&format!("/{key}")) };
        here = below.unwrap_or(&Value::Null);
        is_an_index && below.is_none()
    })
}

/// Why the steps might not show the problem even where it is still there.
fn unproven(report: &Report, problem: &Problem) -> Option<&'static str> {
    let may_be_of_load = matches!(problem.interaction.unpack().outcome.status, Some(502..=504))
        && problem.trigger.is_none()
        && report.operation(&problem.operation).is_some_and(OperationRow::answered_2xx);
    // A run that sends nothing again has only its repeats to go by.
    let is_taken_on_trust = report.setting("report.shrink") == Some("false") && problem.count > 1;
    match problem.reproduced {
        Some(false) => Some(", as it did when the run tried again"),
        None if !is_taken_on_trust => Some(", but the run had not confirmed that these steps show the problem"),
        _ if problem.needs_other_state => Some(", but the problem needs state that no step sets up"),
        _ if may_be_of_load => Some(", but the run's answer may have come from its load alone"),
        _ => None,
    }
}
