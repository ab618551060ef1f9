//! Things that the run can make, to stand in for those that a problem's steps only found or guessed.

use std::cell::LazyCell;
use std::sync::Arc;

use restest_case::{Derivation, Interaction, Place, Provenance, Purpose, TestCase};
use restest_openapi::{Location, OperationId};
use restest_run::Run;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::ancestry;
use super::steps::Trace;

/// The keys of maps make ever new places.
const MOST_PLACES_OF_AN_OPERATION: usize = 16;
/// After so many of an operation's requests, only one in so many is looked into.
const FIRST_LOOKS: u64 = 64;

/// For each place of an operation, the first accepted value there that came from the run's own writes alone.
#[derive(Default)]
pub(crate) struct StandIns(FxHashMap<OperationId, Sources>);

#[derive(Default)]
struct Sources {
    known: Vec<Derivation>,
    requests: u64,
}

/// A field's name, and the value that it borrowed. Steps that agree in both mean the same thing.
type Loan = (String, Value);

impl StandIns {
    pub fn note(&mut self, run: &Run, exchange: &Interaction) {
        let case = &exchange.case;
        if case.derivations.is_empty() || !exchange.succeeded() {
            return;
        }
        let Sources { known, requests } = self.0.entry(case.operation).or_default();
        *requests += 1;
        if *requests > FIRST_LOOKS && !requests.is_multiple_of(FIRST_LOOKS) {
            return;
        }
        let traced = LazyCell::new(|| ancestry::shortened(run, case).derivations);
        for derivation in &case.derivations {
            let is_new =
                known.len() < MOST_PLACES_OF_AN_OPERATION && known.iter().all(|it| it.place != derivation.place);
            if is_new && ancestry::is_self_made(run, &derivation.from.case) {
                known.extend(traced.iter().find(|it| it.place == derivation.place).cloned());
            }
        }
    }

    /// `trace` with steps that make what it borrowed. None if there is a stand-in for nothing.
    pub fn put_into(&self, run: &Run, trace: &Trace) -> Option<Trace> {
        let mut stand_ins: Vec<(Loan, &Provenance)> = Vec::new();
        for case in trace.requests() {
            for (place, loan) in loans_of(run, case) {
                if stand_ins.iter().all(|(known, _)| *known != loan) {
                    stand_ins.extend(self.source(run, case, &place).map(|from| (loan, from)));
                }
            }
        }
        let mut trace = (!stand_ins.is_empty()).then(|| trace.clone())?;
        for case in trace.earlier.iter_mut().chain([&mut trace.last]) {
            for (place, loan) in loans_of(run, case).collect::<Vec<_>>() {
                if let Some((_, from)) = stand_ins.iter().find(|(known, _)| *known == loan) {
                    case.forget_within(&place);
                    case.derivations.push(Derivation { place, from: Provenance::clone(from) });
                }
            }
        }
        for (_, from) in stand_ins {
            let makers = from.case.prerequisites().into_iter().chain([Arc::clone(&from.case)]);
            let makers: Vec<_> = makers.map(|maker| maker.again(Purpose::Prerequisite)).collect();
            trace.put_first(makers);
        }
        trace.prune();
        Some(trace)
    }

    /// The operation's own, or else that of one whose path is the same up to the variable.
    fn source(&self, run: &Run, case: &TestCase, place: &Place) -> Option<&Provenance> {
        let known_to = |id| self.0.get(&id)?.known.iter().find(|known| known.place == *place).map(|known| &known.from);
        known_to(case.operation).or_else(|| {
            let variable = (place.location == Location::Path).then(|| format!("{{{}}}", place.name))?;
            let stem = run.api.operation(case.operation).path.split_inclusive(&variable).next()?;
            run.api.operations.iter().filter(|other| other.path.starts_with(stem)).find_map(|other| known_to(other.id))
        })
    }
}

fn loans_of<'a>(run: &'a Run, case: &'a TestCase) -> impl Iterator<Item = (Place, Loan)> + 'a {
    ancestry::borrowed_places(run, case).filter_map(|place| {
        let loan = (ancestry::label_at(&place).to_owned(), case.value_at(&place)?.clone());
        Some((place, loan))
    })
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use restest_case::{CaseId, Ending, Origin, ParameterValue, Reply, Spot};

    use super::*;

    const DOCUMENT: &str = "{openapi: 3.0.3, paths: {/boxes: {get: {}, post: {}}, '/boxes/{id}': {put: {}, get: {}}}}";

    fn case(run: &Run, id: u64, operation: &str) -> TestCase {
        TestCase { id: CaseId(id), operation: run.api.operation_named(operation).unwrap().id, ..TestCase::default() }
    }

    /// An update of the box that `source` showed, or of a guessed one.
    fn update(run: &Run, id: u64, source: Option<&str>) -> TestCase {
        let source = source.map(|operation| Arc::new(case(run, id - 1, operation)));
        let from = source.map(|case| Provenance { case, spot: Spot::ReplyBody("/id".into()) });
        let (name, location) = ("id", Location::Path);
        TestCase {
            derivations: Vec::from_iter(from.map(|from| Derivation { place: Place::parameter(location, name), from })),
            parameters: vec![ParameterValue { name: name.into(), location, value: id.into(), origin: Origin::RANDOM }],
            ..case(run, id, "PUT /boxes/{id}")
        }
    }

    fn accepted(case: TestCase) -> Interaction {
        let ending = Ending::Answered(Reply { status: 200, ..Reply::default() });
        let (sent, elapsed) = (Duration::ZERO, Duration::ZERO);
        Interaction { twin: None, case: Arc::new(case), sent, elapsed, request: Default::default(), ending }
    }

    #[test]
    fn a_made_thing_stands_in_for_a_listed_or_guessed_one() {
        let run = Run::new(Arc::new(restest_openapi::from_text(DOCUMENT).unwrap()), "http://127.0.0.1:1");
        for source in [Some("GET /boxes"), None] {
            let (mut stand_ins, trace) = (StandIns::default(), Trace::of(&run, &update(&run, 2, source), ""));
            stand_ins.note(&run, &accepted(update(&run, 4, Some("GET /boxes"))));
            assert!(stand_ins.put_into(&run, &trace).is_none());

            let read = case(&run, 6, "GET /boxes/{id}").operation;
            stand_ins.note(&run, &accepted(TestCase { operation: read, ..update(&run, 6, Some("POST /boxes")) }));
            let mended = stand_ins.put_into(&run, &trace).unwrap();
            assert_eq!(Vec::from_iter(mended.earlier.iter().map(|step| step.id)), [CaseId(5)]);
            assert!(mended.takes_values_from(CaseId(5)));
        }
    }
}
