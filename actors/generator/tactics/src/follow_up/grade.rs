//! Experiments that show how grave a problem is, where one reply cannot.

use restest_case::{Intent, Interaction, Purpose, TestCase};
use restest_checks::keeps_the_invalid_value;
use restest_messages::{Grade, Harm, Note, Severity};
use restest_openapi::Location;

use super::subject::{Care, Outcome, Spent, Subject};
use crate::compose::Approach;
use crate::knowledge::Aim;
use crate::trace::{Courier, Way};

/// A network may drop any connection, so a request must do it this often in a row.
const DROPS_IN_A_ROW: usize = 3;

/// Sends the request with no other on the wire. True if it is then answered, so that the run's load is to blame.
pub(super) async fn is_of_load(subject: &mut Subject) -> Result<bool, Spent> {
    let (needed, reason) = match subject.sighting.kind.check {
        "connectionDropped" => (DROPS_IN_A_ROW, "Connections drop now and then, whatever the request"),
        _ if subject.run.settings.engine.max_concurrency == 1 => return Ok(false),
        _ => (1, "Requests fail under the run's own load, and work when sent alone"),
    };
    let (trace, mut was_answered) = (subject.trace.clone(), false);
    // Its thing may be gone, and a name that is taken may be what it needs.
    for way in [Way::Renewed, Way::Rebuilt, Way::Unchanged] {
        if way == Way::Rebuilt && (was_answered || trace.earlier.is_empty()) {
            continue;
        }
        for tried in 1..=needed {
            let outcome = subject.attempt(&trace, way, Care::Alone).await?;
            was_answered |= matches!(outcome, Outcome::Accepted | Outcome::Refused);
            if !outcome.is_shown() {
                break;
            }
            if tried == needed {
                note(subject, Grade { severity: Severity::Error, harm: subject.sighting.kind.harm, reason: None });
                return Ok(false);
            }
        }
    }
    if was_answered {
        note(subject, Grade { severity: Severity::Warning, harm: Harm::Environment, reason: Some(reason) });
    }
    Ok(was_answered)
}

/// Reads the thing back that `write` gave an invalid value, unless its own reply tells what became of that.
pub(super) async fn read_back(subject: &Subject, write: &Interaction) -> Option<()> {
    let is_coercible = write.case.mutation.as_ref()?.coercible;
    (!is_coercible && keeps_the_invalid_value(&subject.run, write, write).is_none()).then_some(())?;
    let read = subject.context.send(vec![read_of(subject, &write.case)?], false).await.ok()?.pop()?;
    let reason = Some("A read of the thing shows that it was stored so");
    keeps_the_invalid_value(&subject.run, write, &read.interaction)?
        .then(|| note(subject, Grade { severity: Severity::Error, harm: Harm::WrongData, reason }))
}

fn read_of(subject: &Subject, write: &TestCase) -> Option<TestCase> {
    let Subject { run, context, .. } = subject;
    let own = run.resources.facts(write.operation).own;
    let resource = run.resources.get(own.or(run.resources.made_by(write.operation))?);
    let read = *resource.own.iter().find(|id| run.allowed.contains(**id) && run.api.operation(**id).method == "GET")?;
    let draft = context.with(|knowledge, rng| {
        let made = Vec::from_iter(knowledge.memory.held(write.id).filter(|_| own.is_none()));
        let aim = Aim { strategy: None, anchors: &made, exact: own.is_none() };
        knowledge.compose(read, Approach::BestGuess, aim, rng).ok().filter(|_| own.is_some() || !made.is_empty())
    })?;
    let mut case = TestCase { purpose: Purpose::Prerequisite, intent: Intent::Unknown, ..draft.case };
    if own.is_some() {
        case.parameters.retain(|it| it.location != Location::Path);
        case.parameters.extend(write.parameters.iter().filter(|it| it.location == Location::Path).cloned());
        case.derivations.retain(|it| it.place.location != Location::Path);
        case.derivations.extend(write.derivations.iter().filter(|it| it.place.location == Location::Path).cloned());
    }
    Some(case)
}

fn note(subject: &Subject, grade: Grade) {
    subject.context.with(|knowledge, _| knowledge.notes.push(Note::Grade(subject.sighting.problem, grade)));
}
