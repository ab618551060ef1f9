//! The run's latest writes. A sequence proves nothing if another of the run's requests touched its thing meanwhile.

use std::collections::VecDeque;
use std::time::Duration;

use http::Method;
use restest_case::{CaseId, Interaction};
use restest_openapi::Location;

use crate::identifiers::{Identifier, Identifiers};
use crate::things::path_of;

const MOST_KEPT: usize = 1024;
/// No thing that a sequence makes has a longer address.
const LONGEST_PATH_KEPT: usize = 1024;

/// Only what is asked of a write later, so that its bodies can be freed.
#[derive(Debug)]
struct Write {
    id: CaseId,
    ended: Duration,
    method: Method,
    path: Box<str>,
    names_one_thing: bool,
    identifiers: Identifiers,
}

#[derive(Debug, Default)]
pub(crate) struct RecentWrites {
    writes: VecDeque<Write>,
    /// Writes that ended by then may have been dropped.
    forgotten_until: Option<Duration>,
}

impl RecentWrites {
    /// Keeps a record of `interaction` if it may have changed something.
    pub fn note(&mut self, interaction: &Interaction) {
        if interaction.request.method.is_safe() || matches!(interaction.status(), Some(400..=499)) {
            return;
        }
        if self.writes.len() >= MOST_KEPT {
            self.forgotten_until = self.forgotten_until.max(self.writes.pop_front().map(|oldest| oldest.ended));
        }
        let path = path_of(interaction);
        self.writes.push_back(Write {
            id: interaction.case.id,
            ended: interaction.ended(),
            method: interaction.request.method.clone(),
            path: path[..path.floor_char_boundary(LONGEST_PATH_KEPT)].into(),
            names_one_thing: interaction.case.parameters.iter().any(|parameter| parameter.location == Location::Path),
            identifiers: Identifiers::of(interaction),
        });
    }

    /// Whether a write from outside `step`'s sequence may have changed, removed or remade the thing that `thing` asks for.
    pub fn touched(&self, step: &Interaction, thing: &Interaction) -> bool {
        let path = path_of(thing);
        let identifier = Identifier::at_the_end_of(path);
        let collection = path.rsplit_once('/').map_or(path, |(collection, _)| collection);
        self.any_beside(step, |write| {
            is_within(&write.path, path)
                || (write.method != Method::POST && is_within(path, &write.path))
                || if is_within(&write.path, collection) {
                    write.identifiers.mention(identifier)
                } else {
                    write.identifiers.refer_to(identifier)
                }
        })
    }

    /// Whether a deletion from outside `step`'s sequence may have taken what `creation` made along with its own target:
    /// a whole collection, or something that the creation refers to.
    pub fn swept_away(&self, step: &Interaction, creation: &Interaction) -> bool {
        let identifiers = Identifiers::of(creation);
        self.any_beside(step, |write| {
            write.method == Method::DELETE
                && (!write.names_one_thing || identifiers.mention(Identifier::at_the_end_of(&write.path)))
        })
    }

    fn any_beside(&self, step: &Interaction, matters: impl Fn(&Write) -> bool) -> bool {
        let earlier = step.case.step.as_ref().map_or(&[][..], |step| &step.earlier);
        let began = earlier.first().map_or(step.sent, |first| first.sent);
        let is_own = |write: &Write| write.id == step.case.id || earlier.iter().any(|own| own.case.id == write.id);
        self.forgotten_until.is_some_and(|until| until >= began)
            || self.writes.iter().any(|write| write.ended >= began && !is_own(write) && matters(write))
    }
}

fn is_within(path: &str, ancestor: &str) -> bool {
    path.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
