//! A command line inside a test, with the clock and the network handed in.

use std::ffi::OsString;
use std::sync::{Arc, mpsc};

use jiff::Timestamp;
use restest_fixtures::Finished;
use restest_sender::SimulatedNetwork;
use tokio::runtime::Runtime;

use crate::console::Console;
use crate::context::{Context, Environment};
use crate::{commands, process};

/// Does what the binary does, on `runtime`, with no variable set and no signal.
pub fn simulate(words: Vec<OsString>, runtime: &Arc<Runtime>, now: Timestamp, network: SimulatedNetwork) -> Finished {
    let [(stdout, said), (stderr, complained)] = [mpsc::channel(), mpsc::channel()];
    let _inside = runtime.enter();
    let mut context = Context::new(Environment::default(), Console::Captured { stdout, stderr });
    (context.started_at, context.network, context.runtime) = (now, Some(network), Arc::clone(runtime).into());
    let ended = commands::guarded(|| {
        // Outside the runtime, tokio's clock is the real one.
        let _inside = runtime.enter();
        process::execute(words, &context)
    });
    let code = Some(process::conclude(ended, &context).into());
    Finished { code, stdout: said.try_iter().collect(), stderr: complained.try_iter().collect() }
}
