//! One turn's request together with those that must come first: creating what it needs, to any depth.

use std::sync::Arc;

use restest_case::{Interaction, Purpose, TestCase};
use restest_memory::Thing;
use restest_openapi::OperationId;
use restest_run::Pcg;

use crate::compose::Unbuildable;
use crate::twist::{Made, Twist};
use crate::workshop::{Aim, Daring, Workshop};

const MOST_REQUESTS: usize = 12;
/// Refusals of one helper before the errand goes on without it.
const ATTEMPTS: usize = 2;

pub(crate) struct Errand {
    /// The turn's operation at the bottom, and above each operation one that it waits for.
    stack: Vec<OperationId>,
    strategy: Option<usize>,
    twist: Twist,
    anchors: Vec<Arc<Thing>>,
    asked: Vec<OperationId>,
    refusals: usize,
    sent: usize,
    /// The turn's own request, once it has succeeded.
    achieved: Option<Arc<TestCase>>,
}

impl Errand {
    pub fn new(operation: OperationId, helpers: &[OperationId], strategy: Option<usize>, twist: Twist) -> Self {
        let stack = [&[operation], helpers].concat();
        Self { asked: stack.clone(), stack, strategy, twist, anchors: Vec::new(), refusals: 0, sent: 0, achieved: None }
    }

    pub fn next(&mut self, workshop: &mut Workshop, rng: &mut Pcg) -> Option<Result<Made, Unbuildable>> {
        let mut operation = *self.stack.last().filter(|_| self.sent < MOST_REQUESTS)?;
        while let Some(maker) = workshop.missing_maker(operation, &self.asked, rng) {
            self.asked.push(maker);
            self.stack.push(maker);
            operation = maker;
        }
        self.sent += 1;
        let aim = Aim { strategy: None, anchors: &self.anchors, exact: false };
        Some(if self.stack.len() == 1 {
            workshop.twisted(operation, self.twist, Aim { strategy: self.strategy, ..aim }, rng)
        } else {
            workshop.compose(operation, Daring::BestGuess, aim, rng).map(|mut draft| {
                draft.case.purpose = Purpose::Prerequisite;
                Made::from(draft)
            })
        })
    }

    pub fn learn(&mut self, interaction: &Interaction, workshop: &Workshop) {
        self.refusals += usize::from(!interaction.succeeded());
        if self.stack.len() == 1 {
            self.achieved = interaction.succeeded().then(|| Arc::clone(&interaction.case));
            self.stack.clear();
        } else if interaction.succeeded() {
            self.anchors.extend(workshop.memory.held(interaction.case.id));
            self.refusals = 0;
            self.stack.pop();
        } else if self.refusals >= ATTEMPTS {
            self.stack.clear();
        }
    }

    /// Returns whether what it made is fit for other requests.
    pub fn end(&self, workshop: &mut Workshop) -> bool {
        let spoils = self.asked.first().is_some_and(|operation| workshop.topology.spoiled_by(*operation).is_some());
        if let Some(case) = self.achieved.as_ref().filter(|case| case.intent == Default::default()) {
            workshop.memory.adopt(case, spoils);
        }
        !(spoils && self.achieved.is_some())
    }
}
