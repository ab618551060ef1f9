//! `restest replay`: sends the steps of a run's problems again, and says which are still there.

mod absence;
mod control;
mod courier;
mod difference;
mod hooks;
mod player;
mod setup;
mod verdict;

use self::courier::Direct;
use std::path::PathBuf;
use std::slice;
use std::sync::Arc;

use restest_actor::Mailbox;
use restest_messages::{Judged, ToReporter};
use restest_report::{Problem, Report};
use restest_reporter::Options;
use restest_run::{Phase, Run};

use self::player::{Player, may_spoil_others};
use crate::against::AgainstOptions;
use crate::context::Context;
use crate::failure::Failure;
use crate::options::{AuthOptions, HookOptions, PlanOptions, SettingsOptions};
use crate::out_dir::OutDir;

#[derive(clap::Args)]
pub struct Arguments {
    /// The output directory of a run
    dir: PathBuf,
    /// The problems or causes to send again; without any, all of them
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Where the API is; without it, where it was
    #[arg(long, value_name = "BASE")]
    url: Option<String>,
    /// Write reports into this directory
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The API's data is throwaway: the steps may change and delete what they did not make
    #[arg(long)]
    disposable: bool,

    #[command(flatten)]
    auth: AuthOptions,

    #[command(flatten)]
    against: AgainstOptions,
    #[command(flatten)]
    hooks: HookOptions,
    #[command(flatten)]
    plan: PlanOptions,
    #[command(flatten)]
    settings: SettingsOptions,
}

pub fn execute(arguments: Arguments, context: &Context) -> Result<u8, Failure> {
    let report = restest_reporter::load(&arguments.dir).map_err(Failure::unusable)?;
    let mut problems = chosen(&report, &arguments.ids)?;
    let settings = setup::settings(&report, &arguments, context)?;
    let out = arguments.out.as_deref().map(|out| OutDir::check_apart_from(out, &[&arguments.dir])).transpose()?;
    if problems.is_empty() {
        context.console.say("The run found no problem, so there is nothing to replay.");
        return Ok(0);
    }
    let client = arguments.auth.client(&settings, context)?;
    let mut run = setup::run_of(&report, &arguments, settings, context)?;
    problems.sort_by_cached_key(|problem| may_spoil_others(&run.api, problem));
    let mut session = client.session(Arc::clone(&run.api), &run.base_url)?;
    let mut against = arguments.against.prepare(&mut run, &arguments.auth, context)?;
    context.block_on(async {
        let host = arguments.hooks.load(&run, &mut session, against.as_mut(), context).await?;
        let (run, hooking) = hooks::get_ready(run, &mut session, host).await?;
        session.take_remarks().iter().for_each(|remark| context.console.say(remark));
        let code = async {
            if let Some(old) = against {
                old.join(&run, &mut session, true).await?;
            }
            let player = Player::new(Direct::new(&run, &session), &report, hooking.is_some());
            replay(&run, player, &problems, out, context).await
        }
        .await;
        if let Some(hooking) = hooking {
            hooking.finish().await;
        }
        hooks::outcome(&run).and(code)
    })
}

/// An id may be cut short, as long as only one starts so.
fn chosen<'a>(report: &'a Report, ids: &[String]) -> Result<Vec<&'a Problem>, Failure> {
    let mut named = Vec::new();
    for (position, id) in (1..).zip(ids) {
        let is_named = |whole: &str| whole.starts_with(&id.to_ascii_lowercase());
        let mut found: Vec<_> =
            report.problems.iter().filter(|it| is_named(&it.id)).map(|it| slice::from_ref(&it.id)).collect();
        if found.is_empty() {
            found.extend(report.causes.iter().filter(|it| is_named(&it.id)).map(|it| it.problems.as_slice()));
        }
        match found.len() {
            1 => named.extend(found.concat()),
            // A stray word could be a mistyped key, so it is not repeated.
            0 => return Err(Failure::mistake(format!("id number {position} is that of no problem of this run"))),
            _ => {
                return Err(Failure::mistake(format!("id number {position} is the start of several; give more of it")));
            }
        }
    }
    // What both sides of a comparison had is not what a change is asked to mend.
    let is_due = |problem: &Problem| ids.is_empty() && !(problem.known && report.comparison.is_some());
    Ok(report.problems.iter().filter(|problem| is_due(problem) || named.contains(&problem.id)).collect())
}

async fn replay<'a>(
    run: &Arc<Run>,
    player: Player<'a>,
    problems: &[&'a Problem],
    mut out: Option<OutDir>,
    context: &Context,
) -> Result<u8, Failure> {
    let say = |line: String| context.console.say(context.masker.mask(&line));
    if let Some(deleted) = out.as_mut().map(|out| out.begin(context)).transpose()?.flatten() {
        say(deleted);
    }
    say(format!("Replaying {} of the run's problems against {}", problems.len(), run.base_url));
    let (mut verdicts, mut judged) = (Vec::new(), Vec::new());
    for problem in problems {
        let verdict = tokio::select! {
            verdict = player.play(problem) => verdict,
            () = run.phase.reached(Phase::Interrupted) => break,
        };
        say(verdict.line(problem));
        judged.extend(player.courier.take_rulings().into_iter().map(|it| it.judged).filter(|_| out.is_some()));
        verdicts.push((*problem, verdict));
    }
    say(verdict::summary(&verdicts));
    if let Some(out) = &out {
        judged.extend(player.courier.take_rulings().into_iter().map(|it| it.judged));
        write_reports(run, judged, out).await?;
    }
    Ok(verdict::exit_code(&verdicts, run.settings.checks.fail_on_warnings))
}

async fn write_reports(run: &Arc<Run>, judged: Vec<Judged>, out: &OutDir) -> Result<(), Failure> {
    let mailbox = Mailbox::new(run.settings.schedule.announcements_allowed_to_pile_up);
    let options =
        Options { out: Some(out.path().to_owned()), recorded_time: Some(run.started.elapsed()), ..Options::default() };
    let (running, closing) = restest_reporter::start(Arc::clone(run), &mailbox, options).await?;
    for judged in judged {
        mailbox.send(ToReporter::Judged(Arc::new(judged))).await;
    }
    mailbox.drain();
    running.ended().await;
    let failure = closing.finish().await.tool_failures.into_iter().next();
    failure.map_or(Ok(()), |failure| Err(Failure::tool(format!("{}: {}", failure.what, failure.first_cause))))
}
