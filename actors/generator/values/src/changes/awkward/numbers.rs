//! Awkward numbers.

use restest_openapi::Location;
use restest_run::Pcg;
use restest_schema::JsonType;
use serde_json::Value;

use crate::changes::edit::Edit;
use crate::changes::raw;
use crate::changes::survey::{Scene, Site};
use crate::draw::{between, one_of, pick};

const USUAL: &[i64] = &[0, 0, -1, -1, -2, -100, i64::MAX, i64::MAX, i64::MIN];
const EDGES: &[i64] = &[
    128,
    256,
    32_768,
    65_536,
    1_000_000,
    2_147_483_647,
    2_147_483_648,
    -2_147_483_648,
    -2_147_483_649,
    4_294_967_296,
    // The first second of the year 10000, the last before the year 1, and the first that nanoseconds overflow.
    253_402_300_800,
    -62_135_596_801,
    9_223_372_037,
    9_007_199_254_740_993,
    i64::MAX - 1,
    i64::MAX / 2 + 1,
];
const PAST_64_BITS: &[&str] = &["18446744073709551616", "-9223372036854775809", "1000000000000000000000000000000"];
const FRACTIONS: &[f64] = &[1e308, -1e308, 1e-320, 1e-9, -0.0, -0.5, 0.1 + 0.2, 3.5e38, 1e18, 1e15 + 0.5];

pub(super) fn extreme(site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Edit> {
    let value: Value = match between(0, 11, rng) {
        0..=3 if site.json_type() == Some(JsonType::Number) => (*pick(FRACTIONS, rng)?).into(),
        0 | 4 => (*pick(&[1 << 63, u64::MAX], rng)?).into(),
        5 if scene.is_in_json(site) => raw::token(one_of(PAST_64_BITS, rng)),
        5 => one_of(PAST_64_BITS, rng).into(),
        6..=8 => (*pick(EDGES, rng)?).into(),
        _ => (*pick(USUAL, rng)?).into(),
    };
    Some(Edit::Put(value))
}

/// Next to the present number: an index off its end, somebody else's identifier. No write is aimed at one.
pub(super) fn neighbour(site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Edit> {
    let present =
        site.value?.as_i64().filter(|_| site.place.location != Location::Path || scene.operation.method.is_safe())?;
    let neighbours =
        [present.checked_add(1), present.checked_sub(1), present.checked_neg(), present.checked_add(1_000)];
    Some(Edit::Put((*pick(&neighbours, rng)?)?.into()))
}
