//! One operation's replies, and how it refuses.

use std::time::Duration;

use restest_case::Interaction;
use restest_messages::Judged;
use restest_report::{Declaration, Refusal, Span, StatusCounts};

use super::results::{Answers, fingerprint};
use crate::evidence::Evidence;

const REFUSALS_KEPT: usize = 6;
/// Of a full table, the rarest refusal gives way to one newcomer in this many, so that few are ever formatted.
const ONE_NEWCOMER_IN: u64 = 64;

#[derive(Default)]
pub(super) struct OperationTally {
    pub replies: StatusCounts,
    pub answers: Answers,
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
        if interaction.succeeded() {
            self.first_2xx.get_or_insert(interaction.sent.saturating_add(interaction.elapsed));
        } else if interaction.case.is_meant_to_succeed() && (!judged.during_outage || self.refusals.is_empty()) {
            self.count_refusal(interaction, evidence);
        }
    }

    fn count_refusal(&mut self, interaction: &Interaction, evidence: &Evidence) {
        let fingerprint = interaction.reply().map_or(0, |it| fingerprint(&it.body, "") ^ u64::from(it.status));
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
