//! Problems that somebody has accepted, and that so do not fail a run.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use restest_case::{TestCase, Trigger, TriggerClass};
use restest_checks::has_trigger;
use restest_messages::Finding;
use restest_openapi::Api;
use restest_report::{BaselineEntry, BaselineFacts, Problem, Report};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::files::{read_text, write_atomically};

const VERSION: u32 = 1;
const ID_LENGTH: usize = 12;

#[derive(Debug, Default)]
pub struct Baseline {
    file: String,
    entries: BTreeMap<String, BaselineEntry>,
    /// The operations that have a known problem, by check.
    operations: BTreeMap<String, BTreeSet<String>>,
}

#[derive(Debug, thiserror::Error)]
#[error("the baseline {file} cannot be used: {reason}")]
pub struct BaselineError {
    file: String,
    reason: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct BaselineFile {
    version: u32,
    problems: Vec<BaselineEntry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with `version` and `problems`")]
struct Marks {
    format_version: Option<IgnoredAny>,
}

impl Baseline {
    /// Reads a baseline file or an earlier `report.json`.
    pub fn read(path: &Path) -> Result<Self, BaselineError> {
        Self::from_file(path, |text| match is_a_report(text)? {
            true => {
                Ok(Report::from_json(text).map_err(|error| error.to_string())?.problems.iter().map(entry).collect())
            }
            false => entries_in(text),
        })
    }

    /// Reads a baseline file that will be written again. It need not exist yet.
    pub fn read_to_extend(path: &Path) -> Result<Self, BaselineError> {
        if !path.exists() {
            return Ok(Self::default());
        }
        Self::from_file(path, |text| match is_a_report(text)? {
            true => Err("it is a report, which must stay as it is; name another file".to_owned()),
            false => entries_in(text),
        })
    }

    fn from_file(path: &Path, parse: fn(&str) -> Result<Vec<BaselineEntry>, String>) -> Result<Self, BaselineError> {
        let file = path.display().to_string();
        let text = read_text(path).map_err(|error| error.to_string());
        match text.and_then(|text| parse(&text)) {
            Ok(entries) => {
                let mut baseline = Self { file, ..Self::default() };
                entries.into_iter().for_each(|entry| baseline.insert(entry));
                Ok(baseline)
            }
            Err(reason) => Err(BaselineError { file, reason }),
        }
    }

    fn insert(&mut self, entry: BaselineEntry) {
        self.operations.entry(entry.check.clone()).or_default().insert(entry.operation.clone());
        self.entries.entry(entry.id.clone()).or_insert(entry);
    }

    pub(crate) fn covers(&self, finding: &Finding) -> bool {
        let (id, family) = (finding.problem.to_string(), finding.family.to_string());
        [&id, &family].into_iter().filter_map(|it| self.entries.get(it)).any(|entry| entry.covers(&id, Some(&family)))
    }

    /// Whether a crash that the run had no time to look into has the message and the trigger of an entry.
    pub(crate) fn explains(&self, api: &Api, finding: &Finding, case: &TestCase) -> bool {
        let operation = &api.operation(case.operation).name;
        let is_it = |entry: &BaselineEntry, trigger: &Trigger| {
            entry.signature == format!("{}, on {trigger}", finding.signature) && has_trigger(api, case, trigger, true)
        };
        let mut entries = self.entries.values().filter(|entry| entry.operation == *operation);
        finding.kind.code == 100
            && finding.trigger.is_none()
            && entries.any(|entry| entry.trigger.as_ref().is_some_and(|trigger| is_it(entry, trigger)))
    }

    /// Whether it lists any problem that this check found in this operation.
    pub(crate) fn lists_any(&self, operation: &str, check: &str) -> bool {
        self.operations.get(check).is_some_and(|operations| operations.contains(operation))
    }

    /// False if it was listed already; its entry then stays as it is.
    pub fn accept(&mut self, problem: &Problem, reason: &str) -> bool {
        let is_new = !self.entries.contains_key(&problem.id);
        self.insert(BaselineEntry { reason: reason.to_owned(), ..entry(problem) });
        is_new
    }

    /// The entries that none of `problems` is.
    pub fn not_among(&self, problems: &[Problem]) -> Vec<BaselineEntry> {
        self.sorted().into_iter().filter(|entry| !entry.is_among(problems)).collect()
    }

    pub(crate) fn facts(&self, problems: &[Problem]) -> BaselineFacts {
        BaselineFacts { file: self.file.clone(), not_seen_again: self.not_among(problems) }
    }

    pub fn save(&self, path: &Path) -> io::Result<()> {
        let file = BaselineFile { version: VERSION, problems: self.sorted() };
        write_atomically(path, |out| writeln!(out, "{}", serde_json::to_string_pretty(&file)?))
    }

    fn sorted(&self) -> Vec<BaselineEntry> {
        let mut entries: Vec<_> = self.entries.values().cloned().collect();
        entries.sort_by(|a, b| (&a.operation, &a.check).cmp(&(&b.operation, &b.check)));
        entries
    }
}

fn entry(problem: &Problem) -> BaselineEntry {
    // A report without evidence is of release 0.1.0, whose problems were whole families.
    let is_a_server_error = matches!(problem.kind.code, 100 | 121) && problem.evidence.is_some();
    let unknown = is_a_server_error.then(|| Trigger::of_no_value(TriggerClass::Unknown));
    BaselineEntry {
        id: problem.id.clone(),
        operation: problem.operation.clone(),
        check: problem.check.clone(),
        signature: problem.signature.clone(),
        trigger: problem.set_off_by.clone().or(unknown),
        reason: String::new(),
    }
}

fn is_a_report(text: &str) -> Result<bool, String> {
    if text.trim().is_empty() {
        return Ok(false);
    }
    let marks = serde_json::from_str::<Marks>(text).map_err(|error| format!("it must be JSON: {error}"))?;
    Ok(marks.format_version.is_some())
}

fn entries_in(text: &str) -> Result<Vec<BaselineEntry>, String> {
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let file: BaselineFile = serde_json::from_str(text).map_err(|error| error.to_string())?;
    if file.version != VERSION {
        return Err(format!("it has the version {}, and this restest reads version {VERSION}", file.version));
    }
    file.problems.into_iter().map(tidied).collect()
}

fn tidied(entry: BaselineEntry) -> Result<BaselineEntry, String> {
    let id = entry.id.trim().to_ascii_lowercase();
    if id.len() != ID_LENGTH || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(format!("`{}` is not a problem's id, which has {ID_LENGTH} hexadecimal digits", id.escape_debug()));
    }
    let (operation, check) = (entry.operation.trim().to_owned(), entry.check.trim().to_owned());
    Ok(BaselineEntry { id, operation, check, ..entry })
}
