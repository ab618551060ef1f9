//! Requests that are to leave together, while they wait for the rest of their group.

use std::collections::BTreeMap;
use std::time::Duration;

use restest_case::CaseId;

/// Members come on consecutive turns, so one that takes this long was declined or lost.
const PATIENCE: Duration = Duration::from_millis(250);

pub(super) struct Groups<T>(BTreeMap<CaseId, Group<T>>);

struct Group<T> {
    members: Vec<T>,
    /// Those that have left included: a group can be larger than the wire is wide.
    arrived: usize,
    last_arrival: Duration,
}

impl<T> Groups<T> {
    pub fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// Gives the members that wait, once the last has come or `most` of them wait.
    pub fn add(&mut self, id: CaseId, size: usize, most: usize, member: T, now: Duration) -> Option<Vec<T>> {
        let group = self.0.entry(id).or_insert(Group { members: Vec::new(), arrived: 0, last_arrival: now });
        group.members.push(member);
        (group.arrived, group.last_arrival) = (group.arrived + 1, now);
        if group.arrived >= size {
            return self.0.remove(&id).map(|group| group.members);
        }
        (group.members.len() >= most).then(|| std::mem::take(&mut group.members))
    }

    /// The members of each group that has waited long enough.
    pub fn take_overdue(&mut self, now: Duration) -> Vec<Vec<T>> {
        let overdue = self.0.extract_if(.., |_, group| now >= group.last_arrival + PATIENCE);
        overdue.map(|(_, group)| group.members).collect()
    }

    pub fn waiting(&self) -> usize {
        self.0.values().map(|group| group.members.len()).sum()
    }
}
