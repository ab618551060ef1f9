//! What one exchange may cost.

use std::time::Duration;

use restest_config::Settings;

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub silence: Duration,
    pub upload: Duration,
    pub call: Duration,
    /// For a body whose length is not stated.
    pub open_ended: Duration,
    pub leaves_streams: bool,
    pub kept: usize,
    /// Held beyond `kept`, so that a key across the cut can be found.
    pub margin: usize,
}

impl Limits {
    pub fn of(settings: &Settings) -> Self {
        let engine = &settings.engine;
        Self {
            silence: engine.read_timeout,
            upload: engine.write_timeout,
            call: engine.call_timeout,
            open_ended: engine.stream_patience,
            leaves_streams: true,
            kept: engine.max_retained_response_bytes,
            margin: 0,
        }
    }

    /// One byte more than is needed shows that there were more.
    pub(super) fn room(&self) -> usize {
        self.kept.saturating_add(self.margin).saturating_add(1)
    }
}
