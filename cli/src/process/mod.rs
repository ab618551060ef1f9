//! What belongs to the whole process: its arguments and variables, signals, panics and the log.

mod interruption;
mod logging;
mod watch;

use std::env;
use std::ffi::OsString;
use std::process::ExitCode;

pub use interruption::Interruption;
use rand::TryRng;
use rand::rngs::SysRng;
use restest_signals::Handlers;
pub use watch::Watch;

use crate::console::Console;
use crate::context::{Context, Environment};
use crate::failure::Failure;
use crate::{arguments, commands};

/// The `restest` binary.
pub fn main() -> ExitCode {
    let handlers = Handlers::install();
    let variables = env::vars_os().map(|(name, value)| (name.to_string_lossy().into(), value.to_string_lossy().into()));
    let environment: Environment = variables.collect();
    let console = Console::of_this_process(&environment);
    let context = Context::new(environment, console);
    logging::start(&context);
    logging::report_panics(&context);
    let ended = handlers
        .and_then(|handlers| context.interruption.listen(handlers))
        .map_err(|error| Failure::tool(format!("signals cannot be listened for: {error}")))
        .and_then(|()| check_randomness())
        .and_then(|()| commands::guarded(|| execute(env::args_os().skip(1), &context)))
        .and_then(|code| match restest_reporter::stdout_failure() {
            Some(error) => Err(Failure::tool(format!("standard output could not be written: {error}"))),
            None => Ok(code),
        });
    ExitCode::from(conclude(ended, &context))
}

/// Libraries panic without it, at whatever moment they first need it.
fn check_randomness() -> Result<(), Failure> {
    let advice = "it needs the getrandom system call or /dev/urandom";
    SysRng
        .try_next_u32()
        .map(drop)
        .map_err(|error| Failure::tool(format!("the system gives no random numbers ({error}): {advice}")))
}

/// Says why a command failed, and gives the exit code.
pub(crate) fn conclude(ended: Result<u8, Failure>, context: &Context) -> u8 {
    match &ended {
        Ok(_) => {}
        Err(Failure::Stopped(_)) => context.interruption.say_farewell(),
        Err(failure) => context.console.complain(context.masker.mask(&failure.to_string())),
    }
    let code = ended.unwrap_or_else(|failure| failure.exit_code());
    context.interruption.exit_code().unwrap_or(code)
}

pub(crate) fn execute(words: impl IntoIterator<Item = OsString>, context: &Context) -> Result<u8, Failure> {
    match arguments::parse(words)? {
        arguments::Parsed::Command(command) => command.execute(context),
        arguments::Parsed::Help(text) => {
            context.console.say_styled(&text);
            Ok(0)
        }
    }
}
