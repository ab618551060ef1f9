//! Tells a new kind of answer from one more of the same.

use std::hash::{Hash, Hasher};

use restest_case::Interaction;
use rustc_hash::FxHasher;

const MOST_KINDS: usize = 48;
const BYTES_COMPARED: usize = 300;
/// A shorter word may be in the request by chance.
const SHORTEST_ECHO: usize = 7;

#[derive(Debug, Default)]
pub(crate) struct Answers {
    kinds: Vec<u64>,
}

impl Answers {
    /// Successes differ by status alone; refusals also by their words, without numbers and echoed input.
    pub fn is_new(&mut self, interaction: &Interaction) -> bool {
        if self.kinds.len() >= MOST_KINDS {
            return false;
        }
        let mut hasher = FxHasher::default();
        interaction.status().hash(&mut hasher);
        if let Some(reply) = interaction.reply().filter(|_| !interaction.succeeded()) {
            let request = &interaction.request;
            let sent = String::from_utf8_lossy(request.body.as_deref().unwrap_or_default());
            let is_echoed =
                |word: &str| word.len() >= SHORTEST_ECHO && (request.url.contains(word) || sent.contains(word));
            let text = String::from_utf8_lossy(&reply.body[..reply.body.len().min(BYTES_COMPARED)]);
            let mut words: Vec<&str> = text.split(|letter: char| !letter.is_ascii_alphanumeric()).collect();
            words.pop();
            words.retain(|word| {
                word.len() > 3 && word.bytes().all(|byte| byte.is_ascii_alphabetic()) && !is_echoed(word)
            });
            words.iter().take(12).for_each(|word| word.hash(&mut hasher));
        }
        let kind = hasher.finish();
        let is_new = !self.kinds.contains(&kind);
        self.kinds.extend(is_new.then_some(kind));
        is_new
    }
}
