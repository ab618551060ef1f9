//! What the store keeps of a run beside its exchanges: enough to judge them again.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;
use restest_config::{Plan, Settings};
use restest_openapi::Api;
use restest_report::Span;
use restest_run::{Roster, Run, Shard, User};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::StoreError;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Description {
    base_url: String,
    pub(crate) started_at: Timestamp,
    budget: Span,
    seed: i64,
    shard: Option<(u32, u32)>,
    plan: String,
    /// The operations that the plan left alone.
    left_alone: Vec<String>,
    ignore_checks: BTreeMap<String, Vec<String>>,
    users: Vec<String>,
    from_auth_file: bool,
    #[serde(default)]
    signs_in: bool,
    /// Set when the run has come to its own end. Version 0.1.0 did not record it.
    #[serde(default)]
    pub(crate) finished: Option<bool>,
    pub(crate) settings: Vec<StoredSetting>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredSetting {
    pub(crate) key: String,
    pub(crate) value: String,
    pub(crate) source: String,
}

impl Description {
    pub(crate) fn of(run: &Run) -> Self {
        let rows = run.settings.rows();
        let checks: Vec<_> = rows.iter().filter_map(|row| row.key.strip_prefix("checks.")).collect();
        let ignored = run.api.operations.iter().map(|operation| {
            let ignored = checks.iter().filter(|check| run.plan.ignores(operation, check));
            (operation.name.clone(), ignored.map(|check| (*check).to_owned()).collect::<Vec<_>>())
        });
        let testable = run.api.operations.iter().filter(|operation| operation.untestable.is_none());
        let left_alone = testable.filter(|operation| !run.allowed.contains(operation.id));
        let settings = rows.iter().map(|row| StoredSetting {
            key: row.key.to_owned(),
            value: row.text.clone(),
            source: row.source.as_str().to_owned(),
        });
        Self {
            base_url: run.base_url.clone(),
            started_at: run.started_at,
            budget: Span(run.budget),
            seed: run.seed,
            shard: run.shard.map(|shard| (shard.index, shard.count)),
            plan: run.plan.name.clone(),
            left_alone: left_alone.map(|operation| operation.name.clone()).collect(),
            ignore_checks: ignored.filter(|(_, checks)| !checks.is_empty()).collect(),
            users: run.roster.users.iter().map(|user| user.name.clone()).collect(),
            from_auth_file: run.roster.from_auth_file,
            signs_in: run.roster.signs_in,
            finished: Some(false),
            settings: settings.collect(),
        }
    }

    pub(crate) fn to_run(&self, api: Arc<Api>, settings: Settings) -> Result<Run, StoreError> {
        let mut run = Run::new(api, &self.base_url);
        let left_alone: HashSet<_> = self.left_alone.iter().collect();
        run.allowed = run.allowed.iter().filter(|id| !left_alone.contains(&run.api.operation(*id).name)).collect();
        let users = self.users.iter().map(|name| User { name: name.clone(), ..User::default() });
        Ok(Run {
            settings,
            plan: Plan::read(&self.plan, &json!({"version": 2, "ignoreChecks": self.ignore_checks}).to_string())?,
            share: run.allowed.clone(),
            roster: Roster { users: users.collect(), from_auth_file: self.from_auth_file, signs_in: self.signs_in },
            seed: self.seed,
            shard: self.shard.map(|(index, count)| Shard { index, count }),
            budget: self.budget.0,
            started_at: self.started_at,
            ..run
        })
    }
}
