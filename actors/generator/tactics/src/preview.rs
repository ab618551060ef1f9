//! What a run would start with, without sending anything.

use std::cell::OnceCell;
use std::sync::Arc;

use restest_case::{HttpRequest, TestCase};
use restest_memory::{InferredLink, Memory};
use restest_openapi::OperationId;
use restest_run::Run;

use crate::compose::{Approach, Unbuildable};
use crate::knowledge::{Aim, Knowledge};

pub struct Preview {
    knowledge: Knowledge,
    links: OnceCell<Vec<Vec<InferredLink>>>,
}

impl Preview {
    pub fn new(run: Arc<Run>) -> Self {
        Self { knowledge: Knowledge::new(run), links: OnceCell::new() }
    }

    /// The best guess, with nothing learned.
    pub fn sample(&mut self, operation: OperationId) -> Result<(TestCase, HttpRequest), Unbuildable> {
        let run = Arc::clone(&self.knowledge.run);
        let rng = &mut run.stream("preview", operation.0.into());
        let mut attempt = || {
            let case = self.knowledge.compose(operation, Approach::BestGuess, Aim::default(), rng)?.case;
            Ok((self.knowledge.pass(&case).map(|http| (case, http)))?)
        };
        (1..run.settings.generation.sendable_attempts).find_map(|_| attempt().ok()).map_or_else(attempt, Ok)
    }

    /// Where the document suggests that the operation's inputs come from.
    pub fn links(&self, operation: OperationId) -> Vec<InferredLink> {
        let links = self.links.get_or_init(|| Memory::new(Arc::clone(&self.knowledge.run)).declared_links());
        links.get(operation.index()).cloned().unwrap_or_default()
    }
}
