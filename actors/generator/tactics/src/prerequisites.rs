//! One turn's request together with those that must come first: creating what it needs, to any depth.

use std::sync::Arc;

use restest_case::{Intent, Interaction, Purpose};
use restest_config::StrategyKind;
use restest_openapi::OperationId;

use crate::compose::Approach;
use crate::jobs::{Class, Context, Job};
use crate::knowledge::Aim;

const MOST_REQUESTS: usize = 12;
/// Refusals of one helper before the job gives up.
const ATTEMPTS: usize = 2;

pub(crate) struct Prerequisites {
    pub operation: OperationId,
    /// The last is called first.
    pub helpers: Vec<OperationId>,
    /// A position in the plan.
    pub strategy: Option<usize>,
    pub kind: StrategyKind,
}

impl Job for Prerequisites {
    const CLASS: Class = Class::Prerequisites;

    async fn run(self, context: Context) {
        let spoils = context.run.resources.spoiled_by(self.operation).is_some();
        let achieved = self.send(&context).await.filter(|exchange| exchange.succeeded());
        if let Some(exchange) = achieved.as_ref().filter(|exchange| exchange.case.intent == Intent::Acceptable) {
            context.with(|knowledge, _| knowledge.memory.adopt(&exchange.case, spoils));
        }
        context.release(!(spoils && achieved.is_some()));
    }
}

impl Prerequisites {
    /// The exchange of the turn's own request, if it got so far.
    async fn send(&self, context: &Context) -> Option<Arc<Interaction>> {
        // The turn's operation at the bottom, and above each operation one that it waits for.
        let mut stack = [&[self.operation], &self.helpers[..]].concat();
        let (mut asked, mut anchors, mut refusals) = (stack.clone(), Vec::new(), 0);
        for _ in 0..MOST_REQUESTS {
            let draft = context.with(|knowledge, rng| {
                while let Some(maker) = knowledge.helpers().missing_maker(*stack.last()?, &asked, rng) {
                    asked.push(maker);
                    stack.push(maker);
                }
                let (operation, aim) = (*stack.last()?, Aim { anchors: &anchors, ..Aim::default() });
                if stack.len() == 1 {
                    return knowledge.varied(operation, self.kind, Aim { strategy: self.strategy, ..aim }, rng).ok();
                }
                let mut draft = knowledge.compose(operation, Approach::BestGuess, aim, rng).ok()?;
                draft.case.purpose = Purpose::Prerequisite;
                Some(draft)
            })?;
            let exchange = context.send_drafts(vec![draft], false).await.ok()?.pop()?.interaction;
            refusals = if exchange.succeeded() { 0 } else { refusals + 1 };
            if stack.len() == 1 || refusals >= ATTEMPTS {
                return (stack.len() == 1).then_some(exchange);
            }
            if exchange.succeeded() {
                anchors.extend(context.with(|knowledge, _| knowledge.memory.held(exchange.case.id)));
                stack.pop();
            }
        }
        None
    }
}
