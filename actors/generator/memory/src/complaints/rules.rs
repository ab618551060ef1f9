//! The rule that a sentence of a refusal states.

use std::sync::LazyLock;

use regex::Regex;
use restest_case::MASK;
use serde_json::Value;

const MOST_CHOICES: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Rule {
    Required,
    /// The field must not be sent, or not together with another.
    Unwelcome,
    AlreadyExists,
    NotFound,
    /// It says what a good value looks like.
    Wants(Hint),
    Unclear,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Hint {
    OneOf(Vec<Value>),
    /// A format, or another kind of value that can be invented by name.
    Format(&'static str),
    Pattern(String),
    /// Limits on a number, or on the length of a text or a list.
    Between(Option<f64>, Option<f64>),
}

impl Hint {
    /// None for a format that no refusal could have asked for.
    pub fn format_named(name: &str) -> Option<Self> {
        KINDS.iter().find(|(_, kind)| *kind == name).map(|(_, kind)| Self::Format(kind))
    }
}

/// Phrases, and the kind of value that they ask for. The first that is found wins.
const KINDS: &[(&[&str], &str)] = &[
    (&["uuid", "guid", "36 char"], "uuid"),
    (&["email", "e-mail"], "email"),
    (&["base64", "base 64", "base-64"], "base64"),
    (&["cidr"], "cidr"),
    (&["trailing dot", "end with a dot", "not canonical", "fully qualified"], "absolute-hostname"),
    (&["valid hostname", "valid host name", "valid domain", "fqdn"], "hostname"),
    (&["valid phone", "e.164"], "phone"),
    (&["objectid", "24 char"], "object-id"),
    (&["ipv6"], "ipv6"),
    (&["iso 4217"], "currency"),
    (&["iso 3166"], "country"),
    (&["ip address", "ipv4", "valid ip"], "ipv4"),
    (&["timezone", "time zone"], "timezone"),
    (&["cron"], "cron"),
    (
        &[
            "datetime",
            "date-time",
            "date time",
            "rfc3339",
            "rfc 3339",
            "iso 8601",
            "iso8601",
            "parsing time",
            "timestamp",
            "instant",
        ],
        "date-time",
    ),
    (&["localdate", "yyyy-mm-dd", "valid date", "invalid date", "type date"], "date"),
    (&["timedelta"], "duration"),
    (&["duration"], "short-duration"),
    (&["color", "colour"], "color"),
    (&["semver", "semantic version"], "semver"),
    (&["hexadecimal", "hex string", "hex-encoded", "hex encoded", "invalid hex"], "hex"),
    (&[" url", " uri", "'url'", "scheme"], "uri"),
    (&["valid json", "json string", "json not valid", "not json", "by json", "as json", "parse json"], "json"),
    (&["uppercase", "upper case", "special char", "too weak", "complexity"], "password"),
    (&["lowercase", "alphanumeric", "alphadash", "slug", "only contain"], "slug"),
    (
        &["integer", "parseint", "parseuint", "atoi", "valid number", "numeric", "a number", "type int", "type uint"],
        "integer",
    ),
    (&["boolean", "parsebool", "type bool"], "boolean"),
];

const UNWELCOME: &[&str] = &[
    "unknown field",
    "unrecognized",
    "unrecognised",
    "unknown key",
    "unknown param",
    "extra input",
    "extra field",
    "not permitted",
    "additional propert",
    "should not exist",
    "unexpected field",
    "unexpected propert",
    "read-only",
    "read only",
    "mutually exclusive",
    "only one of",
    "not both",
    "together",
    "at the same time",
    "not applicable",
    "cannot specify",
    "can not specify",
    "cannot be set",
    "can't be set",
    "cannot be used",
    "cannot be specified",
    "must not be set",
    "must not be specified",
    "must be empty",
    "must be null",
    "cannot be changed",
    "cannot be modified",
    "immutable",
    "cannot both",
    "cannot provide",
];
const ALREADY_EXISTS: &[&str] = &["already", "duplicate", "unique", "is taken", "been taken", "in use", "exists with"];
const NOT_FOUND: &[&str] = &[
    "not found",
    "not exist",
    "n't exist",
    "no such",
    "could not find",
    "couldn't find",
    "cannot find",
    "unable to find",
    "foreign key",
    "must exist",
    "not be found",
    "not present in",
    "nonexistent",
    "non-existent",
    "no existing",
    "failed to find",
];
const REQUIRED: &[&str] = &[
    "required",
    "missing",
    "be blank",
    "be empty",
    "not be null",
    "cannot be null",
    "not-null",
    "is empty",
    "non-empty",
    "must provide",
    "must specify",
    "must supply",
    "must be specified",
    "must be provided",
    "must be set",
    "must be present",
    "must be supplied",
    "not provided",
    "not present",
    "must be given",
    "been provided",
    "been specified",
    "been set",
    "no value",
    "not specified",
    "not set",
    "must include",
    "must have a",
    "mandatory",
    "requires",
    "need to",
    "needs a",
    "no data",
    "empty ",
    "at least one",
    "exactly one",
];

fn compiled(pattern: &str) -> Option<Regex> {
    Regex::new(pattern).ok()
}

static LIST: LazyLock<Option<Regex>> = LazyLock::new(|| {
    compiled(concat!(
        r"(?i-u:one of(?: the following)?(?: values)?|\b(?:valid|allowed|accepted|supported|possible|available|permitted) ",
        r"\w+(?: are| include|:)|enum class:|must be either|(?:should be|must be|expected|can only be)(?: set to)?(?: either)? ?(['`\x22]))(.*)"
    ))
});
static QUOTED: LazyLock<Option<Regex>> = LazyLock::new(|| compiled(r#"['"`]([^'"`,]{1,60})['"`]"#));
static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    compiled(r#"(?i-u:match(?:es)?|pattern|regexp?|expression)[^'"`/^]{0,24}['"`/]?(\^.*\$|[^'"`]*[\[\\][^'"`]*)"#)
});
static LIMIT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    compiled(concat!(
        r"(?i-u)(between|at least|at most|no more than|no less than|more than|greater than|less than|fewer than|longer than|",
        r"shorter than|exceeds?|minimum|maximum|exactly|>=|<=|>|<)[a-z :=(]{0,24}(-?\d+(?:\.\d+)?)(?:[a-z ]{1,12}(-?\d+(?:\.\d+)?))?"
    ))
});

impl Rule {
    pub(super) fn of(text: &str) -> Self {
        let lower = text.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
        let kind = || KINDS.iter().find(|(phrases, _)| says(phrases)).map(|(_, kind)| Hint::Format(kind));
        let demands_a_field = says(REQUIRED) && !says(&["at least 1", "must match"]);
        if says(UNWELCOME) {
            Self::Unwelcome
        } else if says(ALREADY_EXISTS) {
            Self::AlreadyExists
        } else if says(NOT_FOUND) {
            Self::NotFound
        } else if let Some(hint) = limits(&lower).or_else(|| pattern(text)) {
            Self::Wants(hint)
        } else if demands_a_field {
            Self::Required
        } else {
            choices(text).or_else(kind).map_or(Self::Unclear, Self::Wants)
        }
    }
}

fn choices(text: &str) -> Option<Hint> {
    let found = LIST.as_ref()?.captures(text)?;
    let rest = &text[found.get(1).or(found.get(2))?.start()..];
    let rest = [" but ", " got ", " received ", " at line ", " found "]
        .iter()
        .fold(rest, |rest, end| rest.split(end).next().unwrap_or(rest));
    let mut words: Vec<&str> =
        QUOTED.as_ref()?.captures_iter(rest).filter_map(|one| Some(one.get(1)?.as_str())).collect();
    if words.is_empty() {
        let list = rest.split([']', ')']).next()?.rsplit(['[', '(', ':']).next()?;
        let parts = list.split([',', '|', ' ']).map(|word| word.trim_end_matches('.'));
        words = parts.filter(|word| !["", "or", "and"].contains(word)).collect();
        let is_prose = words.len() > 3 && !rest.contains([',', '|', '[']);
        words.retain(|_| !is_prose);
    }
    words.retain(|word| !word.contains(MASK));
    words.truncate(MOST_CHOICES);
    (!words.is_empty()).then(|| Hint::OneOf(words.into_iter().map(Value::from).collect()))
}

fn pattern(text: &str) -> Option<Hint> {
    Some(Hint::Pattern(PATTERN.as_ref()?.captures(text)?.get(1)?.as_str().to_owned()))
}

fn limits(lower: &str) -> Option<Hint> {
    if lower.contains("positive") || lower.contains("than zero") {
        return Some(Hint::Between(Some(1.0), None));
    }
    let found = LIMIT.as_ref()?.captures(lower)?;
    let number = |group| found.get(group)?.as_str().parse::<f64>().ok();
    let (phrase, limit) = (found.get(1)?, number(2)?);
    let before = &lower[..phrase.start()];
    // "must be less than 5" and "cannot be less than 5" point opposite ways, as do "must be" and "is".
    let states_the_fault = ["not ", "n't ", "never "].iter().any(|word| before.contains(word))
        || !["must", "should", "ensure", "expected", "has to", "need"].iter().any(|word| before.contains(word));
    let (above, below) = (Hint::Between(Some(limit + 1.0), None), Hint::Between(None, Some(limit - 1.0)));
    let (from, up_to) = (Hint::Between(Some(limit), None), Hint::Between(None, Some(limit)));
    Some(match (phrase.as_str(), states_the_fault) {
        ("between", _) => Hint::Between(Some(limit), number(3)),
        ("exactly", _) => Hint::Between(Some(limit), Some(limit)),
        ("at least" | "no less than" | "minimum" | ">=", _) => from,
        ("at most" | "no more than" | "maximum" | "<=" | "exceed" | "exceeds", _) => up_to,
        ("less than" | "fewer than" | "shorter than" | "<", true) => from,
        ("less than" | "fewer than" | "shorter than" | "<", false) if found[0].contains("equal") => up_to,
        ("less than" | "fewer than" | "shorter than" | "<", false) => below,
        (_, true) => up_to,
        (_, false) if found[0].contains("equal") => from,
        (_, false) => above,
    })
}
