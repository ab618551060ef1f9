//! One try at showing a problem again.

use std::sync::Arc;

use restest_case::{Derivation, Interaction, Purpose, TestCase};
use restest_memory::Class;
use restest_openapi::Location;
use restest_run::{Pcg, Run};
use restest_values::{Resending, rewrite};

use super::ancestry;
use super::episode::Episode;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    /// The last request alone, with new values where they must be unique.
    Renewed,
    /// Every request, so that the last meets things of its own.
    Rebuilt,
    /// The last request as it was: the problem may lie in a name that is taken.
    Unchanged,
}

pub(super) struct Attempt {
    pub episode: Arc<Episode>,
    pub way: Way,
    purpose: Purpose,
    /// Of the request that is out, or that is to go next.
    position: usize,
    resending: Resending,
    sequence: Vec<Arc<Interaction>>,
    /// The first refusal of a request that has values to supply.
    refusal: Option<Arc<Interaction>>,
    has_mended: bool,
    /// The latest exchange failed in a way that another request, or the API's load, can explain.
    has_stumbled: bool,
    /// The exchange of the last request, if the attempt got so far.
    pub answer: Option<Arc<Interaction>>,
}

impl Attempt {
    pub fn new(episode: Arc<Episode>, way: Way, purpose: Purpose) -> Self {
        Self {
            position: if way == Way::Rebuilt { 0 } else { episode.earlier.len() },
            episode,
            way,
            purpose,
            resending: Resending::default(),
            sequence: Vec::new(),
            refusal: None,
            has_mended: false,
            has_stumbled: false,
            answer: None,
        }
    }

    pub fn repeated(&self, way: Way) -> Self {
        Self::new(Arc::clone(&self.episode), way, self.purpose)
    }

    /// None once it has its answer, or when an earlier request did not supply its value.
    pub fn next(&mut self, run: &Run, rng: &mut Pcg) -> Option<TestCase> {
        if self.answer.is_some() {
            return None;
        }
        if let Some(refusal) = self.refusal.take() {
            let mut case = TestCase::clone(&refusal.case);
            let recorded = self.episode.earlier.get(self.position)?;
            self.has_mended = !self.has_mended
                && (Resending::rename(run, &mut case, refusal.reply()?, rng) || restore_ids(run, &mut case, recorded));
            return self.has_mended.then_some(case);
        }
        let last = || TestCase { purpose: self.purpose, ..self.episode.last.clone() };
        let mut case = self.episode.earlier.get(self.position).cloned().unwrap_or_else(last);
        if let Some(step) = case.step.as_mut().filter(|_| self.way == Way::Rebuilt) {
            step.earlier.clone_from(&self.sequence);
            step.number = u32::try_from(self.sequence.len() + 1).unwrap_or(u32::MAX);
        }
        (self.way == Way::Unchanged || self.resending.update(run, &mut case, rng).is_empty()).then_some(case)
    }

    pub fn was_disturbed(&self) -> bool {
        self.has_stumbled
    }

    pub fn learn(&mut self, exchange: Arc<Interaction>) {
        let is_an_earlier_step = self.position < self.episode.earlier.len();
        self.has_stumbled = exchange.looks_away()
            || exchange.is_told_to_wait()
            || (is_an_earlier_step && matches!(exchange.status(), Some(404 | 409 | 410)));
        let Some(recorded) = self.episode.earlier.get(self.position) else { return self.answer = Some(exchange) };
        if !exchange.succeeded() && self.episode.takes_values_from(recorded.id) {
            return self.refusal = Some(exchange);
        }
        self.sequence.extend(recorded.step.is_some().then(|| Arc::clone(&exchange)));
        self.resending.note(recorded.id, exchange);
        self.has_mended = false;
        self.position += 1;
    }
}

/// Gives `case` back the ids, outside its path, that reads had supplied when it was accepted. Such an id may have
/// fitted by chance, as a book's for an author, and then the one that the read shows now does not.
fn restore_ids(run: &Run, case: &mut TestCase, recorded: &TestCase) -> bool {
    let mut has_changed = false;
    for Derivation { place, from } in &recorded.derivations {
        let was_read = run.api.operation(from.case.operation).method.is_safe();
        if was_read
            && place.location != Location::Path
            && ancestry::name_at(place).class == Class::Id
            && let Some(old) = recorded.value_at(place).filter(|old| case.value_at(place) != Some(old))
        {
            has_changed |= rewrite(case, place, old.clone());
            case.forget_within(place);
        }
    }
    has_changed
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use restest_case::{BodyValue, CaseId, Ending, Origin, Place, Provenance, Reply, Spot};
    use serde_json::json;

    use super::*;

    const DOCUMENT: &str = "{openapi: 3.0.3, paths: {/books: {get: {}, post: {}}, /loans: {post: {}}}}";

    #[test]
    fn a_step_that_is_refused_with_a_newly_read_id_is_sent_with_the_one_that_worked() {
        let run = Run::new(Arc::new(restest_openapi::from_text(DOCUMENT).unwrap()), "http://127.0.0.1:1");
        let case = |id, name| TestCase {
            id: CaseId(id),
            operation: run.api.operation_named(name).unwrap().id,
            ..TestCase::default()
        };
        let taking = |field: &str, from: TestCase, case| TestCase {
            body: Some(BodyValue::new("application/json", json!({field: 5}), Origin::RANDOM)),
            derivations: vec![Derivation {
                place: Place::in_body("").child(field),
                from: Provenance { case: Arc::new(from), spot: Spot::ReplyBody("/id".into()) },
            }],
            ..case
        };
        let book = taking("authorId", case(1, "GET /books"), case(2, "POST /books"));
        let episode = Episode::of(&run, &taking("bookId", book, case(3, "POST /loans")), "");
        let mut attempt = Attempt::new(Arc::new(episode), Way::Rebuilt, Purpose::Shrink);
        let (mut bodies, mut rng, zero) = (Vec::new(), run.stream("test", 0), Duration::ZERO);
        while let Some(case) = attempt.next(&run, &mut rng) {
            let body = case.body.as_ref().map(|body| body.value.to_string()).unwrap_or_default();
            let status = if body == r#"{"authorId":9}"# { 404 } else { 200 };
            let ending = Ending::Answered(Reply { status, body: r#"{"id":9}"#.into(), ..Reply::default() });
            let (case, request) = (Arc::new(case), Default::default());
            attempt.learn(Arc::new(Interaction { case, sent: zero, elapsed: zero, request, ending }));
            bodies.push(body);
        }
        assert_eq!(bodies, ["", r#"{"authorId":9}"#, r#"{"authorId":5}"#, r#"{"bookId":9}"#]);
        let steps = attempt.answer.unwrap().case.prerequisites();
        assert_eq!(Vec::from_iter(steps.iter().map(|step| step.id)), [CaseId(2)]);
    }
}
