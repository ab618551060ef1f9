//! What one run has learned to be secret.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use restest_case::{Interaction, Reply, Spot, TestCase};
use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::escapes::layers;
use crate::fields::Names;
use crate::mask::from_utf_16;
use crate::values::{LONGEST, SHORTEST, Values};
use crate::{MASKED, Mask, spellings};

const MOST_INVENTED: usize = 100_000;

pub struct Secrets {
    pub(crate) names: Names,
    /// The API's address, which no reply can make a secret.
    address: String,
    /// Its key is never written, so a hash gives nothing away.
    pub(crate) hasher: RandomState,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    values: Values,
    /// Apart, so that they do not crowd the values out.
    spellings: Values,
    count: u64,
    /// Hashes of texts that the run made up. The API may show them as passwords, but a replay must send them again.
    invented: FxHashSet<u64>,
}

/// A text in a masked field.
struct Candidate {
    text: String,
    is_the_secret: bool,
}

impl Secrets {
    pub fn new(masked_names: &[String], address: &str) -> Self {
        let (names, address) = (Names::new(masked_names), address.to_owned());
        Self { names, address, hasher: RandomState::new(), known: Mutex::default() }
    }

    /// Call it for every exchange, before anything about it is written.
    pub fn learn_from(&self, interaction: &Interaction) {
        let (request, candidates) = (&interaction.request, self.candidates(interaction));
        let sent = [request.url.as_bytes(), request.body.as_deref().unwrap_or_default()];
        if candidates.is_empty() && !sent.iter().any(|text| self.names.occur_in(text)) {
            return;
        }
        let mut known = self.known();
        if known.invented.len() > MOST_INVENTED {
            known.invented.clear();
        }
        known.invented.extend(invented_in(&interaction.case).iter().map(|text| self.hasher.hash_one(text)));
        candidates.iter().for_each(|candidate| known.add(candidate));
    }

    /// For a secret that was found in some other way. One that could be an ordinary word is not kept.
    pub fn learn(&self, secret: &str) {
        self.known().add(&Candidate { text: secret.to_owned(), is_the_secret: true });
    }

    /// It grows with each new secret.
    pub fn count(&self) -> u64 {
        self.known().count
    }

    /// Hides the secrets that are known.
    pub fn mask(&self) -> Mask<'_> {
        Mask::new(self, Values::default())
    }

    /// Also hides the values that `case` took from masked fields, however plain they are.
    pub fn mask_for_request(&self, case: &TestCase) -> Mask<'_> {
        Mask::new(self, self.taken_by(case))
    }

    /// Also hides the values of the reply's own masked fields, however plain they are.
    pub fn mask_for(&self, interaction: &Interaction) -> Mask<'_> {
        let mut own = self.taken_by(&interaction.case);
        self.candidates(interaction).iter().for_each(|candidate| _ = own.insert(candidate.text.as_bytes()));
        Mask::new(self, own)
    }

    pub(crate) fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        let known = self.known();
        [known.values.find(text), known.spellings.find(text)].concat()
    }

    fn taken_by(&self, case: &TestCase) -> Values {
        let mut taken = Values::default();
        for derivation in &case.derivations {
            let (Spot::ReplyBody(source) | Spot::ReplyBodySegment(source) | Spot::ReplyHeader(source)) =
                &derivation.from.spot
            else {
                continue;
            };
            if self.names.occur_in(source.as_bytes()) {
                let texts = case.value_at(&derivation.place).map(texts_in).unwrap_or_default();
                texts.iter().for_each(|text| _ = taken.insert(text.as_bytes()));
            }
        }
        taken
    }

    fn candidates(&self, interaction: &Interaction) -> Vec<Candidate> {
        let mut candidates = interaction.reply().map(|reply| self.texts_of_fields(reply)).unwrap_or_default();
        if !candidates.is_empty() {
            let (invented, known) = (invented_in(&interaction.case), self.known());
            candidates.retain(|Candidate { text, .. }| {
                let is_the_runs_own = known.invented.contains(&self.hasher.hash_one(text))
                    || invented.iter().chain([&self.address.as_str()]).any(|own| own.contains(text));
                !is_the_runs_own && !text.contains(MASKED)
            });
        }
        candidates
    }

    fn texts_of_fields(&self, reply: &Reply) -> Vec<Candidate> {
        let mut found = Vec::new();
        for (name, value) in &reply.headers {
            if let Some(is_the_secret) = self.names.cover(name.as_ref()) {
                let value = String::from_utf8_lossy(value.as_bytes());
                let cookie =
                    value.split(';').next().and_then(|pair| pair.split_once('=')).filter(|_| name == "set-cookie");
                add_texts(cookie.map_or(&*value, |(_, value)| value).as_bytes(), is_the_secret, &mut found);
            }
        }
        let wide = from_utf_16(&reply.body);
        let body = wide.as_ref().map_or(&reply.body[..], String::as_bytes);
        for text in reply.headers.values().map(AsRef::as_ref).chain([body]) {
            for field in self.names.fields_in(text) {
                add_texts(&text[field.range], field.is_the_secret, &mut found);
            }
        }
        found
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Secrets").finish_non_exhaustive()
    }
}

impl Known {
    fn add(&mut self, candidate: &Candidate) {
        if candidate.is_distinctive() && self.values.insert(candidate.text.as_bytes()) {
            spellings(&candidate.text).iter().for_each(|spelling| _ = self.spellings.insert(spelling));
            self.count += 1;
        }
    }
}

impl Candidate {
    /// Whether it can be hidden everywhere without taking words, messages or dates with it.
    fn is_distinctive(&self) -> bool {
        let text = self.text.as_bytes();
        let count = |wanted: fn(&u8) -> bool| text.iter().filter(|byte| wanted(byte)).count();
        let (digits, capitals, small) =
            (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase), count(u8::is_ascii_lowercase));
        let has_symbols = count(|byte| byte.is_ascii_punctuation() && !b"_-.".contains(byte)) > 0;
        let is_a_date = matches!(text, [b'1' | b'2', _, _, _, b'-', _, _, b'-', ..]) && capitals + small <= 2;
        // A key file is longer than any message.
        let is_a_sentence = count(u8::is_ascii_whitespace) > 0 && text.len() < 200;
        let is_no_word = match self.is_the_secret {
            true => digits > 0 || text.len() >= 16 || (has_symbols && small > 0) || capitals.min(small) >= 3,
            false => text.len() >= 16 && digits >= 2 && capitals + small >= 3,
        };
        (8..=LONGEST).contains(&text.len()) && is_no_word && !is_a_date && !is_a_sentence
    }
}

/// The texts in a field's value, which may hold JSON or XML of its own, as written and without their escapes.
fn add_texts(value: &[u8], is_the_secret: bool, found: &mut Vec<Candidate>) {
    let value = value.trim_ascii();
    let value = value.strip_prefix(b"<![CDATA[").and_then(|it| it.strip_suffix(b"]]>")).unwrap_or(value);
    let mut add = |part: &[u8], is_the_secret| {
        for layer in layers(part).filter(|layer| layer.text.len() >= SHORTEST) {
            let text = String::from_utf8_lossy(&layer.text);
            let text = text.trim().trim_matches('"');
            let is_a_scheme = |word: &str| ["bearer", "basic", "token"].iter().any(|it| it.eq_ignore_ascii_case(word));
            let token = text.split_once(' ').filter(|(scheme, token)| is_a_scheme(scheme) && !token.contains(' '));
            found.push(Candidate { text: token.map_or(text, |(_, token)| token).to_owned(), is_the_secret });
        }
    };
    match (value.first(), serde_json::from_slice::<Value>(value)) {
        (Some(b'[' | b'{'), Ok(json)) => {
            texts_in(&json).iter().for_each(|text| add(text.as_bytes(), is_the_secret && !value.contains(&b'{')));
        }
        (Some(b'<'), _) => value.split(|byte| b"<>[]\"".contains(byte)).for_each(|part| add(part, false)),
        _ => add(value, is_the_secret),
    }
}

fn texts_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) if text.len() >= SHORTEST => vec![text],
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(fields) => fields.values().flat_map(texts_in).collect(),
        _ => Vec::new(),
    }
}

/// The request's texts that no earlier exchange supplied.
fn invented_in(case: &TestCase) -> Vec<&str> {
    let derived = case.derivations.iter().filter_map(|derivation| case.value_at(&derivation.place));
    let derived: FxHashSet<_> = derived.flat_map(texts_in).collect();
    let values = case.parameters.iter().map(|it| &it.value).chain(case.body.iter().map(|body| &*body.value));
    values.flat_map(texts_in).filter(|text| !derived.contains(text)).collect()
}
