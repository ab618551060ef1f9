//! Values without what two sound servers differ in: addresses, clocks and ids.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use restest_case::Allowance;
use restest_resources::{Class, Name, words_of};
use restest_run::Run;
use serde_json::Value;

/// A moment that is nearer than this to the run's start may have been read from a clock.
const NEAR_SECONDS: f64 = 400.0 * 86_400.0;
const STOPWATCHES: [&str; 6] = ["took", "elapsed", "latency", "uptime", "processing", "runtime"];
const SPANS: [&str; 7] = ["time", "duration", "delta", "age", "seconds", "lag", "lateness"];
/// Fields that say who is signed in.
const AUTHORS: [&str; 8] = ["owner", "author", "creator", "user", "member", "account", "principal", "by"];

const NOISES: [Allowance; 3] = [Allowance::Address, Allowance::Clock, Allowance::Id];

type Pattern = LazyLock<Option<Regex>>;

static ADDRESS: Pattern =
    LazyLock::new(|| Regex::new(r#"(?-u:://[\w.@:\[\]-]+|\b(?:localhost|\d{1,3}(?:\.\d{1,3}){3})(?::\d+)?)"#).ok());
/// The zone stays, as it is part of the format.
static MOMENT: Pattern = LazyLock::new(|| {
    Regex::new(r"(?-u)(?:(\d{4})-\d\d-\d\d[T ]|\w{3}, \d\d \w{3} (\d{4}) )\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?").ok()
});
static NUMBER: Pattern = LazyLock::new(|| Regex::new(r"[0-9]+").ok());
static OPAQUE: Pattern =
    LazyLock::new(|| Regex::new(r"(?i-u)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16,}").ok());

pub(crate) struct Steady {
    now: f64,
    year: i16,
    /// The two base addresses and their hosts, the longest first.
    addresses: Vec<String>,
    logins: Vec<String>,
    has_other_users: bool,
}

impl Steady {
    pub fn new(new: &Run, old: &Run, has_other_users: bool) -> Self {
        let with_host = |base: &String| {
            let host = base.split('/').nth(2).unwrap_or_default();
            [base.clone(), host.to_owned(), host.split(':').next().unwrap_or_default().to_owned()]
        };
        let mut addresses: Vec<_> = [&new.base_url, &old.base_url].into_iter().flat_map(with_host).collect();
        addresses.retain(|address| address.contains(['.', ':', '-']));
        addresses.sort_by_key(|address| usize::MAX - address.len());
        let logins = |run: &Run| Vec::from_iter(run.roster.users.iter().filter_map(|user| user.login.clone()));
        let (logins, old_logins) = (logins(new), logins(old));
        Self {
            now: new.started_at.as_second() as f64,
            year: new.started_at.strftime("%Y").to_string().parse().unwrap_or_default(),
            addresses,
            has_other_users: has_other_users || logins != old_logins,
            logins: if logins == old_logins { Vec::new() } else { [logins, old_logins].concat() },
        }
    }

    /// Why two values of the field `key` may differ, if they may.
    pub fn excuse(&self, key: &str, old: &Value, new: &Value) -> Option<Allowance> {
        let (words, mut texts) = (words_of(key), [old, new].map(text_of));
        NOISES.into_iter().find(|noise| {
            texts = [(old, &texts[0]), (new, &texts[1])].map(|(it, text)| self.without(*noise, key, &words, it, text));
            texts[0] == texts[1]
        })
    }

    /// The same for two values that differ only in noise. The order of fields and items is left out too.
    pub fn form(&self, key: &str, value: &Value) -> String {
        let joined = |mut parts: Vec<String>| {
            parts.sort();
            format!("[{}]", parts.join(","))
        };
        match value {
            Value::Array(items) => joined(items.iter().map(|item| self.form(key, item)).collect()),
            Value::Object(fields) => {
                joined(fields.iter().map(|(key, field)| format!("{key}:{}", self.form(key, field))).collect())
            }
            _ => {
                let words = words_of(key);
                NOISES.into_iter().fold(text_of(value), |text, noise| self.without(noise, key, &words, value, &text))
            }
        }
    }

    pub fn is_a_clock(&self, value: &Value) -> bool {
        let text = text_of(value);
        self.without(Allowance::Clock, "", &[], value, &text) != text
    }

    fn without(&self, noise: Allowance, key: &str, words: &[String], value: &Value, text: &str) -> String {
        let is_called = |names: &[&str]| words.iter().any(|word| names.contains(&word.as_str()));
        match noise {
            _ if value.is_null() || value.is_boolean() => text.to_owned(),
            Allowance::Address if is_called(&["port", "hostname"]) => "<address>".to_owned(),
            Allowance::Address => {
                let text = self.addresses.iter().fold(text.to_owned(), |text, it| text.replace(it, "<address>"));
                replaced(&ADDRESS, &text, |_| Some("<address>")).into_owned()
            }
            Allowance::Clock if is_called(&STOPWATCHES) && text.contains(|it: char| it.is_ascii_digit()) => {
                "<clock>".to_owned()
            }
            Allowance::Clock if is_called(&SPANS) && is_measured(value) => "<clock>".to_owned(),
            Allowance::Clock if value.as_f64().is_some_and(|number| self.is_near(number)) => "<clock>".to_owned(),
            Allowance::Clock => {
                let text = replaced(&MOMENT, text, |found| {
                    let year: i16 = found.get(1).or(found.get(2))?.as_str().parse().ok()?;
                    (year.abs_diff(self.year) <= 1).then_some("<clock>")
                });
                let is_a_bare_number = text.trim_matches('"').parse().is_ok_and(|number| self.is_near(number));
                if is_a_bare_number { "<clock>".to_owned() } else { text.into_owned() }
            }
            _ if Name::of(key).class == Class::Id || (self.has_other_users && is_called(&AUTHORS)) => "<id>".to_owned(),
            _ => {
                let text = self.logins.iter().fold(text.to_owned(), |text, login| text.replace(login, "<id>"));
                let text = replaced(&OPAQUE, &text, |_| Some("<id>"));
                let is_a_link = text.starts_with('/') || text.contains("<address>");
                replaced(&NUMBER, &text, |_| is_a_link.then_some("<id>")).into_owned()
            }
        }
    }

    /// As seconds, milliseconds, microseconds or nanoseconds since 1970.
    fn is_near(&self, number: f64) -> bool {
        [1.0, 1e3, 1e6, 1e9].iter().any(|unit| (number / unit - self.now).abs() < NEAR_SECONDS)
    }
}

/// The UUIDs and hashes in a text.
pub(crate) fn opaque_parts(text: &str) -> impl Iterator<Item = &str> {
    OPAQUE.iter().flat_map(move |pattern| pattern.find_iter(text)).map(|found| found.as_str())
}

/// Nobody sets a span to three decimal places.
fn is_measured(value: &Value) -> bool {
    value.is_number() && value.to_string().split_once('.').is_some_and(|(_, decimals)| decimals.len() > 2)
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn replaced<'a>(pattern: &Pattern, text: &'a str, by: impl Fn(&Captures) -> Option<&'static str>) -> Cow<'a, str> {
    let Some(pattern) = pattern.as_ref() else { return text.into() };
    pattern.replace_all(text, |found: &Captures| by(found).unwrap_or(&found[0]).to_owned())
}
