//! A request that timed out among others is sent again alone.

use std::sync::Arc;

use restest_case::{Ending, Failure, FailureKind, Interaction, Purpose, TestCase};
use restest_openapi::OperationId;
use restest_values::Resending;
use rustc_hash::FxHashMap;

use crate::jobs::{Class, Context, Job};

/// Timeouts of one operation that are tried again; after that, ever fewer of them are.
const MOST_RETRIES: u32 = 3;

/// Sends a request that timed out among others once more, with none beside it. Only that can be judged.
pub(crate) struct RetryAlone(Arc<TestCase>);

#[derive(Default)]
pub(crate) struct Timeouts(FxHashMap<OperationId, u32>);

impl Timeouts {
    pub fn retry(&mut self, exchange: &Interaction) -> Option<RetryAlone> {
        let Ending::Failed(Failure { kind: FailureKind::TimedOutAmongOthers, .. }) = exchange.ending else {
            return None;
        };
        let times = self.0.entry(exchange.case.operation).or_default();
        *times = times.saturating_add(1);
        (*times <= MOST_RETRIES || times.is_power_of_two()).then(|| RetryAlone(Arc::clone(&exchange.case)))
    }
}

impl Job for RetryAlone {
    const CLASS: Class = Class::FollowUp;

    async fn run(self, context: Context) {
        let mut case = self.0.again(Purpose::Confirm);
        Resending::default().update(&context.run, &mut case, &mut context.rng());
        let _ = context.send_drafts(vec![case.into()], true).await;
    }
}
