//! `restest recheck`: a stored run goes through the judge and the reporter again.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use restest_actor::Mailbox;
use restest_config::{Layer, SettingSource, Settings};
use restest_judge::Judge;
use restest_messages::{Judged, Note, ScheduleFigures, StopReason, ToReporter};
use restest_openapi::{Api, Source};
use restest_reporter::{Baseline, Options};
use restest_run::{Phase, Run};
use restest_store::{StoreError, StoredExchange, StoredRun};

use crate::context::Context;
use crate::document;
use crate::failure::Failure;
use crate::options::{AuthOptions, SettingsOptions};
use crate::out_dir::OutDir;

const MAILBOX_CAPACITY: usize = 256;

#[derive(clap::Args)]
pub struct Arguments {
    /// The run.sqlite of a run that had --store, or its directory
    store: PathBuf,
    /// Judge against this document instead of the stored one
    spec: Option<String>,
    /// Write reports into this directory
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Problems listed in this file, or in this earlier report.json, do not fail the run
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingsOptions,
}

pub fn execute(arguments: Arguments, context: &Context) -> Result<u8, Failure> {
    let Arguments { store, spec, out, baseline, settings } = arguments;
    let path = if store.is_dir() { store.join(restest_store::FILE_NAMES[0]) } else { store };
    let layers = settings.layers(context)?;
    let inputs: Vec<_> = [Some(&path), baseline.as_ref()].into_iter().flatten().collect();
    let mut out = out.map(|out| OutDir::check_apart_from(&out, &inputs)).transpose()?;
    let baseline = baseline.as_deref().map(Baseline::read).transpose().map_err(Failure::mistake)?;

    let unreadable = |error: StoreError| cannot_read(&path, error);
    let mut stored = context.block_on(async { StoredRun::open(&path).await.map_err(unreadable) })?;
    let api = match &spec {
        Some(spec) => named_document(spec, &layers, context)?,
        None => context.block_on(stored_document(&mut stored, &path))?,
    };
    let settings = Settings::layered(stored_layers(&stored)?.into_iter().chain(layers))?;
    let run = Run { phase: context.interruption.phase(), ..stored.run(Arc::new(api), settings).map_err(unreadable)? };

    context.block_on(async {
        let options = Options {
            recorded_time: Some(stored.length().await.map_err(unreadable)?),
            remarks: out.as_mut().map(|out| out.begin(context)).transpose()?.flatten().into_iter().collect(),
            out: out.as_ref().map(|out| out.path().to_owned()),
            document: spec.as_deref().map(|spec| Source::named(spec).to_string()),
            screen: context.console.screen(),
            baseline,
            ..Options::default()
        };
        let (run, reporter) = (Arc::new(run), Mailbox::new(MAILBOX_CAPACITY));
        let (reporting, closing) = restest_reporter::start(Arc::clone(&run), &reporter, options).await?;
        judge_again(&mut stored, &run, &reporter).await.map_err(unreadable)?;
        reporter.drain();
        reporting.ended().await;
        Ok(closing.finish().await.exit_code(None))
    })
}

async fn judge_again(stored: &mut StoredRun, run: &Arc<Run>, reporter: &Mailbox<ToReporter>) -> Result<(), StoreError> {
    let mut judge = Judge::new(Arc::clone(run));
    let stop = |reason| {
        let figures = ScheduleFigures { stopped: Some(reason), ..ScheduleFigures::default() };
        reporter.post(ToReporter::Note(Note::Schedule(figures)));
    };
    if !stored.is_finished().await? {
        stop(StopReason::Unfinished);
    }
    while let Some(StoredExchange { interaction, during_outage }) = stored.next(&run.api).await? {
        if run.phase.get() != Phase::Running {
            stop(StopReason::Signal);
            break;
        }
        run.secrets().learn_from(&interaction);
        let bytes = interaction.bytes_held();
        let judged = if during_outage { Judged::in_outage(interaction) } else { judge.judge(interaction).judged };
        reporter.send_holding(ToReporter::Judged(Arc::new(judged)), bytes).await;
    }
    if stored.unknown_operations > 0 {
        let remark =
            format!("Exchanges left out, as the document lacks their operation: {}.", stored.unknown_operations);
        reporter.post(ToReporter::Note(Note::Remark(remark)));
    }
    Ok(())
}

/// What the run was given, below what is given now.
fn stored_layers(stored: &StoredRun) -> Result<Vec<Layer>, Failure> {
    let sources = [SettingSource::File, SettingSource::Environment, SettingSource::CommandLine];
    sources.into_iter().map(|source| Ok(Layer::pairs(source, &stored.settings_from(source))?)).collect()
}

/// Fetched without the stored settings: their proxy and certificates belong to another time and place.
fn named_document(spec: &str, layers: &[Layer], context: &Context) -> Result<Api, Failure> {
    let settings = Settings::layered(layers.to_vec())?;
    document::load(spec, &[], None, &settings, &AuthOptions::default().client(&settings, context)?, context)
}

async fn stored_document(stored: &mut StoredRun, path: &Path) -> Result<Api, Failure> {
    let text = stored.document().await.map_err(|error| cannot_read(path, error))?;
    let api = restest_openapi::from_text(&text).map_err(|error| cannot_read(path, error))?;
    // Its lines are those of no file that the user has.
    Ok(Api { origins: Default::default(), ..api })
}

fn cannot_read(path: &Path, error: impl Display) -> Failure {
    Failure::unusable(format!("the store {} cannot be read: {error}", path.display()))
}
