//! A report as the run that its steps are sent in.

use std::sync::Arc;

use restest_config::{Layer, Plan, SettingSource, Settings};
use restest_report::{OperationState, Report};
use restest_run::Run;
use serde_json::{Value, json};
use url::Url;

use super::Arguments;
use crate::context::Context;
use crate::failure::Failure;
use crate::options::PROTECTION;

/// The run's own settings that decide what counts as a problem, or what may be sent. Its files and proxy are not
/// taken over: a report may come from anywhere.
const INHERITED: [&str; 9] = [
    "checks.",
    "engine.readTimeout",
    "engine.callTimeout",
    "engine.hookTimeout",
    "engine.followRedirects",
    "engine.maxConcurrency",
    "engine.limitTheRate",
    "engine.mostRequestsPerMinute",
    "report.maskFields",
];

pub(super) fn settings(report: &Report, arguments: &Arguments, context: &Context) -> Result<Settings, Failure> {
    let was_named = |source: &str| !matches!(source, "default" | "worked out");
    // What the run was told of one server's data does not hold for another's.
    let origin = |address: &str| Url::parse(address).ok().map(|url| url.origin());
    let is_the_same_server = arguments.url.as_deref().is_none_or(|url| origin(url) == origin(&report.api.base_url));
    let is_inherited = |key: &str| {
        (Settings::knows(key) && INHERITED.iter().any(|start| key.starts_with(start)))
            || (key == PROTECTION && is_the_same_server)
    };
    let rows = report.settings.iter().filter(|row| was_named(&row.source) && is_inherited(&row.key));
    let stored: Vec<_> = rows.map(|row| (&row.key, &row.value)).collect();
    let stored = Layer::pairs(SettingSource::File, &stored)?;
    Ok(Settings::layered([stored].into_iter().chain(arguments.settings.layers_with(arguments.disposable, context)?))?)
}

pub(super) fn run_of(
    report: &Report,
    arguments: &Arguments,
    settings: Settings,
    context: &Context,
) -> Result<Run, Failure> {
    let unreadable = |error| Failure::unusable(format!("the report's excerpt of the document cannot be read: {error}"));
    let mut api = restest_openapi::from_text(&document_of(report).to_string()).map_err(unreadable)?;
    // A --url that names only a machine keeps the directory that the run used.
    api.servers = vec![report.api.base_url.clone()];
    let base_url = restest_openapi::base_url(&api, arguments.url.as_deref()).map_err(Failure::unusable)?;
    let plan = arguments.plan.read()?;
    // A plan's entries were checked by the run, and may name tags that the excerpt lacks.
    let named = arguments.plan.allowed(&Plan::default(), &api)?;
    let was_allowed =
        |name: &str| report.operation(name).is_none_or(|row| row.state != OperationState::LeftAloneByThePlan);
    let allowed =
        named.iter().filter(|id| plan.allows(api.operation(*id)) && was_allowed(&api.operation(*id).name)).collect();
    Ok(Run {
        allowed,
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

/// The excerpt, with a bare entry for each other operation: the paths around a step tell what it does.
fn document_of(report: &Report) -> Value {
    let mut document = report.excerpt.unpack();
    let Some(paths) = document.get_mut("paths").and_then(Value::as_object_mut) else { return document };
    for row in &report.operations {
        let item = paths.entry(&row.path).or_insert(json!({"additionalOperations": {}}));
        if let Some(item) = item.get_mut("additionalOperations").and_then(Value::as_object_mut) {
            let bare = json!({"operationId": row.operation, "summary": row.summary.clone().unwrap_or_default(), "responses": {}});
            item.entry(&row.method).or_insert(bare);
        }
    }
    document
}
