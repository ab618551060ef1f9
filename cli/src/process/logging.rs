//! The log and the notice of a panic. Both go to stderr, with keys masked.

use std::io::{self, Write};
use std::panic;
use std::sync::atomic::{AtomicBool, Ordering};

use restest_sender::Masker;
use tracing_subscriber::EnvFilter;

use crate::console::harmless;
use crate::context::Context;

/// Without `RUST_LOG` there is no subscriber, so logging costs nothing.
pub(super) fn start(context: &Context) {
    let Some(directives) = context.environment.get("RUST_LOG") else { return };
    let filter = match EnvFilter::try_new(directives) {
        Ok(filter) => filter,
        Err(error) => return context.console.complain(format_args!("RUST_LOG is ignored: {error}")),
    };
    let stderr = MaskedStderr {
        masker: context.masker.clone(),
        #[cfg(debug_assertions)]
        tripwire: tripwire::Tripwire::new(&context.environment),
    };
    let subscriber = tracing_subscriber::fmt().with_env_filter(filter).log_internal_errors(false);
    // It fails only where the program around has a subscriber of its own, which then gets the log.
    let _ = subscriber.with_writer(move || stderr.clone()).try_init();
}

/// Only the first is printed: one fault can repeat for every request, and the report counts them all.
pub(super) fn report_panics(context: &Context) {
    let (masker, console) = (context.masker.clone(), context.console);
    let printed = AtomicBool::new(false);
    panic::set_hook(Box::new(move |panic| {
        if !printed.swap(true, Ordering::Relaxed) {
            console.complain(masker.mask(&format!("this is a fault of restest, not of the API: it {panic}")));
        }
    }));
}

#[derive(Clone)]
struct MaskedStderr {
    masker: Masker,
    #[cfg(debug_assertions)]
    tripwire: tripwire::Tripwire,
}

impl Write for MaskedStderr {
    /// The subscriber hands over each event whole, so no key is split between two calls.
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(event);
        #[cfg(debug_assertions)]
        self.tripwire.pass(&text);
        io::stderr().write_all(harmless(&self.masker.mask(&text)).as_bytes())?;
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Lets tests of a debug build make any part of restest panic at the place where it logs.
#[cfg(debug_assertions)]
mod tripwire {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicI64, Ordering};

    use crate::context::Environment;

    #[derive(Clone)]
    pub struct Tripwire(Option<Arc<(AtomicI64, String)>>);

    impl Tripwire {
        /// `RESTEST_TEST_PANIC=3:text` panics at the third event that holds the text.
        pub fn new(environment: &Environment) -> Self {
            let parts = environment.get("RESTEST_TEST_PANIC").and_then(|value| value.split_once(':'));
            Self(parts.and_then(|(count, text)| Some(Arc::new((AtomicI64::new(count.parse().ok()?), text.to_owned())))))
        }

        pub fn pass(&self, event: &str) {
            if let Some((left, text)) = self.0.as_deref().filter(|(_, text)| event.contains(text)) {
                assert!(left.fetch_sub(1, Ordering::Relaxed) != 1, "a test asked for a panic at: {text}");
            }
        }
    }
}
