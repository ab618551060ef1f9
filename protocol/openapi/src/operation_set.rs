//! A set of one API's operations.

use crate::OperationId;

#[derive(Clone, Debug, Default)]
pub struct OperationSet {
    members: Vec<bool>,
}

impl OperationSet {
    pub fn contains(&self, id: OperationId) -> bool {
        self.members.get(id.index()).copied().unwrap_or(false)
    }

    pub fn insert(&mut self, id: OperationId) {
        if self.members.len() <= id.index() {
            self.members.resize(id.index() + 1, false);
        }
        self.members[id.index()] = true;
    }

    pub fn remove(&mut self, id: OperationId) {
        if let Some(member) = self.members.get_mut(id.index()) {
            *member = false;
        }
    }

    /// The members, in the document's order.
    pub fn iter(&self) -> impl Iterator<Item = OperationId> + '_ {
        (0..).zip(&self.members).filter(|(_, member)| **member).map(|(index, _)| OperationId(index))
    }

    pub fn len(&self) -> usize {
        self.iter().count()
    }

    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }
}

impl FromIterator<OperationId> for OperationSet {
    fn from_iter<I: IntoIterator<Item = OperationId>>(ids: I) -> Self {
        let mut set = Self::default();
        ids.into_iter().for_each(|id| set.insert(id));
        set
    }
}
