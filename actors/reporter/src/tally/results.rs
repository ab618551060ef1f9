//! Whether each operation was really tested, or only refused, or answered by something that is not the API.

use std::collections::HashMap;
use std::hash::Hasher;

use restest_case::{Interaction, Reply};
use restest_openapi::{MediaKind, Operation};
use restest_report::{Answer, OperationResult};
use restest_run::Run;
use restest_schema::JsonType;
use rustc_hash::FxHasher;
use serde_json::Value;

const BYTES_COMPARED: usize = 160;
const SUCCESSES_COMPARED: u32 = 32;

#[derive(Default)]
pub(super) struct Answers {
    successes: u32,
    /// While all successes say the same, and it is not what the document declares.
    only_success: Option<Success>,
    /// The other answers to requests that were meant to succeed, and three kinds among them.
    failures: u64,
    key_refusals: u64,
    foreign: u64,
    crashes: u64,
}

#[derive(Clone, Copy)]
struct Success {
    fingerprint: u64,
    /// False if the document says nothing about it.
    is_unlike_the_document: bool,
}

impl Answers {
    pub fn count(&mut self, interaction: &Interaction, run: &Run) {
        let Some(reply) = interaction.reply() else { return };
        let operation = run.api.operation(interaction.case.operation);
        let answer = Answer::of(operation, reply);
        if answer == Answer::Served {
            self.count_success(interaction, reply, run);
        } else if interaction.case.is_meant_to_succeed() && !interaction.is_told_to_wait() {
            let has_a_key_in_play = operation.needs_a_key() || !run.roster.users.is_empty();
            self.failures += 1;
            self.key_refusals +=
                u64::from(answer == Answer::Unauthenticated || (answer == Answer::Forbidden && has_a_key_in_play));
            self.foreign += u64::from(answer == Answer::Foreign && interaction.succeeded());
            self.crashes += u64::from(reply.status == 500);
        }
    }

    fn count_success(&mut self, interaction: &Interaction, reply: &Reply, run: &Run) {
        let fingerprint = || fingerprint(&reply.body, &interaction.request.url);
        if self.successes == 0 {
            let likeness = is_like_the_document(run, run.api.operation(interaction.case.operation), reply);
            let success = || Success { fingerprint: fingerprint(), is_unlike_the_document: likeness.is_some() };
            self.only_success = (likeness != Some(true)).then(success);
        } else if self.successes < SUCCESSES_COMPARED {
            self.only_success.take_if(|only| only.fingerprint != fingerprint());
        }
        self.successes = self.successes.saturating_add(1);
    }

    /// An operation that often refuses does look at its requests.
    fn sameness(&self) -> Option<Success> {
        self.only_success.filter(|_| 10 * self.failures <= u64::from(self.successes))
    }

    /// `catch_alls` are from [`catch_alls`].
    pub fn result(&self, catch_alls: &[u64]) -> OperationResult {
        let is_usual = |count: u64| count > 0 && 2 * count >= self.failures;
        match self.sameness() {
            Some(only) if catch_alls.contains(&only.fingerprint) => OperationResult::NotTheApi,
            _ if self.successes > 0 => OperationResult::Worked,
            _ if is_usual(self.key_refusals) => OperationResult::KeyRefused,
            _ if is_usual(self.foreign) => OperationResult::NotTheApi,
            _ if is_usual(self.crashes) => OperationResult::Crashed,
            _ => OperationResult::Refused,
        }
    }
}

/// The replies that several operations give to everything, although their document promises something else.
pub(super) fn catch_alls<'a>(operations: impl Iterator<Item = &'a Answers>) -> Vec<u64> {
    let mut givers = HashMap::<u64, usize>::new();
    for success in operations.filter_map(Answers::sameness).filter(|it| it.is_unlike_the_document) {
        *givers.entry(success.fingerprint).or_default() += 1;
    }
    givers.into_iter().filter(|(_, count)| *count > 1).map(|(fingerprint, _)| fingerprint).collect()
}

/// Far laxer than validity: a declared type, and one declared property. None if the document gives no such thing.
fn is_like_the_document(run: &Run, operation: &Operation, reply: &Reply) -> Option<bool> {
    let is_json = |media_type| MediaKind::of(media_type) == MediaKind::Json;
    let successes = operation.responses.iter().filter(|response| response.status.is_success());
    let contents = &operation.response_for(reply.status).or_else(|| successes.clone().next())?.contents;
    if operation.method == "HEAD" || (reply.json().is_none() && !contents.iter().all(|it| is_json(&it.media_type))) {
        return None;
    }
    let shape = run.api.schemas.shape(contents.iter().find(|it| is_json(&it.media_type))?.schema?);
    match (shape.likely_type()?, reply.json()) {
        // Some languages write an empty list so.
        (JsonType::Array, Some(Value::Null)) => None,
        (JsonType::Object, Some(Value::Object(fields))) => {
            match fields.keys().any(|it| shape.properties.contains_key(it)) {
                false if shape.properties.is_empty() || (fields.is_empty() && shape.required.is_empty()) => None,
                shares_a_property => Some(shares_a_property),
            }
        }
        (declared, body) => Some(body.is_some_and(|body| declared.admits(body))),
    }
}

/// The words of the body's start, less ids, times and echoes of the address.
pub(super) fn fingerprint(body: &[u8], address: &str) -> u64 {
    let mut hasher = FxHasher::default();
    let words = body.get(..BYTES_COMPARED).unwrap_or(body).split(|byte| !byte.is_ascii_alphanumeric());
    let words = words.filter(|word| word.len() > 2 && !word.iter().any(u8::is_ascii_digit));
    let words = words.filter_map(|word| str::from_utf8(word).ok()).filter(|word| !address.contains(word));
    words.for_each(|word| hasher.write(word.as_bytes()));
    hasher.finish()
}
