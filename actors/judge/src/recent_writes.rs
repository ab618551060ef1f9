//! The run's latest writes. A sequence proves nothing if another of the run's requests touched its thing meanwhile.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use http::Method;
use restest_messages::Interaction;
use restest_openapi::Location;

use crate::outage::end_of;
use crate::things::{last_segment, mentions, path_of, refers_to};

const MOST_KEPT: usize = 1024;
const MOST_BYTES_KEPT: usize = 8 << 20;

#[derive(Debug, Default)]
pub(crate) struct RecentWrites {
    writes: VecDeque<Arc<Interaction>>,
    bytes: usize,
    /// Writes that ended by then may have been dropped.
    forgotten_until: Option<Duration>,
}

impl RecentWrites {
    /// Keeps `interaction` if it may have changed something.
    pub fn note(&mut self, interaction: &Arc<Interaction>) {
        if interaction.request.method.is_safe() || matches!(interaction.status(), Some(400..=499)) {
            return;
        }
        self.bytes += interaction.bytes_held();
        self.writes.push_back(Arc::clone(interaction));
        while (self.writes.len() > MOST_KEPT || self.bytes > MOST_BYTES_KEPT)
            && let Some(oldest) = self.writes.pop_front()
        {
            self.bytes -= oldest.bytes_held();
            self.forgotten_until = self.forgotten_until.max(Some(end_of(&oldest)));
        }
    }

    /// Whether a write from outside `step`'s sequence may have changed, removed or remade the thing that `thing` asks for.
    pub fn touched(&self, step: &Interaction, thing: &Interaction) -> bool {
        let path = path_of(thing);
        let key = last_segment(path);
        let collection = path.rsplit_once('/').map_or(path, |(collection, _)| collection);
        self.any_beside(step, |write| {
            let written = path_of(write);
            is_within(written, path)
                || (write.request.method != Method::POST && is_within(path, written))
                || if is_within(written, collection) { mentions(write, &key) } else { refers_to(write, &key) }
        })
    }

    /// Whether a deletion from outside `step`'s sequence may have taken what `creation` made along with its own target:
    /// a whole collection, or something that the creation refers to.
    pub fn swept_away(&self, step: &Interaction, creation: &Interaction) -> bool {
        self.any_beside(step, |write| {
            let target = last_segment(path_of(write));
            let names_one_thing = write.case.parameters.iter().any(|parameter| parameter.location == Location::Path);
            write.request.method == Method::DELETE && (!names_one_thing || mentions(creation, &target))
        })
    }

    fn any_beside(&self, step: &Interaction, matters: impl Fn(&Interaction) -> bool) -> bool {
        let earlier = step.case.step.as_ref().map_or(&[][..], |step| &step.earlier);
        let began = earlier.first().map_or(step.sent, |first| first.sent);
        let is_own = |write: &Interaction| {
            write.case.id == step.case.id || earlier.iter().any(|own| own.case.id == write.case.id)
        };
        self.forgotten_until.is_some_and(|until| until >= began)
            || self.writes.iter().any(|write| end_of(write) >= began && !is_own(write) && matters(write))
    }
}

fn is_within(path: &str, ancestor: &str) -> bool {
    path.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
