//! `--hooks`.

use std::path::PathBuf;
use std::sync::Arc;

use restest_hooks::Host;
use restest_run::Run;
use restest_sender::Session;

use crate::against::Against;
use crate::context::Context;
use crate::failure::Failure;

#[derive(Clone, Default, clap::Args)]
pub struct HookOptions {
    /// Your code to change requests, judge replies and seed data: a .py or .mjs file, or an executable
    #[arg(long, value_name = "FILE")]
    pub hooks: Option<PathBuf>,
}

impl HookOptions {
    /// Starts the file, and has the sessions ask its hooks from now on.
    pub async fn load(
        &self,
        run: &Run,
        session: &mut Session,
        old: Option<&mut Against>,
        context: &Context,
    ) -> Result<Option<Host>, Failure> {
        let Some(file) = &self.hooks else { return Ok(None) };
        let (masker, console) = (context.masker.clone(), context.console.clone());
        let mask = Arc::new(move |text: &str| masker.mask(text).into_owned());
        let print = Arc::new({
            let mask = Arc::clone(&mask);
            move |line: &str| console.relay(&mask(line))
        });
        let host = Host::load(file, run, mask, print).await.map_err(Failure::mistake)?;
        session.use_hooks(host.address(run));
        if let Some(old) = old {
            // What one side's setup made would name somebody else's thing on the other.
            if host.sets_up_or_tears_down() {
                return Err(Failure::mistake(
                    "--against takes no setup or teardown hook; seed both sides before the run",
                ));
            }
            old.session.use_hooks(host.address(run));
        }
        Ok(Some(host))
    }
}
