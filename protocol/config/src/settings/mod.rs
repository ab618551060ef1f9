//! Every number and switch of a run, and where each came from.

mod declaration;
mod file;
pub(crate) mod groups;
mod kind;
mod layer;
mod printed;
mod worked_out;

use std::collections::BTreeMap;
use std::fmt;

use declaration::{DECLARATIONS, Declaration, Mark};
use groups::*;
use kind::Form;
pub use layer::Layer;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub engine: EngineSettings,
    pub schedule: ScheduleSettings,
    pub generation: GenerationSettings,
    pub memory: MemorySettings,
    pub mutation: MutationSettings,
    pub sequences: SequenceSettings,
    pub document: DocumentSettings,
    pub report: ReportSettings,
    pub checks: CheckSettings,
    /// The settings file, as it was named.
    pub file: Option<String>,
    /// Of the keys that somebody named.
    named: BTreeMap<&'static str, SettingSource>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingSource {
    Default,
    File,
    Environment,
    CommandLine,
    /// Nobody named it, and it is off its default because of something that somebody did name.
    WorkedOut,
}

impl SettingSource {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::File => "file",
            Self::Environment => "environment",
            Self::CommandLine => "command line",
            Self::WorkedOut => "worked out",
        }
    }
}

impl fmt::Display for SettingSource {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// One setting as a report shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SettingRow {
    pub key: &'static str,
    pub text: String,
    pub source: SettingSource,
    pub off_default: bool,
}

/// None of these repeats a value: it could be a secret in the wrong place.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SettingsError {
    #[error("there is no setting {key}; the nearest is {nearest}")]
    UnknownKey { key: String, nearest: String },
    #[error("--set needs group.key=value, such as engine.maxConcurrency=4")]
    NotAnAssignment,
    #[error("the settings file {file} cannot be used: {reason}")]
    File { file: String, reason: String },
    #[error("{key} (from the {from}) {complaint}")]
    Value { key: &'static str, from: SettingSource, complaint: String },
    #[error("{smaller} ({smaller_value}) must be at most {larger} ({larger_value})")]
    Contradiction { smaller: &'static str, smaller_value: String, larger: &'static str, larger_value: String },
}

impl Settings {
    const GROUPS: &[&[Declaration]] = &[
        EngineSettings::DECLARED,
        ScheduleSettings::DECLARED,
        GenerationSettings::DECLARED,
        MemorySettings::DECLARED,
        MutationSettings::DECLARED,
        SequenceSettings::DECLARED,
        DocumentSettings::DECLARED,
        ReportSettings::DECLARED,
        CheckSettings::DECLARED,
    ];

    /// The defaults, with these keys named as if by `--set`.
    pub fn with<K: AsRef<str>, V: AsRef<str>>(pairs: &[(K, V)]) -> Result<Self, SettingsError> {
        Self::layered([Layer::pairs(SettingSource::CommandLine, pairs)?])
    }

    /// Whether a dotted key names a setting.
    pub fn knows(key: &str) -> bool {
        DECLARATIONS.contains_key(key)
    }

    /// Whether `key` is a switch that is on. It looks the key up, so it is for setting up, not for each request.
    pub fn is_on(&self, key: &str) -> bool {
        DECLARATIONS.get(key).is_some_and(|declaration| (declaration.get)(self) == "true")
    }

    /// Every setting, in the order of declaration, with any password masked.
    pub fn rows(&self) -> Vec<SettingRow> {
        let defaults = Self::default();
        let row = |(key, declaration): (&'static String, &&Declaration)| {
            let text = (declaration.get)(self);
            let off_default = text != (declaration.get)(&defaults);
            let unnamed = if off_default { SettingSource::WorkedOut } else { SettingSource::Default };
            let text = if declaration.is(Mark::MayHoldAPassword) { without_password(text) } else { text };
            SettingRow { key, text, source: self.named.get(key.as_str()).copied().unwrap_or(unnamed), off_default }
        };
        DECLARATIONS.iter().map(row).collect()
    }

    /// Whether a rate was named that will not be kept to.
    pub fn names_an_unused_rate(&self) -> bool {
        self.is_named("engine.mostRequestsPerMinute") && !self.engine.limit_the_rate
    }

    fn is_named(&self, key: &str) -> bool {
        self.named.contains_key(key)
    }

    /// The keys of a group's switches, with their names within it.
    pub(crate) fn switches(group: &str) -> impl Iterator<Item = (&'static str, String)> {
        let switches = DECLARATIONS.iter().filter(move |(_, each)| each.group == group && each.form == Form::Switch);
        switches.map(|(key, declaration)| (key.as_str(), declaration.name()))
    }
}

fn without_password(address: String) -> String {
    let Some((before, machine)) = address.rsplit_once('@') else { return address };
    let scheme = before.find("://").map_or("", |end| &before[..end + "://".len()]);
    format!("{scheme}REDACTED-AUTH@{machine}")
}
