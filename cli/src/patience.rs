//! Waiting for an API, and trying again, up to a deadline.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout_at};

const PAUSE: Duration = Duration::from_millis(200);

/// The moment after which no further attempt is made.
#[derive(Clone, Copy, Debug)]
pub struct Patience(Option<Instant>);

impl Patience {
    pub const NONE: Self = Self(None);

    pub fn until(deadline: Option<Instant>) -> Self {
        Self(deadline)
    }

    /// None if the patience ends first.
    pub async fn bound<T>(self, work: impl Future<Output = T>) -> Option<T> {
        match self.0 {
            Some(deadline) => timeout_at(deadline, work).await.ok(),
            None => Some(work.await),
        }
    }

    /// Gives the last attempt's result.
    pub async fn keep_trying<T, E>(
        self,
        mut attempt: impl AsyncFnMut() -> Result<T, E>,
        may_pass: impl Fn(&E) -> bool,
    ) -> Result<T, E> {
        loop {
            match attempt().await {
                Err(error) if may_pass(&error) && self.0.is_some_and(|end| Instant::now() + PAUSE < end) => {}
                result => return result,
            }
            tracing::debug!("not started yet; trying again");
            sleep(PAUSE).await;
        }
    }
}
