//! A report as the run that its steps are sent in.

use std::sync::Arc;

use restest_config::{Layer, Plan, SettingSource, Settings};
use restest_openapi::{Api, Operation, OperationId, OperationSet};
use restest_report::Report;
use restest_run::Run;

use super::Arguments;
use crate::context::Context;
use crate::failure::Failure;
use crate::options::{PlanOptions, SettingsOptions};

/// The run's own settings that decide what counts as a problem, or what may be sent. Its files and proxy are not
/// taken over: a report may come from anywhere.
const INHERITED: [&str; 9] = [
    "checks.",
    "engine.readTimeout",
    "engine.callTimeout",
    "engine.followRedirects",
    "engine.maxConcurrency",
    "engine.limitTheRate",
    "engine.mostRequestsPerMinute",
    "memory.changeOnlyWhatTheRunMade",
    "report.maskFields",
];

pub(super) fn settings(report: &Report, options: &SettingsOptions, context: &Context) -> Result<Settings, Failure> {
    let was_named = |source: &str| !matches!(source, "default" | "worked out");
    let is_inherited = |key: &str| Settings::knows(key) && INHERITED.iter().any(|start| key.starts_with(start));
    let rows = report.settings.iter().filter(|row| was_named(&row.source) && is_inherited(&row.key));
    let stored: Vec<_> = rows.map(|row| (&row.key, &row.value)).collect();
    let stored = Layer::pairs(SettingSource::File, &stored)?;
    Ok(Settings::layered([stored].into_iter().chain(options.layers(context)?))?)
}

pub(super) fn run_of(
    report: &Report,
    arguments: &Arguments,
    settings: Settings,
    context: &Context,
) -> Result<Run, Failure> {
    let unreadable = |error| Failure::unusable(format!("the report's excerpt of the document cannot be read: {error}"));
    let mut api = restest_openapi::from_text(&report.excerpt.unpack().to_string()).map_err(unreadable)?;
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
