//! `restest replay`: sends the steps of a run's problems again, and says which are still there.

mod player;
mod verdict;

use std::path::PathBuf;
use std::sync::Arc;

use restest_config::{Layer, Plan, SettingSource, Settings};
use restest_messages::{Mailbox, Phase, Run, ToReporter};
use restest_openapi::{Api, Operation, OperationId, OperationSet};
use restest_report::{Problem, Report};
use restest_reporter::{Options, plain};
use restest_sender::Session;

use self::player::Player;
use crate::context::Context;
use crate::failure::Failure;
use crate::options::{AuthOptions, PlanOptions, SettingsOptions};
use crate::out_dir::OutDir;

/// The run's own settings that decide what counts as a problem, or what may be sent. Its files and proxy are not
/// taken over: a report may come from anywhere.
const INHERITED: [&str; 8] = [
    "checks.",
    "engine.readTimeout",
    "engine.callTimeout",
    "engine.followRedirects",
    "engine.limitTheRate",
    "engine.mostRequestsPerMinute",
    "memory.changeOnlyWhatTheRunMade",
    "report.maskFields",
];

#[derive(clap::Args)]
pub struct Arguments {
    /// The output directory of a run
    dir: PathBuf,
    /// The problems to send again; without any, all of them
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Where the API is; without it, where it was
    #[arg(long, value_name = "BASE")]
    url: Option<String>,
    /// Write reports into this directory
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    auth: AuthOptions,
    #[command(flatten)]
    plan: PlanOptions,
    #[command(flatten)]
    settings: SettingsOptions,
}

pub fn execute(arguments: Arguments, context: &Context) -> Result<u8, Failure> {
    let report = restest_reporter::load(&arguments.dir).map_err(Failure::unusable)?;
    let problems = chosen(&report, &arguments.ids)?;
    let settings = settings(&report, &arguments.settings, context)?;
    let out = arguments.out.as_deref().map(|out| OutDir::check_apart_from(out, &[&arguments.dir])).transpose()?;
    if problems.is_empty() {
        context.console.say("The run found no problem, so there is nothing to replay.");
        return Ok(0);
    }
    let client = arguments.auth.client(&settings, context)?;
    let mut run = run_of(&report, &arguments, settings, context)?;
    let mut session = client.session(Arc::clone(&run.api), &run.base_url)?;
    context.block_on(async {
        run.roster = session.sign_in(&run.allowed).await?;
        session.take_remarks().iter().for_each(|remark| context.console.say(remark));
        replay(Arc::new(run), &session, &problems, out, context).await
    })
}

/// An id may be cut short, as long as only one starts so.
fn chosen<'a>(report: &'a Report, ids: &[String]) -> Result<Vec<&'a Problem>, Failure> {
    let is_named = |problem: &Problem, id: &str| problem.id.starts_with(&id.to_ascii_lowercase());
    for (position, id) in (1..).zip(ids) {
        match report.problems.iter().filter(|problem| is_named(problem, id)).count() {
            1 => {}
            // A stray word could be a mistyped key, so it is not repeated.
            0 => return Err(Failure::mistake(format!("id number {position} is that of no problem of this run"))),
            _ => {
                return Err(Failure::mistake(format!("id number {position} is the start of several; give more of it")));
            }
        }
    }
    Ok(report.problems.iter().filter(|problem| ids.is_empty() || ids.iter().any(|id| is_named(problem, id))).collect())
}

fn settings(report: &Report, options: &SettingsOptions, context: &Context) -> Result<Settings, Failure> {
    let was_named = |source: &str| !matches!(source, "default" | "worked out");
    let is_inherited = |key: &str| Settings::knows(key) && INHERITED.iter().any(|start| key.starts_with(start));
    let rows = report.settings.iter().filter(|row| was_named(&row.source) && is_inherited(&row.key));
    let stored: Vec<_> = rows.map(|row| (&row.key, &row.value)).collect();
    let stored = Layer::pairs(SettingSource::File, &stored)?;
    Ok(Settings::layered([stored].into_iter().chain(options.layers(context)?))?)
}

fn run_of(report: &Report, arguments: &Arguments, settings: Settings, context: &Context) -> Result<Run, Failure> {
    let unreadable = |error| Failure::unusable(format!("the report's excerpt of the document cannot be read: {error}"));
    let mut api = restest_openapi::from_text(&report.excerpt.to_string()).map_err(unreadable)?;
    // A --url that names only a machine keeps the directory that the run used.
    api.servers = vec![report.api.base_url.clone()];
    let base_url = restest_openapi::base_url(&api, arguments.url.as_deref()).map_err(Failure::unusable)?;
    let plan = arguments.plan.read()?;
    Ok(Run {
        allowed: allowed(report, &api, &plan, &arguments.plan)?,
        plan,
        settings,
        // Each replay needs names that no earlier one has taken.
        seed: context.started_at.as_microsecond(),
        started: context.started,
        started_at: context.started_at,
        phase: context.interruption.phase(),
        ..Run::new(Arc::new(api), &base_url)
    })
}

/// The excerpt lacks most operations, so the patterns of `--only` and `--except` are checked against the report's list.
fn allowed(report: &Report, api: &Api, plan: &Plan, options: &PlanOptions) -> Result<OperationSet, Failure> {
    let listed = (0..).zip(&report.operations).map(|(index, row)| Operation {
        id: OperationId(index),
        name: row.operation.clone(),
        method: row.method.parse().unwrap_or_default(),
        path: row.path.clone(),
        ..Operation::default()
    });
    let whole = Api { operations: listed.collect(), ..Api::default() };
    let named = options.allowed(&Plan::default(), &whole)?;
    let is_named = |name: &str| whole.operation_named(name).is_some_and(|listed| named.contains(listed.id));
    let operations = api.operations.iter().filter(|operation| plan.allows(operation) && is_named(&operation.name));
    Ok(operations.map(|operation| operation.id).collect())
}

async fn replay(
    run: Arc<Run>,
    session: &Session,
    problems: &[&Problem],
    mut out: Option<OutDir>,
    context: &Context,
) -> Result<u8, Failure> {
    let say = |line: String| context.console.say(context.masker.mask(&line));
    if let Some(deleted) = out.as_mut().map(|out| out.begin(context)).transpose()?.flatten() {
        say(deleted);
    }
    say(format!("Replaying {} of the run's problems against {}", problems.len(), run.base_url));
    let mut player = Player::new(Arc::clone(&run), session, out.is_some());
    let mut verdicts = Vec::new();
    for problem in problems {
        let verdict = tokio::select! {
            verdict = player.play(problem) => verdict,
            () = run.phase.reached(Phase::Interrupted) => break,
        };
        say(plain(&format!(
            "{:<14}  {}  {}  {}: {}",
            verdict.name(),
            problem.id,
            problem.operation,
            problem.kind.title,
            verdict.reason()
        ))
        .to_string());
        verdicts.push((*problem, verdict));
    }
    say(verdict::summary(&verdicts));
    if let Some(out) = &out {
        write_reports(&run, player, out).await?;
    }
    Ok(verdict::exit_code(&verdicts, run.settings.checks.fail_on_warnings))
}

async fn write_reports(run: &Arc<Run>, player: Player<'_>, out: &OutDir) -> Result<(), Failure> {
    let mailbox = Mailbox::new(run.settings.schedule.announcements_allowed_to_pile_up);
    let options =
        Options { out: Some(out.path().to_owned()), recorded_time: Some(run.started.elapsed()), ..Options::default() };
    let (running, closing) = restest_reporter::start(Arc::clone(run), &mailbox, options).await?;
    for judged in player.into_judged() {
        mailbox.send(ToReporter::Judged(Arc::new(judged))).await;
    }
    mailbox.drain();
    running.ended().await;
    let failure = closing.finish().await.tool_failures.into_iter().next();
    failure.map_or(Ok(()), |failure| Err(Failure::tool(format!("{}: {}", failure.what, failure.first_cause))))
}
