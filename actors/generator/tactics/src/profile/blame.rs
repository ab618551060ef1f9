//! Shares the credit or the blame for an answer among the choices that made the request.

use restest_case::{Interaction, Reply};
use restest_memory::{Compact, Complaint, Memory, Rule, Token, complaints_in, shows_nothing};
use restest_openapi::Location;

use super::choice::{Arm, Choice, Precedent, SlotId};
use super::operation::Profile;
use super::slot::{DEMANDED, MENTIONED};

/// The blame of each choice when nothing points to any one of them.
const VAGUE: f32 = 0.3;
const BUSY_RETRIES: u64 = 8;
/// The chance that the next request mends a refused one: if the refusal taught something, and if it only named a field.
const MEND_WHEN_TAUGHT: f64 = 0.9;
const MEND_WHEN_NAMED: f64 = 0.4;

impl Profile {
    pub fn credit(&mut self, interaction: &Interaction, choices: &[Choice], memory: &mut Memory) {
        // An API that takes any name here says nothing about a link by taking this one.
        let is_invented = |choice: &Choice| choice.arm.invents() && self.slot(choice.slot).location == Location::Path;
        self.takes_any_name |= interaction.case.fresh.is_empty()
            && choices
                .iter()
                .any(|choice| is_invented(choice) && matches!(choice.value.as_deref(), Some(Compact::Text(_))));
        let is_telling = !self.takes_any_name && !shows_nothing(interaction);
        self.tally.accept();
        self.repair = None;
        self.pairs.record(choices, true);
        for choice in choices {
            let slot = self.slot_mut(choice.slot);
            slot.tally_mut(choice.arm).accept();
            if choice.arm == Arm::Absent {
                slot.demand = 0.0;
            }
            choice.link.into_iter().filter(|_| is_telling).for_each(|link| memory.judge_link(link, None));
        }
    }

    /// Returns whether the refusal taught something that is worth trying at once.
    pub fn blame(&mut self, interaction: &Interaction, choices: &[Choice], memory: &mut Memory, read: bool) -> bool {
        let reply = interaction.reply();
        if reply.is_some_and(|reply| matches!(reply.status, 401 | 429 | 502..=504)) {
            // The API was busy, not displeased.
            return reply.is_some_and(|reply| reply.status == 503) && self.sent < BUSY_RETRIES;
        }
        self.tally.refuse(1.0);
        self.is_outdated =
            matches!(interaction.status(), Some(409 | 412 | 428)) && self.blame_versions(interaction, choices);
        match interaction.status() {
            Some(412 | 428) if self.is_outdated => return self.sent < BUSY_RETRIES,
            Some(406) => {
                self.refused_accepts += 1;
                return self.sent < BUSY_RETRIES;
            }
            Some(415) if self.media_types.len() > 1 => return self.sent < BUSY_RETRIES,
            _ => {}
        }
        let (mut culprits, mut has_learned, mut says_not_found) = (Vec::new(), false, false);
        for complaint in reply.filter(|_| read).map(complaints_in).unwrap_or_default() {
            says_not_found |= complaint.rule == Rule::NotFound;
            for id in self.mentioned(&complaint, &interaction.case, choices) {
                has_learned |= self.heed(&complaint, id, choices, &mut culprits);
            }
        }
        let is_absent = reply.is_some_and(says_not_there);
        self.misses_something = is_absent || says_not_found;
        if !self.has_worked && read {
            has_learned |=
                !is_absent && culprits.is_empty() && !has_learned && self.miss_structured_parameters(choices);
            self.plan_a_repair(choices, &culprits, has_learned);
        }
        self.fruitless = if has_learned { self.fruitless / 2 } else { self.fruitless.saturating_add(1) };
        if !is_absent {
            self.pairs.record(choices, false);
        }
        // An operation that has never worked may be unable to, which is no fault of the links that others share.
        let link_share = if self.has_worked { 1.0 } else { 0.2 };
        for choice in choices {
            let slot = self.slot(choice.slot);
            let is_in_path = slot.location == Location::Path;
            let blame = match culprits.iter().find(|(id, _)| self.slot(*id).holds(slot)) {
                Some((id, blame)) if *id == choice.slot => *blame,
                Some(_) => VAGUE,
                // Without the optional part that holds it, the faulty value would not have been sent.
                None if choice.arm == Arm::Present && culprits.iter().any(|(id, _)| slot.holds(self.slot(*id))) => 0.5,
                None if is_absent && is_in_path => 1.0,
                None if !culprits.is_empty() || has_learned => 0.0,
                None if is_absent && !slot.name.identifies() && choice.arm != Arm::Observed => VAGUE / 4.0,
                None => VAGUE,
            };
            if blame > 0.0 {
                self.slot_mut(choice.slot).tally_mut(choice.arm).refuse(blame);
                choice.link.into_iter().for_each(|link| memory.judge_link(link, Some(blame * link_share)));
            }
        }
        has_learned
    }

    /// Returns whether the request has an input for the thing's version.
    fn blame_versions(&mut self, interaction: &Interaction, choices: &[Choice]) -> bool {
        let (mut has_one, is_a_precondition) = (false, interaction.status() != Some(409));
        for choice in choices {
            let slot = self.slot_mut(choice.slot);
            match slot.token {
                Some(Token::Version(_)) => {}
                Some(Token::Header(_)) if is_a_precondition => {}
                _ => continue,
            }
            has_one = true;
            match choice.arm {
                Arm::Absent if interaction.status() == Some(428) && !slot.is_a_negative_condition() => {
                    slot.demand = DEMANDED
                }
                Arm::Absent | Arm::Carried => {}
                arm if is_a_precondition => slot.tally_mut(arm).refuse(if arm == Arm::Present { VAGUE } else { 1.0 }),
                _ => {}
            }
        }
        has_one
    }

    /// A parameter that holds a whole query is often needed, though the document calls it optional.
    fn miss_structured_parameters(&mut self, choices: &[Choice]) -> bool {
        let is_missed = |it: &&Choice| {
            it.arm == Arm::Absent && self.slot(it.slot).is_structured && self.slot(it.slot).demand == 0.0
        };
        let mut missed = choices.iter().filter(is_missed).map(|choice| choice.slot);
        let only = missed.next().filter(|_| missed.next().is_none());
        only.inspect(|id| self.slot_mut(*id).demand = MENTIONED).is_some()
    }

    /// Keeps the choices that the refusal had nothing against, and adds what it asked for.
    fn plan_a_repair(&mut self, choices: &[Choice], culprits: &[(SlotId, f32)], has_learned: bool) {
        let mend = |choice: &Choice| {
            let slot = self.slot(choice.slot);
            let is_at_fault = culprits
                .iter()
                .map(|(id, _)| self.slot(*id))
                .any(|culprit| culprit.holds(slot) || (slot.holds(culprit) && choice.arm.gives_a_value()));
            match choice.arm {
                Arm::Absent if slot.demand > 0.0 => has_learned.then(|| Choice::of(choice.slot, Arm::Present)),
                Arm::Present if slot.demand >= MENTIONED / 2.0 => Some(choice.clone()),
                _ => (!is_at_fault && slot.location != Location::Path).then(|| choice.clone()),
            }
        };
        let chance = if has_learned { MEND_WHEN_TAUGHT } else { MEND_WHEN_NAMED };
        let is_explained = has_learned || !culprits.is_empty();
        self.repair = is_explained.then(|| (Precedent::new(choices.iter().filter_map(mend).collect()), chance));
    }

    fn heed(
        &mut self,
        complaint: &Complaint,
        id: SlotId,
        choices: &[Choice],
        culprits: &mut Vec<(SlotId, f32)>,
    ) -> bool {
        let was_sent = choices.iter().any(|choice| choice.slot == id && choice.arm != Arm::Absent);
        // A required object leaves no choice of its own.
        let has_sent_parts =
            choices.iter().any(|choice| self.slot(id).holds(self.slot(choice.slot)) && choice.slot != id);
        let slot = self.slot_mut(id);
        let has_learned = match &complaint.rule {
            Rule::Wants(hint) => slot.take_hint(hint),
            Rule::AlreadyExists => was_sent && !std::mem::replace(&mut slot.must_be_fresh, true),
            Rule::NotFound => !std::mem::replace(&mut slot.must_exist, true),
            Rule::Required => (was_sent || has_sent_parts) && slot.take_key(complaint),
            Rule::Unwelcome | Rule::Unclear => false,
        };
        if complaint.rule == Rule::Unwelcome {
            slot.demand *= 0.25;
            culprits.extend(was_sent.then_some((id, 2.0)));
            return false;
        }
        if was_sent {
            if complaint.rule != Rule::Required {
                slot.demand *= 0.985;
            }
            culprits.push((id, 1.0));
            return has_learned;
        }
        let (before, demand) = (slot.demand, if complaint.rule == Rule::Required { DEMANDED } else { MENTIONED });
        slot.demand = before.max(demand);
        slot.tally_mut(Arm::Absent).refuse(demand / DEMANDED);
        has_learned || demand > before
    }
}

/// Some APIs answer 403 for what is not there, so as not to say what is.
fn says_not_there(reply: &Reply) -> bool {
    matches!(reply.status, 300..=399 | 403 | 404 | 410)
}
