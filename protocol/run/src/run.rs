//! What every actor of one run knows, and none changes.

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use jiff::Timestamp;
use rand::SeedableRng;
use restest_config::{Dictionaries, Plan, Settings};
use restest_learned::Learned;
use restest_openapi::{Api, OperationSet};
use restest_resources::Resources;
use restest_secrets::Secrets;
use tokio::time::Instant;

use crate::{PhaseCell, ToolFailures};

/// The one kind of random stream.
pub type Pcg = rand_pcg::Pcg64Mcg;

/// This process is share `index` of `count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

/// Who the run can be. It holds no secret.
#[derive(Clone, Debug, Default)]
pub struct Roster {
    /// One entry for each [`crate::Identity::User`]; empty when the run has no key.
    pub users: Vec<User>,
    pub from_auth_file: bool,
    /// A key that dies can be replaced by a new login.
    pub signs_in: bool,
}

#[derive(Clone, Debug, Default)]
pub struct User {
    pub name: String,
    /// The name that it signs in with, where that is known: the run does not delete or change that account.
    pub login: Option<String>,
}

#[derive(Debug)]
pub struct Run {
    pub api: Arc<Api>,
    pub resources: Arc<Resources>,
    pub settings: Settings,
    pub plan: Plan,
    pub dictionaries: Dictionaries,
    /// From earlier runs and recordings.
    pub learned: Learned,
    /// The address that paths are added to, without a slash at its end.
    pub base_url: String,
    /// In a comparison, the old side's.
    pub against: Option<String>,
    /// The testable operations that the plan lets any part of restest send.
    pub allowed: OperationSet,
    /// Those of `allowed` that this shard gives turns to.
    pub share: OperationSet,
    pub roster: Roster,
    pub seed: i64,
    pub shard: Option<Shard>,
    pub budget: Duration,
    /// When the budget began, on both clocks.
    pub started: Instant,
    pub started_at: Timestamp,
    pub phase: PhaseCell,
    pub failures: ToolFailures,
    /// Filled by [`Run::secrets`].
    pub learned_secrets: OnceLock<Secrets>,
}

impl Run {
    /// A minute's run of every testable operation, with all defaults; other runs are made by changing fields.
    pub fn new(api: Arc<Api>, base_url: &str) -> Self {
        let testable = api.operations.iter().filter(|operation| operation.untestable.is_none());
        let allowed: OperationSet = testable.map(|operation| operation.id).collect();
        Self {
            resources: Arc::new(Resources::of(&api)),
            api,
            settings: Settings::default(),
            plan: Plan::default(),
            dictionaries: Dictionaries::default(),
            learned: Learned::default(),
            base_url: base_url.trim_end_matches('/').to_owned(),
            against: None,
            share: allowed.clone(),
            allowed,
            roster: Roster::default(),
            seed: 0,
            shard: None,
            budget: Duration::from_secs(60),
            started: Instant::now(),
            started_at: Timestamp::now(),
            phase: PhaseCell::default(),
            failures: ToolFailures::default(),
            learned_secrets: OnceLock::new(),
        }
    }

    /// What the API has handed out, and no file or screen may show.
    pub fn secrets(&self) -> &Secrets {
        self.learned_secrets.get_or_init(|| Secrets::new(&self.settings.report.mask_fields, &self.base_url))
    }

    /// Whether problems are confirmed, explained and shrunk by further requests.
    pub fn looks_into_problems(&self) -> bool {
        self.settings.report.shrink && !self.settings.repeats_exactly(&self.plan)
    }

    /// The moment that lies `since_start` into the run.
    pub fn moment(&self, since_start: Duration) -> Timestamp {
        self.started_at.checked_add(since_start).unwrap_or(Timestamp::MAX)
    }

    /// A stream that depends on the seed, the shard, who draws and the turn, and on nothing else.
    pub fn stream(&self, drawer: &str, turn: u64) -> Pcg {
        let shard = self.shard.map_or(0, |shard| u64::from(shard.index) + 1);
        let parts = [self.seed.cast_unsigned(), shard, turn].into_iter().chain(drawer.bytes().map(u64::from));
        Pcg::seed_from_u64(parts.fold(0, |state, part| scramble(state ^ part)))
    }
}

/// SplitMix64's step: neighbouring inputs give unrelated outputs.
fn scramble(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
