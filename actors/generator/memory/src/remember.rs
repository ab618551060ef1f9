//! What the memory takes from an exchange.

use std::sync::Arc;

use restest_case::{CaseId, Intent, Interaction, TestCase};
use restest_resources::{Facts, Resource, ResourceId, Role};

use crate::address::{Address, Fingerprint, Known, address_of, is_a_wildcard};
use crate::catalogue::{Catalogue, Thing};
use crate::memory::Memory;
use crate::reading::Reader;

/// A value that takes more requests than this to reach again is not worth its memory, nor a reader's patience.
const MOST_ANCESTORS: usize = 24;
/// After so many replies of one read, only one in so many is looked into.
const REPLIES_READ_IN_FULL: u64 = 32;

/// Some APIs create a thing a moment after they answer, so an early 404 does not mean that it is gone.
const TURNS_TO_SETTLE: u64 = 200;

/// How a request was sent, as far as the memory cares.
#[derive(Clone, Copy, Debug)]
pub struct Occasion {
    /// By a job, which keeps what it creates to itself until [`Memory::release`].
    pub in_a_job: bool,
    /// Its answer may show a new thing.
    pub is_made: bool,
    /// The operation had answered 2xx before.
    pub has_worked: bool,
    /// It has answered 2xx to a name that was made up, so its 2xx proves no address.
    pub takes_any_name: bool,
}

impl Memory {
    /// Learns from an exchange, and returns the thing that it created, if any.
    pub fn remember(&mut self, interaction: &Interaction, occasion: Occasion) -> Option<Arc<Thing>> {
        let resources = Arc::clone(&self.resources);
        let (case, facts) = (&interaction.case, resources.facts(interaction.case.operation));
        let is_ordinary = case.intent == Intent::Acceptable && case.identity == Default::default();
        let is_later_step = case.step.as_ref().is_some_and(|step| !step.earlier.is_empty());
        let is_reusable = || is_ordinary && !is_later_step && ancestors(case, MOST_ANCESTORS).is_some();
        if self.declared.start_at(case.operation) && !occasion.in_a_job && is_reusable() {
            let longest_reply = self.run.settings.memory.longest_reply_read;
            self.declared.note(self.run.api.operation(case.operation), interaction, longest_reply);
        }
        if !interaction.succeeded() {
            if is_ordinary && !occasion.in_a_job {
                self.doubt(case, facts, interaction.status()?, occasion.has_worked);
            }
            return None;
        }
        let is_reusable = is_reusable();
        self.survey_inputs();
        if case.identity == Default::default() {
            self.carried.note(interaction, facts, resources.made_by(case.operation), is_reusable);
        }
        let address = self.address_of(case);
        if facts.role == Role::Delete {
            self.bury(&address, facts);
            return None;
        }
        if facts.role == Role::Harm && facts.variables.is_empty() {
            let is_swept = |kind: &Resource| {
                kind.parent.is_none() && kind.noun.is_some() && kind.noun.as_ref() == facts.nouns.first()
            };
            resources.all().filter(|(_, kind)| is_swept(kind)).for_each(|(kind, _)| self.sweep(kind, &[]));
        }
        if facts.role == Role::Upsert {
            self.ledger.revive(&address, &resources);
        }
        // An invented number that is answered 200 has probably hit something that was there.
        let is_a_guess = |(_, known): &(ResourceId, Known)| {
            known.value.is_number() && known.from.as_ref().is_some_and(|from| from.case.id == case.id)
        };
        if address.last().is_some_and(is_a_guess) && interaction.status() != Some(201) {
            return None;
        }
        if is_reusable {
            if !occasion.takes_any_name {
                self.prove(&address, facts, !occasion.in_a_job && !shows_nothing(interaction));
            }
        } else if facts.role == Role::Read || !(occasion.in_a_job || self.run.settings.schedule.clean_up) {
            return None;
        }
        let thing = self.read(interaction, address, occasion.is_made, !is_reusable || occasion.in_a_job)?;
        if occasion.in_a_job {
            self.held.insert(case.id, Arc::clone(&thing));
        } else if is_reusable {
            self.share(Arc::clone(&thing));
        }
        thing.is_made.then_some(thing)
    }

    /// The thing that a job's request made or changed.
    pub fn held(&self, by: CaseId) -> Option<Arc<Thing>> {
        self.held.get(&by).cloned()
    }

    /// Ends a job's hold. With `share`, other requests may use the thing from now on.
    pub fn release(&mut self, by: CaseId, share: bool) {
        if let Some(thing) = self.held.remove(&by).filter(|thing| share && self.is_alive(thing)) {
            self.share(thing);
        }
    }

    /// Takes in the address of a job's last request, as one for all or as one that may be spoiled.
    pub fn adopt(&mut self, case: &Arc<TestCase>, as_spare: bool) {
        let address = self.address_of(case);
        if ancestors(case, MOST_ANCESTORS).is_some() && self.ledger.is_alive(&address, &self.resources) {
            let resources = Arc::clone(&self.resources);
            self.prove(&address, resources.facts(case.operation), true);
            if let Some(entry) = self.proven.find(&address) {
                entry.is_spare |= as_spare;
            }
        }
    }

    pub fn is_alive(&self, thing: &Thing) -> bool {
        self.ledger.thing_is_alive(thing)
    }

    /// Whether the things in the case's path are still there, as far as is known.
    pub fn path_is_alive(&self, case: &Arc<TestCase>) -> bool {
        self.ledger.is_alive(&self.address_of(case), &self.resources)
    }

    fn share(&mut self, thing: Arc<Thing>) {
        self.catalogue.add(thing, |old| self.ledger.thing_is_alive(old));
    }

    fn address_of(&self, case: &Arc<TestCase>) -> Address {
        address_of(case, self.resources.facts(case.operation), |from, value| self.ledger.is_made(from, value))
    }

    fn read(
        &mut self,
        interaction: &Interaction,
        scope: Address,
        is_made: bool,
        main_only: bool,
    ) -> Option<Arc<Thing>> {
        let resources = Arc::clone(&self.resources);
        let facts = resources.facts(interaction.case.operation);
        let pool = self.catalogue.pool_mut(Catalogue::own_pool(interaction.case.operation));
        pool.replies_seen += 1;
        let is_skimmed = pool.replies_seen > REPLIES_READ_IN_FULL
            && !pool.replies_seen.is_multiple_of(REPLIES_READ_IN_FULL)
            && !pool.things.is_empty();
        if is_skimmed && facts.role == Role::Read && !main_only {
            return None;
        }
        let settings = &self.run.settings.memory;
        let main_only = main_only || is_skimmed;
        let catalogue = &mut self.catalogue;
        let (main, others) = Reader {
            catalogue,
            settings,
            interaction,
            is_made,
            resources: &resources,
            facts,
            scope,
            main_only,
            others: Vec::new(),
        }
        .read();
        others.into_iter().for_each(|thing| self.share(Arc::new(thing)));

        let main = main?;
        let own = main.values.iter().filter(|(field, ..)| self.catalogue.is_own_identifier(*field));
        for ((field, value, seen), print) in own.zip(&main.prints) {
            let value = &value.to_value();
            if main.is_made {
                self.ledger.record_made(*print, value, self.catalogue.provenance(&main, *field, seen));
            }
        }
        Some(Arc::new(main))
    }

    /// An invented value proves nothing unless the request made a thing of it: some APIs answer 2xx to any name.
    fn prove(&mut self, address: &[(ResourceId, Known)], facts: &Facts, add: bool) {
        for (index, (_, known)) in address.iter().take_while(|(_, known)| !is_a_wildcard(&known.value)).enumerate() {
            let is_last = index + 1 == address.len();
            if known.from.is_some() || !is_last || facts.role == Role::Upsert {
                self.proven.accept(&address[..=index], add && known.from.is_some(), &self.resources);
            }
        }
    }

    fn doubt(&mut self, case: &Arc<TestCase>, facts: &Facts, status: u16, has_worked: bool) {
        let address = &self.address_of(case);
        let seen = address.last().and_then(|(_, known)| known.from.as_ref()).map(|from| from.case.id);
        let is_settled = seen.is_some_and(|seen| seen.0 + TURNS_TO_SETTLE < case.id.0);
        let is_a_plain_read = facts.role == Role::Read && facts.own.is_some() && case.parameters.len() == address.len();
        if matches!(status, 404 | 410) && has_worked && is_settled && is_a_plain_read {
            self.ledger.bury_here(address);
        }
        let is_absent = matches!(status, 301 | 307 | 308 | 403 | 404 | 410 | 423);
        if is_absent || status == 409 || status >= 500 {
            self.proven.refuse(address, if has_worked { 1.0 } else { 0.1 }, is_absent && has_worked);
        }
    }

    fn bury(&mut self, address: &[(ResourceId, Known)], facts: &Facts) {
        if facts.own.is_some() {
            self.ledger.bury(address, &self.resources);
        } else if let Some(kind) = facts.collection {
            self.sweep(kind, address);
        }
    }

    /// Forgets all things of a kind below `address`.
    fn sweep(&mut self, kind: ResourceId, address: &[(ResourceId, Known)]) {
        let parent = Fingerprint::of_address(address);
        for entry in self.proven.entries(kind) {
            if entry.address.split_last().is_some_and(|(_, above)| Fingerprint::of_address(above) == parent) {
                self.ledger.bury(&entry.address, &self.resources);
            }
        }
        let kind = self.resources.get(kind);
        for operation in kind.collection.iter().chain(&kind.own) {
            let pool = self.catalogue.pool_mut(Catalogue::own_pool(*operation));
            pool.things.retain(|thing| {
                Fingerprint::of_address(&thing.scope[..address.len().min(thing.scope.len())]) != parent
            });
        }
    }
}

/// What is left of `allowance` after the requests that `case` rests on. None when they are more.
fn ancestors(case: &TestCase, allowance: usize) -> Option<usize> {
    let mut counted = None;
    case.derivations.iter().try_fold(allowance, |left, derivation| {
        let from = &derivation.from.case;
        if counted.replace(from.id) == Some(from.id) { Some(left) } else { ancestors(from, left.checked_sub(1)?) }
    })
}

/// An empty answer to a read, which many APIs give for a parent that does not exist.
pub fn shows_nothing(interaction: &Interaction) -> bool {
    let body = interaction.reply().map_or(&[][..], |reply| reply.body.trim_ascii());
    interaction.request.method.is_safe() && matches!(body, b"[]" | b"{}" | b"null")
}
