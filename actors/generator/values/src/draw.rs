//! Small random choices.

use rand::RngExt;
use restest_run::Pcg;

pub(crate) const LOWER: &[u8] = b"abcdefghijklmnopqrstuvwxyz";
pub(crate) const UPPER: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ";
pub(crate) const DIGITS: &[u8] = b"0123456789";
pub(crate) const HEX: &[u8] = b"0123456789abcdef";
const LOWER_AND_DIGITS: &[u8] = b"abcdefghijklmnopqrstuvwxyz0123456789";

/// Ten characters of the largest alphabet use up 52 of a draw's 64 bits.
const CHARACTERS_PER_DRAW: usize = 10;

pub(crate) fn chance(probability: f64, rng: &mut Pcg) -> bool {
    rng.random::<f64>() < probability
}

/// From `low` to `high`, both included; `low` if there is nothing between them.
pub(crate) fn between(low: usize, high: usize, rng: &mut Pcg) -> usize {
    if high <= low { low } else { rng.random_range(low..=high) }
}

pub(crate) fn pick<'a, T>(items: &'a [T], rng: &mut Pcg) -> Option<&'a T> {
    items.get(between(0, items.len().saturating_sub(1), rng))
}

pub(crate) fn one_of(texts: &[&'static str], rng: &mut Pcg) -> &'static str {
    pick(texts, rng).copied().unwrap_or_default()
}

/// An index, each as likely as its weight. None if all weigh nothing.
pub(crate) fn weighted(weights: impl Iterator<Item = usize> + Clone, rng: &mut Pcg) -> Option<usize> {
    let drawn = between(1, weights.clone().sum(), rng);
    let mut sums = weights.scan(0, |sum, weight| {
        *sum += weight;
        Some(*sum)
    });
    sums.position(|sum| sum >= drawn)
}

/// Every index below `count` once, from a random one on.
pub(crate) fn rotation(count: usize, rng: &mut Pcg) -> impl Iterator<Item = usize> + use<> {
    let start = between(0, count.saturating_sub(1), rng);
    (start..count).chain(0..start)
}

pub(crate) fn characters(alphabet: &[u8], length: usize, rng: &mut Pcg) -> String {
    let mut text = String::with_capacity(length);
    push_characters(&mut text, alphabet, length, rng);
    text
}

/// Oversized texts have thousands of characters, so one draw is read as a fraction that gives several digits.
fn push_characters(text: &mut String, alphabet: &[u8], count: usize, rng: &mut Pcg) {
    let mut fraction = 0_u64;
    for position in 0..count {
        if position % CHARACTERS_PER_DRAW == 0 {
            fraction = rng.random();
        }
        let scaled = u128::from(fraction) * alphabet.len() as u128;
        fraction = scaled as u64;
        text.extend(alphabet.get((scaled >> 64) as usize).map(|byte| char::from(*byte)));
    }
}

/// Lower-case letters and digits that start with a letter: fit for a name, a slug or a header.
pub(crate) fn word_of(length: usize, rng: &mut Pcg) -> String {
    let mut word = String::with_capacity(length);
    push_characters(&mut word, LOWER, length.min(1), rng);
    push_characters(&mut word, LOWER_AND_DIGITS, length.saturating_sub(1), rng);
    word
}

/// A word that is long enough to be unique.
pub(crate) fn word(rng: &mut Pcg) -> String {
    word_of(between(8, 10, rng), rng)
}
