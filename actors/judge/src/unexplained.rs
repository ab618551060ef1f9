//! Crashes with a vague message wait here until an experiment has found their trigger, and so their problem.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use restest_case::Interaction;
use restest_messages::{Judged, ProblemId, Sighting};

use crate::judge::{Judge, Ruling};

const MOST_HELD: usize = 1024;
const MOST_BYTES_HELD: usize = 32 << 20;
/// A run that is killed leaves only what its checkpoint has.
const LONGEST_HOLD: Duration = Duration::from_secs(60);
/// Of a family that also crashes for no reason in the request. Most of these will have none either.
const FEW_HELD: usize = 16;

/// A [`Judge`] that files a crash only once it is explained, or cannot wait any longer.
pub(crate) struct Unexplained {
    pub judge: Judge,
    /// Each with its family.
    held: VecDeque<(ProblemId, Arc<Interaction>)>,
    bytes_held: usize,
}

impl Unexplained {
    pub fn new(judge: Judge) -> Self {
        Self { judge, held: VecDeque::new(), bytes_held: 0 }
    }

    /// Gives the sightings of `interaction`, and adds to `ready` whatever can now be reported.
    pub fn take(&mut self, interaction: Arc<Interaction>, ready: &mut Vec<Judged>) -> Vec<Sighting> {
        while self.held.front().is_some_and(|(_, oldest)| oldest.ended() + LONGEST_HOLD < interaction.ended()) {
            self.release(0, ready);
        }
        let ruling = self.judge.preview(Arc::clone(&interaction));
        let vague = ruling.sightings.iter().find(|sighting| sighting.is_vague).copied();
        if let Some(Sighting { family, .. }) =
            vague.filter(|it| it.is_unexplained && self.judge.run.looks_into_problems())
        {
            self.bytes_held += interaction.bytes_held();
            self.held.push_back((family, interaction));
            self.make_room(family, ready);
            return ruling.sightings;
        }
        self.judge.record(&ruling);
        let Ruling { judged, sightings, .. } = ruling;
        ready.push(judged);
        if let Some(Sighting { family, .. }) = vague.filter(|_| interaction.case.trigger.is_some()) {
            self.release_the_explained(family, ready);
        }
        sightings
    }

    pub fn finish(&mut self, ready: &mut Vec<Judged>) {
        while !self.held.is_empty() {
            self.release(0, ready);
        }
    }

    fn make_room(&mut self, family: ProblemId, ready: &mut Vec<Judged>) {
        let mut positions = (0..).zip(&self.held).filter(|(_, (other, _))| *other == family);
        let oldest = positions.next().map(|(position, _)| position);
        if let Some(oldest) =
            oldest.filter(|_| positions.count() >= FEW_HELD && self.judge.triggers.has_one_of_no_value(family))
        {
            self.release(oldest, ready);
        }
        while self.held.len() > MOST_HELD || self.bytes_held > MOST_BYTES_HELD {
            self.release(0, ready);
        }
    }

    fn release_the_explained(&mut self, family: ProblemId, ready: &mut Vec<Judged>) {
        for position in (0..self.held.len()).rev() {
            let (other, crash) = &self.held[position];
            if *other == family
                && self.judge.triggers.explaining(&self.judge.run.api, family, &crash.case, true).is_some()
            {
                self.release(position, ready);
            }
        }
    }

    fn release(&mut self, position: usize, ready: &mut Vec<Judged>) {
        if let Some((_, crash)) = self.held.remove(position) {
            self.bytes_held -= crash.bytes_held();
            ready.push(self.judge.judge(crash).judged);
        }
    }
}
