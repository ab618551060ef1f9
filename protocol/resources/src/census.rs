//! A count of the things that the run made and has not deleted.

use std::collections::{BTreeMap, VecDeque};

use restest_openapi::OperationId;

/// Older things are taken to stay.
const MOST_FOLLOWED: usize = 32_768;

/// A made thing's place in the order of their making.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Serial(usize);

struct Made {
    by: OperationId,
    parent: Option<Serial>,
    is_gone: bool,
}

#[derive(Default)]
pub(crate) struct Census {
    followed: VecDeque<Made>,
    /// The serial of the first that is followed.
    first: usize,
    /// Those before it that were still there.
    settled: BTreeMap<OperationId, u64>,
}

impl Census {
    /// `is_a_thing` is false for what a POST may only have worked out.
    pub fn add(&mut self, by: OperationId, parent: Option<Serial>, is_a_thing: bool) -> Serial {
        if self.followed.len() >= MOST_FOLLOWED {
            let gone = self.gone();
            self.followed.iter_mut().zip(gone).for_each(|(made, is_gone)| made.is_gone = is_gone);
            for made in self.followed.drain(..MOST_FOLLOWED / 2).filter(|made| !made.is_gone) {
                *self.settled.entry(made.by).or_default() += 1;
            }
            self.first += MOST_FOLLOWED / 2;
        }
        self.followed.push_back(Made { by, parent, is_gone: !is_a_thing });
        Serial(self.first + self.followed.len() - 1)
    }

    pub fn remove(&mut self, Serial(serial): Serial) {
        if let Some(made) = serial.checked_sub(self.first).and_then(|position| self.followed.get_mut(position)) {
            made.is_gone = true;
        }
    }

    pub fn remove_all(&mut self, makers: &[OperationId], parent: Option<Serial>) {
        let swept = self.followed.iter_mut().filter(|made| made.parent == parent && makers.contains(&made.by));
        swept.for_each(|made| made.is_gone = true);
    }

    pub fn counts(&self) -> Vec<(OperationId, u64)> {
        let mut counts = self.settled.clone();
        for (made, _) in self.followed.iter().zip(self.gone()).filter(|(_, is_gone)| !is_gone) {
            *counts.entry(made.by).or_default() += 1;
        }
        counts.into_iter().collect()
    }

    /// For each that is followed: a thing goes with its parent.
    fn gone(&self) -> Vec<bool> {
        let mut gone: Vec<bool> = Vec::with_capacity(self.followed.len());
        for made in &self.followed {
            let parent = made.parent.and_then(|Serial(serial)| gone.get(serial.checked_sub(self.first)?));
            gone.push(made.is_gone || parent == Some(&true));
        }
        gone
    }
}
