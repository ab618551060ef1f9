//! Internal to restest, with no stable interface: settings, plans and dictionaries.

mod dictionary;
mod duration;
mod nearest;
mod place;
mod plan;
mod settings;
mod typing;
mod yaml;

pub use dictionary::{Dictionaries, Dictionary, RefusedDictionary};
pub use duration::{DurationError, duration_text, parse_duration};
pub use nearest::nearest_operation;
pub use plan::{BUILT_IN_PLAN, Narrowing, Plan, PlanError, Source, Strategy, StrategyKind, names_operation};
pub use settings::groups::*;
pub use settings::{Layer, SettingRow, SettingSource, Settings, SettingsError};
