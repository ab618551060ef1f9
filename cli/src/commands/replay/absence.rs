//! What it means that a problem did not show. *Fixed* needs steps that are known to bring it about and that worked,
//! and an answer of the API's own that the check passes.

use restest_case::{Identity, Interaction, Place, TestCase, UserCheck};
use restest_checks::{Retest, check_named};
use restest_generator::{Played, Trace};
use restest_messages::{Assertion, Harm};
use restest_openapi::{Api, Location};
use restest_report::{OperationRow, Problem, Report, is_own_answer};
use serde_json::Value;

use super::verdict::Verdict;

/// Steps that need more luck than this are tried this often, and then not called fixed.
pub(super) const MOST_TRIES: u32 = 200;

pub(super) struct Absence<'a> {
    pub api: &'a Api,
    pub report: &'a Report,
    pub problem: &'a Problem,
    pub trace: &'a Trace,
    pub played: &'a Played,
    /// The checks that the last answer is known to pass.
    pub passed: &'a [&'static str],
    /// An ordinary request gets the same refusal.
    pub is_uniform: bool,
}

impl Absence<'_> {
    pub fn verdict(&self) -> Verdict {
        let last = &self.played.last.interaction;
        let (before, said) = (self.problem.interaction.unpack().outcome.status, last.in_words());
        match (last.status(), &self.played.doubt) {
            (None, _) => Verdict::CouldNotTell(format!("it {said}")),
            (_, Some(doubt)) => Verdict::CouldNotTell(doubt.clone()),
            (status @ Some(500..), _) if status == before && self.problem.kind.code < 200 => {
                Verdict::StillThere(format!("{said}, in other words"))
            }
            (Some(500.. | 429), _) => Verdict::CouldNotTell(format!("it {said}")),
            (Some(status), _) => match self
                .not_the_apis(last, status)
                .or_else(|| self.beside_the_point(last, status, before))
                .or_else(|| self.unproven(before))
            {
                Some(reason) => Verdict::CouldNotTell(format!("it {said}{reason}")),
                None => Verdict::Fixed(said),
            },
        }
    }

    /// Why the answer may be a gateway's, or one to a key that was not accepted.
    fn not_the_apis(&self, last: &Interaction, status: u16) -> Option<&'static str> {
        let operation = self.api.operation(last.case.operation);
        let is_the_user = last.case.identity == Identity::default();
        // A form that the run never complained of is another server's.
        let is_new =
            |code| self.report.problems.iter().all(|it| it.operation != operation.name || it.kind.code != code);
        let has_another_form =
            self.played.last.sightings.iter().any(|it| matches!(it.kind.code, 200 | 921) && is_new(it.kind.code));
        match status {
            401 | 407 if is_the_user => Some("; give the run's keys with --auth"),
            403 if is_the_user
                && !self.trace.earlier.iter().any(|it| !self.api.operation(it.operation).method.is_safe()) =>
            {
                Some("; give the run's keys with --auth")
            }
            _ if is_the_user && !last.reply().is_some_and(|reply| is_own_answer(operation, reply)) => {
                Some(" with a page or a redirect, which may be a gateway's")
            }
            200..=299
                if has_another_form
                    && self.report.operation(&operation.name).is_none_or(OperationRow::answered_2xx) =>
            {
                Some(", and not in the form that the document declares")
            }
            _ if self.is_uniform => Some(", as an ordinary request does"),
            _ => None,
        }
    }

    /// Why the answer says nothing about the fault.
    fn beside_the_point(&self, last: &Interaction, status: u16, before: Option<u16>) -> Option<&'static str> {
        let retest = check_named(&self.problem.check).map_or(Retest::Passed, |check| check.retest);
        let follows_a_deletion =
            last.case.step.iter().flat_map(|step| &step.earlier).any(|it| it.request.method == "DELETE");
        let may_be_missing =
            retest == Retest::Passed || follows_a_deletion || before == Some(status) || names_nothing(&last.case);
        let was_in_a_list = self.problem.evidence().fixed_when.iter().any(|assertion| {
            matches!((assertion, last.json()), (Assertion::RuleKept { pointer, .. }, Some(body)) if ends_in_an_empty_list(body, pointer))
        });
        let is_of_another_class = before.is_some_and(|before| before / 100 != status / 100);
        let mut user_checks = last.reply().into_iter().flat_map(|reply| reply.user_checks.iter().flatten());
        let is_unchecked = self.problem.check == UserCheck::SWITCH
            && !user_checks.any(|it| it.name == self.problem.signature && it.failure.is_none());
        match retest {
            _ if is_unchecked => Some(", but no check of that name passed it"),
            _ if matches!(status, 404 | 405 | 410) && !may_be_missing => Some(", so it may not have reached the fault"),
            Retest::Refusal if status == 409 || !last.is_refused() => Some(", which may have another cause"),
            Retest::SameClass | Retest::SameStatus if is_of_another_class => {
                Some(", which is not the reply that had the fault")
            }
            Retest::SameStatus if status >= 400 && before != Some(status) => {
                Some(", which is not the reply that had the fault")
            }
            Retest::SameStatus if was_in_a_list => Some(", with nothing in the list that had the fault"),
            Retest::Passed if !self.passed.contains(&self.problem.check.as_str()) => {
                Some(", but its sequence did not go as in the run")
            }
            _ => None,
        }
    }

    /// Why the steps might not show the problem even where it is still there.
    fn unproven(&self, before: Option<u16>) -> Option<&'static str> {
        let problem = self.problem;
        let has_worked = self.report.operation(&problem.operation).is_some_and(OperationRow::answered_2xx);
        let was_to_be_confirmed =
            self.report.settings.iter().all(|it| it.key != "report.shrink" || it.value != "false");
        // A lone request that never got anything else needs no second sight.
        let is_plain = !was_to_be_confirmed && self.trace.earlier.is_empty() && !has_worked && problem.count > 1;
        let is_the_loads = |it: &Problem| it.harm() == Harm::Environment && it.signature == problem.signature;
        match (problem.reproduced, problem.replay_tries) {
            (Some(false), _) => Some(", as it did when the run tried again"),
            _ if problem.needs_other_state => Some(", but the problem needs state that no step sets up"),
            // A server may stay busy with work of its own while a request is sent alone.
            _ if self.report.problems.iter().any(|it| it.operation != problem.operation && is_the_loads(it)) => {
                Some(", but the run's load caused the same answer in other operations")
            }
            (_, Some(tries)) => {
                (tries > MOST_TRIES).then_some(", but the problem needs more luck than a replay can have")
            }
            (Some(true), None) if problem.evidence.is_none() => {
                let may_be_of_load = matches!(before, Some(502..=504)) && problem.trigger.is_none() && has_worked;
                may_be_of_load.then_some(", but the run's answer may have come from its load alone")
            }
            _ => (!is_plain).then_some(", but the run had not confirmed that these steps show the problem"),
        }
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
