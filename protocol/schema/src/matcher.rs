//! Compiled patterns, each made once and on first use.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use fancy_regex::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use crate::pattern::translate_for_short_text;
use crate::{Undecided, translate_pattern};

const MOST_BACKTRACKING: usize = 200_000;

#[derive(Default)]
pub(crate) struct Matchers(RwLock<FxHashMap<String, Arc<Matcher>>>);

impl Matchers {
    pub fn get(&self, pattern: &str) -> Arc<Matcher> {
        if let Some(known) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(pattern) {
            return Arc::clone(known);
        }
        let new = || Arc::new(Matcher::new(pattern));
        Arc::clone(self.0.write().unwrap_or_else(PoisonError::into_inner).entry(pattern.to_owned()).or_insert_with(new))
    }
}

pub(crate) struct Matcher {
    source: String,
    /// Quick to compile, and right for text up to the length beside it.
    for_short_text: OnceLock<(Option<Regex>, usize)>,
    exact: OnceLock<Option<Regex>>,
}

impl Matcher {
    fn new(pattern: &str) -> Self {
        Self { source: pattern.to_owned(), for_short_text: OnceLock::new(), exact: OnceLock::new() }
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn matches(&self, text: &str) -> Result<bool, Undecided> {
        let undecided = |why| Undecided(format!("the pattern {} {why}", self.source));
        let regex = self.regex_for(text).ok_or_else(|| undecided("does not compile"))?;
        regex.is_match(text).map_err(|_| undecided("takes too long"))
    }

    fn regex_for(&self, text: &str) -> Option<&Regex> {
        let (quick, longest) = self.for_short_text.get_or_init(|| {
            let (translated, longest) = translate_for_short_text(&self.source);
            (compile(&translated), longest)
        });
        if text.len() <= *longest {
            return quick.as_ref();
        }
        self.exact.get_or_init(|| compile(&translate_pattern(&self.source))).as_ref()
    }
}

fn compile(translated: &str) -> Option<Regex> {
    RegexBuilder::new(translated).backtrack_limit(MOST_BACKTRACKING).build().ok()
}
