//! Reads and checks everything that a run needs. It sends nothing to the API and writes nothing.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rand::TryRng;
use rand::rngs::SysRng;
use restest_hooks::Host;
use restest_openapi::{Api, OperationSet, Source};
use restest_reporter::{Baseline, Options};
use restest_run::Run;
use restest_sender::{Client, Session};

use super::{dictionaries, remarks, share};
use crate::against::Against;
use crate::commands::run::RunOptions;
use crate::context::Context;
use crate::document;
use crate::failure::Failure;
use crate::out_dir::OutDir;
use crate::patience::Patience;
use crate::process::Watch;

const BUDGET: Duration = Duration::from_secs(60);
const OUT: &str = "restest-out";

pub(super) struct Prepared {
    pub run: Run,
    pub client: Client,
    pub session: Session,
    pub against: Option<Against>,
    pub hooks: Option<Host>,
    pub patience: Patience,
    pub out: OutDir,
    pub store: Option<PathBuf>,
    pub reporting: Options,
}

impl Prepared {
    /// For a run that ends before its actors start.
    pub async fn tear_down(&mut self) {
        if let Some(hooks) = &mut self.hooks {
            hooks.tear_down(&self.run).await;
        }
    }

    pub fn watch(&self) -> Watch {
        let reports = restest_reporter::files_written(&self.run.settings).into_iter();
        let files = reports.map(|name| self.out.path().join(name)).chain(self.store.clone());
        Watch { schedule: self.run.settings.schedule.clone(), files: files.collect() }
    }
}

pub(super) fn prepare(
    spec: &str,
    url: Option<&str>,
    options: &RunOptions,
    context: &Context,
) -> Result<Prepared, Failure> {
    let plan = options.plan.read()?;
    let settings = options.read_settings(context)?.under(&plan);
    let overlays = options.overlays.read()?;
    let baseline = options.baseline.as_deref().map(Baseline::read).transpose().map_err(Failure::mistake)?;
    let client = options.auth.client(&settings, context)?;
    let budget = options.budget.unwrap_or(BUDGET);
    let patience = Patience::until(context.started.checked_add(budget).filter(|_| settings.schedule.wait_for_start));

    let api = Arc::new(document::load_with(patience, spec, &overlays, url, &settings, &client, context)?);
    let plan = plan.typed_for(&api)?;
    let allowed = options.plan.allowed(&plan, &api)?;
    // A mistake in a key outranks an unusable address.
    client.check_keys(&api)?;
    let base_url = restest_openapi::base_url(&api, url).map_err(Failure::unusable)?;
    let mut session = client.session(Arc::clone(&api), &base_url)?;
    refuse_if_untestable(&api, &allowed)?;
    let out = OutDir::check(options.out.as_deref().unwrap_or(Path::new(OUT)))?;

    let mut run = Run {
        dictionaries: dictionaries::read(&options.dictionary).typed_for(&api),
        share: share::of(options.shard, &allowed),
        seed: options.seed.unwrap_or_else(random_seed),
        shard: options.shard,
        started: context.started,
        started_at: context.started_at,
        phase: context.interruption.phase(),
        allowed,
        budget,
        plan,
        settings,
        ..Run::new(api, &base_url)
    };
    let mut against = options.against.prepare(&mut run, &options.auth, context)?;
    let (learned, on_learning) = crate::learning::read(&options.learn_from, &run, &context.masker)?;
    run.learned = learned;
    let reporting = Options {
        out: Some(out.path().to_owned()),
        document: Some(Source::named(spec).to_string()),
        stored: options.store,
        has_hooks: options.hooks.hooks.is_some(),
        baseline,
        repeats_exactly: run.settings.repeats_exactly(&run.plan),
        remarks: [remarks::on(&run, &overlays, &context.masker), on_learning].concat(),
        screen: context.console.screen(),
        ..Options::default()
    };
    let store = options.store.then(|| out.path().join(restest_store::FILE_NAMES[0]));
    let hooks = context.block_on(options.hooks.load(&run, &mut session, against.as_mut(), context))?;
    hooks.iter().try_for_each(|hooks| hooks.check_names(&run)).map_err(Failure::mistake)?;
    Ok(Prepared { run, client, session, against, hooks, patience, out, store, reporting })
}

/// Small enough to survive a JSON reader that has only doubles.
fn random_seed() -> i64 {
    SysRng.try_next_u64().map_or(0, |bits| (bits >> 16).cast_signed())
}

fn refuse_if_untestable(api: &Api, allowed: &OperationSet) -> Result<(), Failure> {
    if !allowed.is_empty() {
        return Ok(());
    }
    let skipped = api.operations.iter().find_map(|operation| Some((&operation.name, operation.untestable.as_ref()?)));
    Err(Failure::unusable(match (skipped, api.issues.first()) {
        (Some((name, reason)), _) => format!("no operation can be tested; for one, {name} cannot: {reason}"),
        (None, Some(issue)) => format!("the document has no operation to test; {}: {}", issue.location, issue.message),
        (None, None) => "the document has no operation to test".to_owned(),
    }))
}
