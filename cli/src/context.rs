//! What a command is given beside its arguments. Two contexts share nothing.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use jiff::Timestamp;
use restest_sender::{Masker, SimulatedNetwork};
use tokio::runtime::{Builder, Runtime};
use tokio::time::Instant;

use crate::console::Console;
use crate::failure::Failure;
use crate::process::Interruption;

/// Room for the deepest documents and values that the limits let through. Only the part in use takes memory.
pub const STACK_BYTES: usize = 64 << 20;

#[derive(Clone, Default)]
pub struct Environment(BTreeMap<String, String>);

impl Environment {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }
}

impl FromIterator<(String, String)> for Environment {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(variables: I) -> Self {
        Self(variables.into_iter().collect())
    }
}

pub struct Context {
    /// When the budget began, on both clocks.
    pub started: Instant,
    pub started_at: Timestamp,
    pub environment: Environment,
    pub console: Console,
    pub interruption: Interruption,
    /// It learns each key as that is read.
    pub masker: Masker,
    /// Only in a simulation.
    pub network: Option<SimulatedNetwork>,
    pub runtime: OnceLock<Arc<Runtime>>,
}

impl Context {
    pub fn new(environment: Environment, console: Console) -> Self {
        Self {
            started: Instant::now(),
            started_at: Timestamp::now(),
            environment,
            console,
            interruption: Interruption::default(),
            masker: Masker::default(),
            network: None,
            runtime: OnceLock::new(),
        }
    }

    /// Runs `work` to its end, with every actor on this thread. A second one would take CPU from the API under test.
    pub fn block_on<T>(&self, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
        let runtime = match self.runtime.get() {
            Some(runtime) => runtime,
            None => {
                let built = Builder::new_current_thread().thread_stack_size(STACK_BYTES).enable_all().build();
                let built = built.map_err(|error| Failure::tool(format!("the runtime could not start: {error}")))?;
                self.runtime.get_or_init(|| Arc::new(built))
            }
        };
        runtime.block_on(work)
    }
}

impl Drop for Context {
    /// A name lookup that hangs must not hold up the end.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take().and_then(Arc::into_inner) {
            runtime.shutdown_background();
        }
    }
}
