//! Shares the credit or the blame for an answer among the choices that made the request.

use restest_case::{Interaction, Reply};
use restest_memory::{Compact, Complaint, Memory, Rule, complaints_in, shows_nothing};
use restest_openapi::Location;

use super::{Arm, Choice, DEMANDED, MENTIONED, Profile, SlotId};

/// The blame of each choice when nothing points to any one of them.
const VAGUE: f32 = 0.3;
const BUSY_RETRIES: u64 = 8;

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
        let (mut culprits, mut has_learned, mut says_not_found) = (Vec::new(), false, false);
        for complaint in reply.filter(|_| read).map(complaints_in).unwrap_or_default() {
            says_not_found |= complaint.rule == Rule::NotFound;
            for id in self.mentioned(&complaint, &interaction.case, choices) {
                has_learned |= self.heed(&complaint, id, choices, &mut culprits);
            }
        }
        let is_absent = reply.is_some_and(says_not_there);
        self.misses_something = is_absent || says_not_found;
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

    fn heed(
        &mut self,
        complaint: &Complaint,
        id: SlotId,
        choices: &[Choice],
        culprits: &mut Vec<(SlotId, f32)>,
    ) -> bool {
        let was_sent = choices.iter().any(|choice| choice.slot == id && choice.arm != Arm::Absent);
        let slot = self.slot_mut(id);
        let has_learned = match &complaint.rule {
            Rule::Wants(hint) => slot.take_hint(hint),
            Rule::AlreadyExists => was_sent && !std::mem::replace(&mut slot.must_be_fresh, true),
            Rule::NotFound => !std::mem::replace(&mut slot.must_exist, true),
            Rule::Required => was_sent && slot.take_key(complaint),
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
