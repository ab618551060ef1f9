//! The kind that a sample value is of.

use std::sync::LazyLock;

use regex::Regex;

use super::catalogue::named;
use super::kind::ValueKind;

/// The first that fits wins.
const FORMS: [(&str, &str); 9] = [
    ("ipv4", r"\d{1,3}(\.\d{1,3}){3}"),
    ("cidr", r"\d{1,3}(\.\d{1,3}){3}/\d+"),
    ("host-and-port", r"[\w.-]+\.\w+:\d+"),
    ("uri", r"[a-z][\w+.-]*://(?u:.*)"),
    ("email", r"(?u:.+@.+)"),
    ("phone", r"\+[\d ()-]{7,}"),
    ("absolute-hostname", r"([\w*-]+\.)+[a-z]{2,}\."),
    ("file-name", r"[\w-]+\.(txt|json|ya?ml|xml|csv|png|jpe?g|pdf|html|zip|gz)"),
    ("hostname", r"([\w*-]+\.)+[a-z]{2,}"),
];

static PATTERNS: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
    FORMS.iter().filter_map(|(kind, form)| Some((*kind, Regex::new(&format!("(?i-u)^{form}$")).ok()?))).collect()
});

/// Some for an address, which could be somebody's real one, so that only its kind may be used.
pub(crate) fn kind_of(sample: &str) -> Option<&'static ValueKind> {
    named(PATTERNS.iter().find(|(_, pattern)| pattern.is_match(sample))?.0)
}
