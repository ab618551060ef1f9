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
    let stderr = MaskedStderr { masker: context.masker.clone() };
    let subscriber = tracing_subscriber::fmt().with_env_filter(filter).log_internal_errors(false);
    // It fails only where the program around has a subscriber of its own, which then gets the log.
    let _ = subscriber.with_writer(move || stderr.clone()).try_init();
}

/// Only the first is printed: one fault can repeat for every request, and the report counts them all.
pub(super) fn report_panics(context: &Context) {
    let (masker, console) = (context.masker.clone(), context.console.clone());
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
}

impl Write for MaskedStderr {
    /// The subscriber hands over each event whole, so no key is split between two calls.
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(event);
        io::stderr().write_all(harmless(&self.masker.mask(&text)).as_bytes())?;
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use restest_sender::Credentials;

    use super::*;
    use crate::console::Console;
    use crate::context::Environment;

    #[test]
    fn the_first_panic_is_owned_up_to_with_its_keys_masked() {
        let (stderr, complained) = mpsc::channel();
        let context = Context::new(Environment::default(), Console::Captured { stdout: mpsc::channel().0, stderr });
        Credentials::read(&["header:X-Key=open-sesame".to_owned()], None, None, &|_| None, &context.masker).unwrap();
        report_panics(&context);
        let caught = [(); 2].map(|()| panic::catch_unwind(|| panic!("no use for open-sesame")).is_err());
        drop(panic::take_hook());
        let notices: Vec<_> = complained.try_iter().collect();
        assert_eq!((caught, notices.len()), ([true; 2], 1));
        let notice = &notices[0];
        assert!(notice.contains("a fault of restest") && notice.contains("no use for"), "{notice}");
        assert!(!notice.contains("open-sesame"), "{notice}");
    }
}
