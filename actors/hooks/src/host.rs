//! The process that holds the hooks: loading it, calling one hook at a time, and what its failures mean for the run.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use restest_actor::Mailbox;
use restest_case::UserCheck;
use restest_config::{names_operation, nearest_operation};
use restest_messages::{HookAddress, ToHooks};
use restest_openapi::Operation;
use restest_run::{Phase, Run};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tokio::time::sleep;

use crate::launch;
use crate::process::{Printer, Process};
use crate::protocol::{Answer, Call, Hook, Introduction, Kind, VERSION};

/// One odd request should not end a long run, and a hook that always raises should not waste it.
const MOST_ERRORS: u32 = 100;
const LONGEST_CAUSE: usize = 4000;

#[derive(Debug, thiserror::Error)]
#[error("the hooks in {file} cannot be used: {cause}")]
pub struct LoadError {
    file: String,
    cause: String,
}

/// Takes the run's keys out of a text.
type Mask = Arc<dyn Fn(&str) -> String + Send + Sync>;

pub struct Host {
    file: String,
    /// None once it has died or hung.
    process: Option<Process>,
    pub(crate) hooks: Vec<Hook>,
    pub(crate) mailbox: Mailbox<ToHooks>,
    mask: Mask,
    print: Printer,
    errors: u32,
    is_set_up: bool,
}

impl Host {
    /// Starts the file, and reads which hooks it has.
    pub async fn load(file: &Path, run: &Run, mask: Mask, print: Printer) -> Result<Self, LoadError> {
        let name = file.display().to_string();
        let refusal = |cause: String| LoadError { file: name.clone(), cause };
        let process = launch::command(file).and_then(|command| Process::spawn(command, Arc::clone(&print)));
        let process = process.map_err(|error| {
            let is_no_program = error.kind() == std::io::ErrorKind::PermissionDenied;
            refusal(format!(
                "{error}{}",
                if is_no_program { "; name a .py or .mjs file, or an executable" } else { "" }
            ))
        })?;
        let mut host = Self {
            file: name.clone(),
            process: Some(process),
            hooks: Vec::new(),
            mailbox: Mailbox::new(run.settings.engine.max_concurrency),
            mask,
            print,
            errors: 0,
            is_set_up: false,
        };
        let Introduction { protocol, hooks, error } =
            host.exchange(None, run, time_to_start(run)).await.map_err(refusal)?;
        let cause = match error {
            Some(error) => format!("it does not load:\n{error}"),
            None if protocol != Some(VERSION) => format!("its first line must have \"protocol\": {VERSION}"),
            None if hooks.is_empty() => {
                "it has no hook; mark functions with before, check, setup or teardown".to_owned()
            }
            None => return Ok(Self { hooks, ..host }),
        };
        host.end().await;
        Err(refusal(cause))
    }

    /// Refuses a name that matches no operation, as its hook would silently never run.
    pub fn check_names(&self, run: &Run) -> Result<(), LoadError> {
        for hook in self.hooks.iter().filter(|hook| matches!(hook.kind, Kind::Before | Kind::Check)) {
            let is_stale = |name: &&String| !run.api.operations.iter().any(|it| names_operation(name, it));
            let cause = match hook.operations.iter().find(is_stale) {
                Some(name) => {
                    let nearest = nearest_operation(&run.api, name).unwrap_or_default();
                    format!("`{name}` of {} matches no operation; the nearest is `{nearest}`", hook.name)
                }
                None if hook.operations.is_empty() => format!("{} names no operation", hook.name),
                None => continue,
            };
            return Err(LoadError { file: self.file.clone(), cause });
        }
        Ok(())
    }

    pub fn sets_up_or_tears_down(&self) -> bool {
        self.hooks.iter().any(|hook| matches!(hook.kind, Kind::Setup | Kind::Teardown))
    }

    /// Where a sender reaches it, once it is started.
    pub fn address(&self, run: &Run) -> HookAddress {
        let with = |kind| run.api.operations.iter().filter(move |it| !self.hooks_for(kind, it, run).is_empty());
        let [before, check] = [Kind::Before, Kind::Check].map(|kind| with(kind).map(|it| it.id).collect());
        HookAddress { mailbox: self.mailbox.clone(), before, check }
    }

    /// The values that the `setup` hooks supply. None if one failed, which stops the run.
    pub async fn set_up(&mut self, run: &Run) -> Option<Map<String, Value>> {
        self.is_set_up = true;
        let mut values = Map::new();
        for hook in self.positions(|hook| hook.kind == Kind::Setup) {
            let call = Call { hook, url: Some(&run.base_url), ..Call::default() };
            let Some(answer) = self.call(&call, run, time_to_start(run)).await else {
                run.phase.advance(Phase::Draining);
                return None;
            };
            values.extend(answer.values);
        }
        let texts = values.iter().filter_map(|(place, value)| Some((place, value.as_str()?)));
        let is_a_secret = |(place, text): &(&String, &str)| run.secrets().mask().header(place, text).is_some();
        texts.filter(is_a_secret).for_each(|(_, secret)| run.secrets().learn(secret));
        Some(values)
    }

    /// Calls the `teardown` hooks if the setup was begun, and ends the process.
    pub async fn tear_down(&mut self, run: &Run) {
        for hook in self.positions(|hook| hook.kind == Kind::Teardown && self.is_set_up) {
            let call = Call { hook, url: Some(&run.base_url), ..Call::default() };
            self.call(&call, run, run.settings.engine.hook_timeout).await;
        }
        self.end().await;
    }

    pub(crate) fn hooks_for(&self, kind: Kind, operation: &Operation, run: &Run) -> Vec<usize> {
        let is_off =
            kind == Kind::Check && (!run.settings.checks.user_check || run.plan.ignores(operation, UserCheck::SWITCH));
        let names_it = |hook: &Hook| hook.operations.iter().any(|name| names_operation(name, operation));
        self.positions(|hook| !is_off && hook.kind == kind && names_it(hook))
    }

    /// None if it failed, which is then on record.
    pub(crate) async fn call(&mut self, call: &Call<'_>, run: &Run, patience: Duration) -> Option<Answer> {
        self.process.as_ref()?;
        match self.exchange::<Answer>(Some(call), run, patience).await {
            Ok(Answer { error: Some(traceback), .. }) => {
                let hint = "A check gets replies of every status, and those to requests that are broken on purpose.";
                let hint = if call.reply.is_some() { hint } else { "" };
                self.fail(run, call.hook, "raised an exception", &format!("{}\n{hint}", traceback.trim_end()));
                None
            }
            Ok(answer) => Some(answer),
            Err(cause) => {
                self.fail(run, call.hook, "did not answer", &cause);
                None
            }
        }
    }

    pub(crate) fn fail(&mut self, run: &Run, hook: usize, how: &str, cause: &str) {
        let what = format!("the hook {} in {} {how}", self.hooks[hook].name, self.file);
        let cause = run.secrets().mask().said(&(self.mask)(cause.trim_end()));
        let cause = &cause[cause.ceil_char_boundary(cause.len().saturating_sub(LONGEST_CAUSE))..];
        // The summary puts it on one line, where a traceback is hard to read. A process's last words were shown.
        if self.process.is_some() && run.failures.list().iter().all(|failure| failure.what != what) {
            (self.print)(&format!("{what}:\n{cause}"));
        }
        run.failures.record(&what, cause);
        self.errors += 1;
        if self.process.is_none() || self.errors >= MOST_ERRORS {
            run.phase.advance(Phase::Draining);
        }
    }

    fn positions(&self, is_wanted: impl Fn(&Hook) -> bool) -> Vec<usize> {
        (0..self.hooks.len()).filter(|position| is_wanted(&self.hooks[*position])).collect()
    }

    /// After an error the process is gone: its next line could be the answer to any call.
    async fn exchange<T: DeserializeOwned>(
        &mut self,
        call: Option<&Call<'_>>,
        run: &Run,
        patience: Duration,
    ) -> Result<T, String> {
        let process = self.process.as_mut().ok_or("its process has ended")?;
        let talk = async {
            if let Some(call) = call {
                let mut line = serde_json::to_vec(call)?;
                line.push(b'\n');
                process.write(&line).await?;
            }
            process.read().await
        };
        let heard = tokio::select! {
            biased;
            line = talk => Ok(line),
            () = sleep(patience) => Err(format!("it took more than {patience:.1?}; see engine.hookTimeout")),
            () = stopped(run) => Err("the run was stopped while it worked".to_owned()),
        };
        let trouble = match heard {
            Ok(Ok(line)) => match serde_json::from_slice(&line) {
                Ok(answer) => return Ok(answer),
                Err(error) => {
                    Some(format!("it wrote a line that is not of the protocol, at column {}", error.column()))
                }
            },
            Ok(Err(_)) => None,
            Err(lateness) => {
                process.ask_where_it_is();
                Some(lateness)
            }
        };
        let (status, last_words) = self.end().await;
        let ending = || format!("its process ended{}", status.map(|it| format!(" ({it})")).unwrap_or_default());
        Err(format!("{}\n{last_words}", trouble.unwrap_or_else(ending)).trim_end().to_owned())
    }

    async fn end(&mut self) -> (Option<std::process::ExitStatus>, String) {
        match self.process.take() {
            Some(process) => process.end().await,
            None => Default::default(),
        }
    }
}

/// Imports and seeding may be slow, so they get what is left of the budget.
fn time_to_start(run: &Run) -> Duration {
    run.budget.saturating_sub(run.started.elapsed()).max(run.settings.engine.hook_timeout)
}

async fn stopped(run: &Run) {
    run.phase.reached(Phase::Interrupted).await;
    let _ = tokio::time::timeout(run.settings.schedule.interrupt_grace, run.phase.reached(Phase::Abandoned)).await;
}
