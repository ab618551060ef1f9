//! One try at showing a problem again.

use std::sync::Arc;

use restest_messages::{Interaction, Pcg, Purpose, Run, TestCase};
use restest_values::Resending;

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
    has_renamed: bool,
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
            has_renamed: false,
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
            self.has_renamed = !self.has_renamed && Resending::rename(run, &mut case, refusal.reply()?, rng);
            return self.has_renamed.then_some(case);
        }
        let last = || TestCase { purpose: self.purpose, ..self.episode.last.clone() };
        let mut case = self.episode.earlier.get(self.position).cloned().unwrap_or_else(last);
        if let Some(step) = case.step.as_mut().filter(|_| self.way == Way::Rebuilt) {
            step.earlier.clone_from(&self.sequence);
            step.number = u32::try_from(self.sequence.len() + 1).unwrap_or(u32::MAX);
        }
        (self.way == Way::Unchanged || self.resending.update(run, &mut case, rng).is_empty()).then_some(case)
    }

    pub fn learn(&mut self, exchange: Arc<Interaction>) {
        let Some(recorded) = self.episode.earlier.get(self.position) else { return self.answer = Some(exchange) };
        if !exchange.succeeded() && self.episode.takes_values_from(recorded.id) {
            return self.refusal = Some(exchange);
        }
        self.sequence.extend(recorded.step.is_some().then(|| Arc::clone(&exchange)));
        self.resending.note(recorded.id, exchange);
        self.has_renamed = false;
        self.position += 1;
    }
}
