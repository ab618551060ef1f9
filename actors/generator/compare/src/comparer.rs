//! Compares the two answers to one case, beginning with their statuses.

use std::sync::Arc;

use restest_case::{
    Allowance, Change, Difference, Identity, Intent, Interaction, OldFault, Place, Presence, TestCase, Twin,
};
use restest_openapi::{Location, OperationId, OperationSet};
use restest_run::Run;
use restest_values::{is_a_guess, rewrite};
use rustc_hash::FxHashSet;

use crate::body::{Found, Walk};
use crate::footing;
use crate::steady::Steady;
use crate::things::{By, Things};
use crate::translation::Counterparts;

/// So many of the old side's things in the new side's lists are no coincidence.
const SIGNS_OF_ONE_SERVER: usize = 3;

/// Two exchanges of one case.
pub struct Pair<'a> {
    pub old: Arc<Interaction>,
    pub new: &'a Interaction,
    /// It made a thing on the old side.
    pub is_a_creation: bool,
    pub old_faults: Vec<OldFault>,
    /// One of those faults is that it accepted or showed what it should not have.
    pub is_old_status_wrong: bool,
}

pub struct Comparer {
    pub(crate) run: Arc<Run>,
    pub(crate) steady: Steady,
    pub(crate) things: Things,
    pub(crate) counterparts: Counterparts,
    /// Each place and type that the new side's replies have had.
    pub(crate) shapes: FxHashSet<u64>,
    /// Pairs of names under which the two sides show one thing that was there before.
    pub(crate) synonyms: FxHashSet<u64>,
    /// The old side's things that the new side has listed.
    pub(crate) crossed: FxHashSet<u64>,
    old_has_keys: bool,
    /// The operations that the old side has shown that it has.
    known_to_the_old: OperationSet,
    /// An old status that a check found wrong, with the one that the new side gives instead.
    mended: FxHashSet<(OperationId, [Option<u16>; 2], Identity, bool)>,
}

impl Comparer {
    /// `has_other_users` if each side was given keys of its own.
    pub fn new(run: Arc<Run>, old: &Run, has_other_users: bool) -> Self {
        Self {
            steady: Steady::new(&run, old, has_other_users),
            things: Things::default(),
            counterparts: Counterparts::default(),
            shapes: FxHashSet::default(),
            synonyms: FxHashSet::default(),
            crossed: FxHashSet::default(),
            old_has_keys: !old.roster.users.is_empty(),
            known_to_the_old: OperationSet::default(),
            mended: FxHashSet::default(),
            run,
        }
    }

    /// The case for the old side. None if it names something that only the new side has.
    pub fn translate(&self, case: &TestCase) -> Option<TestCase> {
        let mut translated = self.counterparts.translate(case)?;
        // A guess that hits a thing of the run's means that thing on the old side too.
        let facts = self.run.resources.facts(case.operation);
        for ((name, resource), value) in facts.variables.iter().zip(facts.path_of(case)) {
            let (place, nouns) =
                (Place::parameter(Location::Path, name), Vec::from_iter(self.run.resources.get(*resource).noun));
            let thing = self.things.find(By::NewId, &nouns, &value).filter(|_| is_a_guess(case, &place));
            if let Some(old) = thing.and_then(|thing| thing.old_id.parse::<u64>().ok()) {
                rewrite(&mut translated, &place, old.into());
            }
        }
        Some(translated)
    }

    /// What the exchange made or showed has no counterpart on the old side.
    pub fn note_one_sided(&mut self, new: &Interaction) {
        if new.succeeded() {
            self.counterparts.note_the_rest(None, new);
            new.json().into_iter().for_each(|it| self.counterparts.note_one_sided(new.case.operation, "", it, false));
        }
    }

    pub fn compare(&mut self, pair: Pair<'_>) -> Twin {
        let (run, old, new) = (Arc::clone(&self.run), &*pair.old, pair.new);
        let (presence, mut found) = (self.presence(old, new), Found::default());
        let is_a_creation = pair.is_a_creation
            && old.succeeded()
            && new.succeeded()
            && !footing::may_sum_up_the_data(&run, new)
            && self.things.add(run.resources.facts(new.case.operation), old, new);
        if old.succeeded() && new.succeeded() {
            self.counterparts.note_the_rest(Some(old), new);
        } else {
            self.note_one_sided(new);
        }
        if old.status() == new.status() || (old.succeeded() && new.succeeded()) {
            found = Walk::new(self, new).replies(old, is_a_creation);
        }
        if old.status() != new.status() && presence != Presence::Away && !new.is_told_to_wait() {
            found.differences.clear();
            self.compare_statuses(&pair, presence, &mut found);
        }
        let operation = run.api.operation(new.case.operation);
        let Found { mut differences, mut allowed, agreed_items, has_other_items } = found;
        differences.retain(|it| {
            let Difference { subject, place, footing, .. } = it;
            let is_ignored = run.plan.ignores_difference(operation, &names_of(it));
            let is_decidable = footing.is_firm || footing.made_by.is_some() || !it.extra_items.is_empty();
            let what = if it.change == Change::Status { place } else { subject };
            let why = if is_ignored { Allowance::Plan } else { Allowance::ExistingData };
            allowed.extend((is_ignored || !is_decidable).then(|| (why, what.clone())));
            is_decidable && !is_ignored
        });
        Twin {
            old_faults: pair.old_faults,
            agreed_items: if has_other_items { Vec::new() } else { agreed_items },
            is_one_server: self.crossed.len() >= SIGNS_OF_ONE_SERVER,
            old: pair.old,
            presence,
            differences,
            allowed,
        }
    }

    fn presence(&mut self, old: &Interaction, new: &Interaction) -> Presence {
        let has_a_key = self.old_has_keys && matches!(old.case.identity, Identity::User(_));
        let is_away = old.looks_away() || old.is_told_to_wait() || (has_a_key && old.status() == Some(401));
        let is_unknown = matches!(old.status(), Some(404 | 405 | 501));
        // A key may be asked for before the route is looked up.
        if !is_away && !is_unknown && old.status() != Some(401) {
            self.known_to_the_old.insert(old.case.operation);
        }
        match old.status() {
            status if status == new.status() => Presence::There,
            _ if is_away => Presence::Away,
            _ if is_unknown && !self.known_to_the_old.contains(old.case.operation) => Presence::Lacking,
            _ => Presence::There,
        }
    }

    fn compare_statuses(&mut self, pair: &Pair<'_>, presence: Presence, found: &mut Found) {
        let (old, new) = (&*pair.old, pair.new);
        let crashes = |exchange: &Interaction| exchange.status().is_none_or(|status| status >= 500);
        let statuses = [old, new].map(Interaction::status);
        let mended = (new.case.operation, statuses, new.case.identity, new.case.intent == Intent::Acceptable);
        let was_forbidden = pair.old_faults.iter().any(|fault| fault.check == "forbiddenStatus");
        let is_mended = if old.succeeded() == new.succeeded() { was_forbidden } else { pair.is_old_status_wrong };
        if is_mended && !crashes(new) {
            self.mended.insert(mended);
        }
        if crashes(old) || self.mended.contains(&mended) || (presence == Presence::Lacking && !crashes(new)) {
            return;
        }
        let steady = statuses.map(|status| status.map_or_else(|| "no answer".to_owned(), |it| it.to_string()));
        let mut footing = footing::of_the_status(&self.run, &self.things, old, new);
        footing.is_firm |= presence == Presence::Lacking;
        found.differences.push(Difference {
            change: Change::Status,
            subject: steady[1].as_str().into(),
            place: "status".into(),
            values: statuses.map(Into::into),
            steady,
            footing,
            extra_items: Vec::new(),
            is_cut_short: false,
        });
    }
}

/// What a plan may call the difference.
fn names_of(Difference { change, subject, place, .. }: &Difference) -> [&str; 3] {
    let word = match change {
        Change::Content => "content",
        Change::Order => "order",
        _ => place.trim_end_matches("[]").rsplit('.').next().unwrap_or_default(),
    };
    [subject, place, word]
}
