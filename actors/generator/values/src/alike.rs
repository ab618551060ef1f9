//! A new value that looks like a given one.

use restest_run::Pcg;
use serde_json::Value;

use crate::draw::{DIGITS, HEX, LOWER, UPPER, between, pick};

/// Another value of the same make, so that it keeps to rules that the document does not state.
pub(crate) fn alike(old: &Value, rng: &mut Pcg) -> Option<Value> {
    let Value::String(text) = old else {
        return old.as_i64()?.checked_add(i64::try_from(between(1, 1_000_000, rng)).ok()?).map(Value::from);
    };
    let runs = text.split(|character: char| !character.is_ascii_alphanumeric());
    let run = runs.rev().filter(|run| *run != "example").max_by_key(|run| run.len()).filter(|run| run.len() > 2)?;
    let letters = if run.bytes().all(|byte| byte.is_ascii_hexdigit()) { &HEX[10..] } else { LOWER };
    // The start of a long number tends to be a fixed prefix.
    let run = if run.len() > 8 && run.bytes().all(|byte| byte.is_ascii_digit()) { &run[4..] } else { run };
    let scrambled = run.bytes().filter_map(|byte| match byte {
        b'0'..=b'9' => pick(DIGITS, rng),
        b'A'..=b'Z' => pick(&UPPER[..letters.len()], rng),
        _ => pick(letters, rng),
    });
    let scrambled: String = scrambled.map(|byte| char::from(*byte)).collect();
    // Any other change to an address could leave the reserved ranges.
    let is_address = text.parse::<std::net::IpAddr>().is_ok() || text.starts_with(['+']) || text.contains("192.0.2.");
    (!is_address && !matches!(run, "com" | "https")).then(|| text.replacen(run, &scrambled, 1).into())
}
