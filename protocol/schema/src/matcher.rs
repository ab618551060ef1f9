//! Compiled patterns, each made once and on first use.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use fancy_regex::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use crate::{Undecided, translate_pattern};

const MOST_BACKTRACKING: usize = 200_000;

#[derive(Default)]
pub(crate) struct Matchers(RwLock<FxHashMap<String, Arc<Matcher>>>);

impl Matchers {
    pub fn get(&self, pattern: &str) -> Arc<Matcher> {
        if let Some(known) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(pattern) {
            return Arc::clone(known);
        }
        let new = || Arc::new(Matcher { source: pattern.to_owned(), regex: OnceLock::new() });
        Arc::clone(self.0.write().unwrap_or_else(PoisonError::into_inner).entry(pattern.to_owned()).or_insert_with(new))
    }
}

pub(crate) struct Matcher {
    source: String,
    regex: OnceLock<Option<Regex>>,
}

impl Matcher {
    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn matches(&self, text: &str) -> Result<bool, Undecided> {
        let compile = || RegexBuilder::new(&translate_pattern(&self.source)).backtrack_limit(MOST_BACKTRACKING).build();
        let undecided = |why| Undecided(format!("the pattern {} {why}", self.source));
        let regex = self.regex.get_or_init(|| compile().ok()).as_ref().ok_or_else(|| undecided("does not compile"))?;
        regex.is_match(text).map_err(|_| undecided("takes too long"))
    }
}
