//! The requests that were open when the API went away. Any of them may have been the cause.

use std::collections::VecDeque;
use std::sync::Arc;

use restest_case::{Purpose, TestCase};

const MOST_KEPT: usize = 256;

#[derive(Default)]
pub(crate) struct Avoided(VecDeque<Arc<TestCase>>);

impl Avoided {
    pub fn add(&mut self, suspects: Vec<Arc<TestCase>>) {
        self.0.extend(suspects);
        self.0.drain(..self.0.len().saturating_sub(MOST_KEPT));
    }

    /// Whether `case` is one of them, or is meant to repeat one under new names.
    pub fn holds(&self, case: &TestCase) -> bool {
        let is_a_repeat = matches!(case.purpose, Purpose::Confirm | Purpose::Shrink);
        let repeats = |suspect: &TestCase| {
            let (own, others) = (case.parameters.iter(), suspect.parameters.iter());
            let has_its_values = own.map(|it| (&it.name, &it.value)).eq(others.map(|it| (&it.name, &it.value)))
                && case.body.as_ref().map(|it| &it.value) == suspect.body.as_ref().map(|it| &it.value);
            has_its_values || (is_a_repeat && !case.fresh.is_empty() && case.mutation == suspect.mutation)
        };
        case.purpose != Purpose::Probe && self.0.iter().any(|it| it.operation == case.operation && repeats(it))
    }
}
