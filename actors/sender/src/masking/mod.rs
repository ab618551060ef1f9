//! Keeping secrets out of everything that leaves the sender.

mod exchange;
mod patterns;
mod spellings;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) use patterns::Patterns;
pub(crate) use spellings::{SHORTEST_SECRET, basic_credentials, secrets_in};

/// Each user's latest sign-ins stay masked; a token older than that was replaced long ago.
const SIGN_INS_REMEMBERED: usize = 16;

/// Replaces the run's secrets in text. Clones share what they know.
#[derive(Clone, Default)]
pub struct Masker(Arc<Mutex<Secrets>>);

#[derive(Default)]
struct Secrets {
    lasting: Vec<String>,
    /// For each user, what its sign-ins yielded, oldest first.
    tokens: Vec<VecDeque<Vec<String>>>,
    compiled: Option<Arc<Patterns>>,
}

impl Masker {
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.patterns().hide_text(text).map_or(Cow::Borrowed(text), Cow::Owned)
    }

    /// The keys and passwords that the user gave and that `text` holds.
    pub fn keys_in(&self, text: &str) -> Vec<String> {
        self.secrets().lasting.iter().filter(|key| text.contains(*key)).cloned().collect()
    }

    pub(crate) fn learn(&self, value: &str) {
        let mut secrets = self.secrets();
        secrets.lasting.extend(spellings::secrets_in(value));
        secrets.compiled = None;
    }

    pub(crate) fn learn_tokens<'a>(&self, user: usize, tokens: impl IntoIterator<Item = &'a str>) {
        let mut secrets = self.secrets();
        if secrets.tokens.len() <= user {
            secrets.tokens.resize_with(user + 1, VecDeque::new);
        }
        let sign_ins = &mut secrets.tokens[user];
        sign_ins.push_back(tokens.into_iter().flat_map(spellings::secrets_in).collect());
        if sign_ins.len() > SIGN_INS_REMEMBERED {
            sign_ins.pop_front();
        }
        secrets.compiled = None;
    }

    pub(crate) fn patterns(&self) -> Arc<Patterns> {
        let Secrets { lasting, tokens, compiled } = &mut *self.secrets();
        let all = lasting.iter().chain(tokens.iter().flatten().flatten()).cloned();
        Arc::clone(compiled.get_or_insert_with(|| Arc::new(Patterns::of(all))))
    }

    fn secrets(&self) -> MutexGuard<'_, Secrets> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
