//! One operation's replies, and how it refuses.

use std::hash::Hasher;
use std::time::Duration;

use restest_case::{Intent, Interaction, Purpose};
use restest_messages::Judged;
use restest_report::{Declaration, Refusal, Span, StatusCounts};
use rustc_hash::FxHasher;

use crate::evidence::Evidence;

const REFUSALS_KEPT: usize = 6;
/// Of a full table, the rarest refusal gives way to one newcomer in this many, so that few are ever formatted.
const ONE_NEWCOMER_IN: u64 = 64;
const BYTES_COMPARED: usize = 160;

#[derive(Default)]
pub(super) struct OperationTally {
    pub replies: StatusCounts,
    pub response_time: Span,
    pub first_2xx: Option<Duration>,
    /// Looked up at its first problem, since that searches the document.
    pub declared_at: Option<Declaration>,
    refusals: Vec<(u64, Refusal)>,
    newcomers: u64,
}

impl OperationTally {
    pub fn count(&mut self, judged: &Judged, evidence: &Evidence) {
        let interaction = &judged.interaction;
        self.replies.add(interaction.status());
        self.response_time += Span(interaction.elapsed);
        let case = &interaction.case;
        let meant_to_succeed = matches!(case.intent, Intent::Acceptable | Intent::Unknown)
            && matches!(case.purpose, Purpose::Explore | Purpose::Prerequisite)
            && case.step.as_ref().is_none_or(|step| step.expectation.is_none());
        if interaction.succeeded() {
            self.first_2xx.get_or_insert(interaction.sent.saturating_add(interaction.elapsed));
        } else if meant_to_succeed && (!judged.during_outage || self.refusals.is_empty()) {
            self.count_refusal(interaction, evidence);
        }
    }

    fn count_refusal(&mut self, interaction: &Interaction, evidence: &Evidence) {
        let fingerprint = fingerprint(interaction);
        if let Some((_, refusal)) = self.refusals.iter_mut().find(|(known, _)| *known == fingerprint) {
            refusal.count += 1;
        } else if self.refusals.len() < REFUSALS_KEPT {
            self.refusals.push((fingerprint, evidence.refusal(interaction)));
        } else {
            self.newcomers += 1;
            let rarest = self.refusals.iter_mut().min_by_key(|(_, refusal)| refusal.count);
            if let Some(rarest) = rarest.filter(|_| self.newcomers.is_multiple_of(ONE_NEWCOMER_IN)) {
                *rarest = (fingerprint, evidence.refusal(interaction));
            }
        }
    }

    /// The commonest status decides first: messages that echo their input each look rare.
    pub fn commonest_refusal(&self) -> Option<&Refusal> {
        let of_status = |status: Option<u16>| match status {
            Some(status) => self.replies.by_status.get(&status).copied().unwrap_or(0),
            None => self.replies.by_class.no_reply,
        };
        let refusals = self.refusals.iter().rev().map(|(_, refusal)| refusal);
        refusals.max_by_key(|refusal| (of_status(refusal.status), refusal.count))
    }
}

/// The status, and the words of the body's start that have no digit: ids and times do not set refusals apart.
fn fingerprint(interaction: &Interaction) -> u64 {
    let mut hasher = FxHasher::default();
    if let Some(reply) = interaction.reply() {
        hasher.write_u16(reply.status);
        let start = reply.body.get(..BYTES_COMPARED).unwrap_or(&reply.body);
        let words = start.split(|byte| !byte.is_ascii_alphanumeric());
        words.filter(|word| word.len() > 2 && !word.iter().any(u8::is_ascii_digit)).for_each(|word| hasher.write(word));
    }
    hasher.finish()
}
