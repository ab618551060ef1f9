//! The tally of a run with `--against`. Only what the old side lacks can fail it.

use std::collections::{BTreeMap, BTreeSet};

use restest_case::{Allowance, Interaction, Presence};
use restest_messages::{Finding, Judged};
use restest_openapi::{OperationId, OperationSet};
use restest_report::{AllowedRow, Comparison};
use restest_run::Run;

const MOST_ROWS: usize = 2000;
/// One fault on the old side alone may be bad luck.
const SIGHTINGS_OF_A_FIX: u64 = 2;

/// An operation, and a check that it fails.
type Fault = (OperationId, &'static str);

#[derive(Default)]
pub(super) struct Sides {
    figures: Comparison,
    /// With the first operation that showed each, and how often it was seen.
    allowed: BTreeMap<(Allowance, String), (OperationId, u64)>,
    /// The signatures of the confirmed differences, and their operations.
    confirmed: BTreeSet<(OperationId, String)>,
    only_new: BTreeSet<Fault>,
    /// With their titles and counts.
    on_the_old: BTreeMap<Fault, (&'static str, u64)>,
    on_the_new: BTreeMap<Fault, (&'static str, u64)>,
    working: OperationSet,
    working_on_the_old: OperationSet,
    lacking: OperationSet,
}

/// Which sides have a fault that the new side showed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Both,
    OnlyNew,
    /// An inquiry decides that, and reports it as a difference.
    Undecided,
}

impl Sides {
    pub fn count(&mut self, Judged { interaction: exchange, findings, during_outage, .. }: &Judged) {
        let operation = exchange.case.operation;
        for Finding { kind, .. } in findings {
            self.on_the_new.entry((operation, kind.check)).or_insert((kind.title, 0)).1 += 1;
        }
        if exchange.succeeded() {
            self.working.insert(operation);
        }
        let Some(twin) = exchange.twin.as_ref() else { return self.figures.new_side_only += 1 };
        if twin.presence == Presence::Away {
            self.figures.missed += 1;
            self.figures.missed_at_the_end += 1;
        } else if !during_outage {
            self.figures.compared += 1;
            self.figures.missed_at_the_end = 0;
        }
        self.figures.is_one_server |= twin.is_one_server;
        if twin.old.succeeded() {
            self.working_on_the_old.insert(operation);
        } else if twin.presence == Presence::Lacking && exchange.succeeded() {
            self.lacking.insert(operation);
        }
        for fault in &twin.old_faults {
            let may_be_fixed = !fault.is_suspected || twin.old.status() != exchange.status();
            self.on_the_old.entry((operation, fault.check)).or_insert((fault.title, 0)).1 += u64::from(may_be_fixed);
        }
        twin.allowed.iter().for_each(|(why, what)| self.allow(operation, *why, what.to_string()));
    }

    pub fn side_of(&self, finding: &Finding, exchange: &Interaction) -> Side {
        if exchange.twin.as_ref().is_some_and(|twin| twin.has_fault(finding.kind.check)) {
            Side::Both
        } else if self.only_new.contains(&(exchange.case.operation, finding.kind.check)) {
            Side::OnlyNew
        } else {
            Side::Undecided
        }
    }

    pub fn allow(&mut self, operation: OperationId, why: Allowance, what: String) {
        let key = (why, what);
        if self.allowed.len() < MOST_ROWS || self.allowed.contains_key(&key) {
            self.allowed.entry(key).or_insert((operation, 0)).1 += 1;
        }
    }

    pub fn note_only_new(&mut self, operation: OperationId, check: &'static str) {
        self.only_new.insert((operation, check));
    }

    pub fn note_confirmed(&mut self, operation: OperationId, signature: &str) {
        self.confirmed.insert((operation, signature.to_owned()));
    }

    pub fn comparison(&self, run: &Run) -> Option<Comparison> {
        let mask = run.secrets().mask();
        let row = |why, what: &str, operation: OperationId, count| AllowedRow {
            why,
            what: mask.hide(what),
            operation: run.api.operation(operation).name.clone(),
            count,
        };
        let is_decided = |what: &String| {
            let explains = |why| self.allowed.contains_key(&(why, what.clone()));
            explains(Allowance::Varies)
                || explains(Allowance::Consequence)
                || self.confirmed.iter().any(|it| it.1 == *what)
        };
        let seen = self.allowed.iter().filter(|((why, what), _)| *why != Allowance::Unconfirmed || !is_decided(what));
        let mut allowed: Vec<_> =
            seen.map(|((why, what), (operation, count))| row(*why, what, *operation, *count)).collect();
        for (fault, (title, count)) in &self.on_the_old {
            let is_added = self.lacking.contains(fault.0) && !self.working_on_the_old.contains(fault.0);
            if *count >= SIGHTINGS_OF_A_FIX && !self.on_the_new.contains_key(fault) && !is_added {
                allowed.push(row(Allowance::Fixed, title, fault.0, *count));
            }
        }
        for (fault, (title, count)) in &self.on_the_new {
            let is_told = self.only_new.contains(fault) || self.confirmed.iter().any(|it| it.0 == fault.0);
            if !is_told && !self.on_the_old.contains_key(fault) {
                allowed.push(row(Allowance::Unconfirmed, title, fault.0, *count));
            }
        }
        let added = self.lacking.iter().filter(|id| !self.working_on_the_old.contains(*id));
        allowed.extend(added.map(|id| row(Allowance::AddedOperation, &run.api.operation(id).name, id, 1)));
        allowed.sort_by_key(|row| row.why);
        let on_both = self.working.iter().filter(|id| self.working_on_the_old.contains(*id));
        Some(Comparison {
            against: mask.hide(run.against.as_ref()?),
            operations_working: self.working.len() as u64,
            operations_working_on_both: on_both.count() as u64,
            allowed,
            ..self.figures.clone()
        })
    }
}
