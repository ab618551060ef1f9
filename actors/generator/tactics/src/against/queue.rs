//! Which differences are looked into, and what has been decided about them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use restest_case::{Allowance, Change, Difference, Interaction, Presence, Purpose, TestCase};
use restest_compare::kind_of;
use restest_messages::{Comparing, Lesson, Note, ProblemId, Sighting, Standing};
use restest_openapi::{Location, OperationSet};
use restest_run::Run;

use super::experiment::differences_in;
use super::inquiry::{Inquiry, Question};
use crate::jobs::Shared;

const MOST_AT_ONCE: usize = 8;
const MOST_WAITING: usize = 256;
const MOST_SUSPICIONS: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    UnderWay,
    Confirmed,
    Noise,
}

pub(super) type States = Shared<BTreeMap<ProblemId, State>>;

#[derive(Default)]
pub(crate) struct Inquiries {
    states: States,
    /// How often each suspicion was seen while it was open: in all, and with each input.
    sightings: BTreeMap<(ProblemId, String), u32>,
    waiting: VecDeque<Inquiry>,
    /// The first sightings with an input, of a suspicion that was being looked into. They may be the only ones.
    held_over: Vec<(Arc<Interaction>, ProblemId, Difference)>,
    /// Each inquiry that has begun holds a clone.
    ticket: Arc<()>,
    added: OperationSet,
}

impl Inquiries {
    /// Queues what the lesson calls for, and adds the confirmed differences that it shows to its sightings.
    pub fn note(&mut self, run: &Run, lesson: &mut Lesson, notes: &mut Vec<Note>) {
        let exchange = Arc::clone(&lesson.interaction);
        let differences: Vec<_> = differences_in(run, &exchange).collect();
        // An inquiry's own last steps would only ask its question again.
        if !matches!(exchange.case.purpose, Purpose::Confirm | Purpose::Shrink | Purpose::CleanUp | Purpose::Probe) {
            self.hold_over(&exchange, &differences);
            let due = differences
                .iter()
                .filter(|(id, it)| self.begin(*id, &inputs_of(it, &exchange.case)))
                .map(|(id, it)| (*id, Difference::clone(it)));
            let (lists, fields): (Vec<_>, Vec<_>) =
                due.partition(|(_, it)| matches!(it.change, Change::Content | Change::Order));
            for group in lists.into_iter().map(|it| vec![it]).chain([fields]).filter(|group| !group.is_empty()) {
                let unconfirmed = |(_, it): &(_, Difference)| allowed(&exchange, Allowance::Unconfirmed, it);
                notes.extend(group.iter().map(unconfirmed));
                self.ask(&exchange, Question::Differences(group));
            }
            self.note_faults(run, lesson);
            self.note_a_fix(run, &exchange);
        }
        for (problem, difference) in differences {
            if self.states.with(|states| states.get(&problem) == Some(&State::Confirmed)) {
                lesson.sightings.push(sighting_of(problem, difference));
            }
        }
    }

    pub fn next(&mut self) -> Option<Inquiry> {
        for (exchange, id, difference) in std::mem::take(&mut self.held_over) {
            match self.states.with(|states| states.get(&id).copied()) {
                Some(State::UnderWay) => self.held_over.push((exchange, id, difference)),
                Some(State::Confirmed | State::Noise) => {}
                None => {
                    self.states.with(|states| states.insert(id, State::UnderWay));
                    self.ask(&exchange, Question::Differences(vec![(id, difference)]));
                }
            }
        }
        let inquiry = (Arc::strong_count(&self.ticket) <= MOST_AT_ONCE).then(|| self.waiting.pop_front())??;
        Some(inquiry.holding(Arc::clone(&self.ticket)))
    }

    fn hold_over(&mut self, exchange: &Arc<Interaction>, differences: &[(ProblemId, &Difference)]) {
        for (id, difference) in differences.iter().filter(|(_, it)| it.footing.made_by.is_some()) {
            let is_under_way = self.states.with(|states| states.get(id) == Some(&State::UnderWay));
            let mut inputs = inputs_of(difference, &exchange.case);
            inputs.retain(|input| !self.sightings.contains_key(&(*id, input.clone())));
            if is_under_way && !inputs.is_empty() && self.held_over.len() < MOST_WAITING {
                self.sightings.extend(inputs.into_iter().map(|input| ((*id, input), 1)));
                self.held_over.push((Arc::clone(exchange), *id, Difference::clone(difference)));
            }
        }
    }

    /// A fault that the old side lacks, where no other status tells of it.
    fn note_faults(&mut self, run: &Run, Lesson { interaction: exchange, sightings }: &Lesson) {
        let operation = exchange.case.operation;
        if exchange.twin.as_ref().is_some_and(|twin| twin.presence == Presence::Lacking) {
            self.added.insert(operation);
        }
        for Sighting { kind, .. } in sightings {
            let is_only_new = match &exchange.twin {
                Some(twin) if twin.differences.iter().any(|it| it.change == Change::Status) => false,
                Some(twin) if twin.presence == Presence::Lacking => true,
                Some(twin) => twin.old.status() == exchange.status() && !twin.has_fault(kind.check),
                None => exchange.case.prerequisites().iter().any(|case| self.added.contains(case.operation)),
            };
            let is_of_a_sequence = restest_checks::check_named(kind.check).is_some_and(|it| it.expectation.is_some());
            let id = || ProblemId::of(&run.api.operation(operation).name, kind, "on the new side only");
            if is_only_new && !is_of_a_sequence && self.begin(id(), &[]) {
                self.ask(exchange, Question::Fault(id(), kind.check));
            }
        }
    }

    fn note_a_fix(&mut self, run: &Run, exchange: &Arc<Interaction>) {
        let has_the_old_crashed = exchange.twin.as_ref().is_some_and(|twin| twin.old.status() == Some(500));
        let id = || ProblemId::of_parts([&run.api.operation(exchange.case.operation).name, "on the old side only"]);
        if has_the_old_crashed && exchange.status().is_some_and(|status| status < 500) && self.begin(id(), &[]) {
            self.ask(exchange, Question::Fix(id()));
        }
    }

    fn ask(&mut self, exchange: &Arc<Interaction>, question: Question) {
        self.waiting.push_back(Inquiry::new(Arc::clone(exchange), question, self.states.clone()));
    }

    /// Whether this sighting is looked into: the first with each input is, and later ones ever more seldom.
    fn begin(&mut self, id: ProblemId, inputs: &[String]) -> bool {
        let has_room = self.waiting.len() < MOST_WAITING && self.sightings.len() < MOST_SUSPICIONS;
        if !has_room || self.states.with(|states| states.contains_key(&id)) {
            return false;
        }
        let mut is_due = false;
        for input in inputs.iter().cloned().chain([String::new()]) {
            let seen = self.sightings.entry((id, input)).or_default();
            *seen += 1;
            is_due |= seen.is_power_of_two();
        }
        self.states.with(|states| states.extend(is_due.then_some((id, State::UnderWay))));
        is_due
    }
}

/// The inputs that may decide what a list holds.
fn inputs_of(difference: &Difference, case: &TestCase) -> Vec<String> {
    let parameters = case.parameters.iter().filter(|it| it.location == Location::Query).map(|it| it.name.to_string());
    let fields = case.body.iter().filter_map(|body| body.value.as_object()).flat_map(|fields| fields.keys().cloned());
    parameters.chain(fields).filter(|_| difference.change == Change::Content).collect()
}

pub(super) fn sighting_of(problem: ProblemId, difference: &Difference) -> Sighting {
    let kind = kind_of(difference.change);
    Sighting { problem, family: problem, kind, standing: Standing::Known, is_vague: false, is_unexplained: false }
}

pub(super) fn allowed(exchange: &Interaction, why: Allowance, difference: &Difference) -> Note {
    let what = restest_compare::signature(difference);
    Note::Comparing(Comparing::Allowed { operation: exchange.case.operation, why, what })
}
