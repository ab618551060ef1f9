//! The kinds that take more than a template.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rand::RngExt;
use restest_run::Pcg;

use crate::draw::{DIGITS, LOWER, UPPER, between, chance, characters, word, word_of};

/// Fixed years, as nothing drawn may depend on the clock.
const PAST: (usize, usize) = (2015, 2024);
const FUTURE: (usize, usize) = (2032, 2037);

fn date_in((first, last): (usize, usize), rng: &mut Pcg) -> String {
    format!("{}-{:02}-{:02}", between(first, last, rng), between(1, 12, rng), between(1, 28, rng))
}

pub(super) fn past_date(rng: &mut Pcg) -> String {
    date_in(PAST, rng)
}

pub(super) fn future_date(rng: &mut Pcg) -> String {
    date_in(FUTURE, rng)
}

pub(super) fn birth_date(rng: &mut Pcg) -> String {
    date_in((1960, 2000), rng)
}

pub(super) fn date(rng: &mut Pcg) -> String {
    date_in(if chance(0.5, rng) { PAST } else { FUTURE }, rng)
}

pub(super) fn local_time(rng: &mut Pcg) -> String {
    format!("{:02}:{:02}:{:02}", between(0, 23, rng), between(0, 59, rng), between(0, 59, rng))
}

pub(super) fn at_some_time(date: String, rng: &mut Pcg) -> String {
    format!("{date}T{}Z", local_time(rng))
}

/// Long, and with every class of character that password rules ask for.
pub(super) fn password(rng: &mut Pcg) -> String {
    [characters(UPPER, 2, rng), characters(LOWER, 7, rng), "!".to_owned(), characters(DIGITS, 3, rng), word_of(3, rng)]
        .concat()
}

/// Of a length that needs no padding, so that every alphabet's decoder takes it.
pub(super) fn base64(rng: &mut Pcg) -> String {
    STANDARD.encode(word_of(12, rng))
}

pub(super) fn picture(_: &mut Pcg) -> String {
    STANDARD.encode(restest_wire::PICTURE)
}

pub(super) fn isbn(rng: &mut Pcg) -> String {
    let digits = "978".to_owned() + &characters(DIGITS, 9, rng);
    let sum: u32 =
        digits.bytes().zip([1, 3].into_iter().cycle()).map(|(digit, weight)| u32::from(digit - b'0') * weight).sum();
    format!("{digits}{}", (10 - sum % 10) % 10)
}

pub(super) fn colour(rng: &mut Pcg) -> String {
    format!("#{:06x}", between(0, 0xff_ffff, rng))
}

pub(super) fn personal_name(rng: &mut Pcg) -> String {
    characters(UPPER, 1, rng) + &characters(LOWER, 7, rng)
}

/// The fixed start of an Ed25519 public key in some format, then the key.
fn public_key(start: &[u8], rng: &mut Pcg) -> String {
    STANDARD.encode([start, &rng.random::<[u8; 32]>()].concat())
}

pub(super) fn ssh_key(rng: &mut Pcg) -> String {
    format!("ssh-ed25519 {} {}", public_key(b"\0\0\0\x0bssh-ed25519\0\0\0\x20", rng), word(rng))
}

pub(super) fn pem_key(rng: &mut Pcg) -> String {
    let key = public_key(b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00", rng);
    format!("-----BEGIN PUBLIC KEY-----\n{key}\n-----END PUBLIC KEY-----\n")
}

/// Well-formed, and signed with nothing that any server knows.
pub(super) fn jwt(rng: &mut Pcg) -> String {
    let part = |text: &str| base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(text);
    let claims = format!(r#"{{"sub":"{}"}}"#, word(rng));
    [part(r#"{"alg":"HS256","typ":"JWT"}"#), part(&claims), part(&word_of(32, rng))].join(".")
}
