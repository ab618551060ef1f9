//! Names taken apart into words, so that `petIds`, `pet_id` and `/pets/{id}` can be compared.

use std::cell::RefCell;
use std::hash::Hasher;
use std::num::NonZeroUsize;
use std::sync::LazyLock;

use heck::ToSnakeCase;
use lru::LruCache;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet, FxHasher};

/// One word, or several run together, as a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Word(u64);

impl Word {
    pub fn of(text: &str) -> Self {
        let mut hasher = FxHasher::default();
        hasher.write(text.as_bytes());
        Self(hasher.finish())
    }
}

#[derive(Default)]
struct Vocabulary {
    lists: FxHashMap<&'static str, FxHashSet<&'static str>>,
    spellings: FxHashMap<&'static str, &'static str>,
    roles: FxHashMap<&'static str, &'static str>,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let mut vocabulary = Vocabulary::default();
    let lines = include_str!("../data/words.txt").lines().filter(|line| !line.starts_with('#'));
    for (list, words) in lines.filter_map(|line| line.split_once(':')) {
        let mut words = words.split_whitespace();
        let table = match list {
            "same" => &mut vocabulary.spellings,
            "role" => &mut vocabulary.roles,
            _ => {
                vocabulary.lists.entry(list).or_default().extend(words);
                continue;
            }
        };
        let first = words.next().unwrap_or_default();
        table.extend(words.map(|word| (word, first)));
    }
    vocabulary
});

/// Whether `word` is on the named list of `data/words.txt`.
pub fn is_on(list: &str, word: &str) -> bool {
    VOCABULARY.lists.get(list).is_some_and(|words| words.contains(word))
}

/// Whether an input of this name takes each value only once, as an idempotency key does.
pub fn is_single_use(name: &str) -> bool {
    words_of(name).iter().any(|word| is_on("once", word))
}

/// The words of a name or a sentence: lower case, singular, and in their usual spelling.
pub fn words_of(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for word in without_plural_acronyms(text).to_snake_case().split('_').filter(|word| !word.is_empty()) {
        let word = singular(word);
        let glued = [("name", 3), ("path", 4), ("id", 4)].into_iter().find_map(|(ending, shortest)| {
            let start = word.strip_suffix(ending).filter(|start| start.len() >= shortest && !start.ends_with("val"))?;
            Some([start, ending])
        });
        match glued {
            Some(parts) => words.extend(parts.map(spelled)),
            None => words.push(spelled(&word)),
        }
    }
    words
}

/// `RedirectURIs` would otherwise split into `ur` and `is`.
fn without_plural_acronyms(text: &str) -> String {
    let bytes = text.as_bytes();
    let is_a_plural = |at: usize| {
        at >= 2
            && bytes[at - 2..at].iter().all(u8::is_ascii_uppercase)
            && !bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase)
    };
    text.char_indices().filter(|(at, letter)| *letter != 's' || !is_a_plural(*at)).map(|(_, letter)| letter).collect()
}

fn spelled(word: &str) -> String {
    VOCABULARY.spellings.get(word).copied().unwrap_or(word).to_owned()
}

fn singular(word: &str) -> String {
    let ends = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    if let Some(start) = word.strip_suffix("ies").filter(|start| start.len() > 1) {
        format!("{start}y")
    } else if ends(&["sses", "ches", "shes", "xes", "tuses", "iases"]) {
        word[..word.len() - 2].to_owned()
    } else if word.len() <= 2 || ends(&["ss", "us", "sis", "ias"]) {
        word.to_owned()
    } else {
        word.strip_suffix('s').unwrap_or(word).to_owned()
    }
}

/// A sort of thing, such as `pet` or `flow run`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Noun {
    pub whole: Word,
    last: Word,
    /// What plays this part: a `user`, for `owner`.
    played_by: Option<Word>,
}

impl Noun {
    pub fn of(words: &[String]) -> Option<Self> {
        let last = words.last()?;
        let played_by = VOCABULARY.roles.get(last.as_str()).map(|word| Word::of(word));
        Some(Self { whole: Word::of(&words.concat()), last: Word::of(last), played_by })
    }

    /// Two nouns that share none of these have no likeness.
    pub fn words(self) -> impl Iterator<Item = Word> {
        [self.whole, self.last].into_iter().chain(self.played_by)
    }

    /// From 0 to 1: how surely both mean the same sort of thing.
    pub fn likeness(self, other: Self) -> f32 {
        if self.whole == other.whole {
            1.0
        } else if self.last == other.whole || self.whole == other.last || self.played_by == Some(other.last) {
            0.7
        } else if self.last == other.last || other.played_by == Some(self.last) {
            0.5
        } else {
            0.0
        }
    }
}

/// What the last word of a name says about its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Id,
    Name,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub whole: Word,
    pub head: Word,
    pub class: Class,
    /// What it is about: `pet` for `petId` and for `pet`, and nothing for a bare `id`.
    pub noun: Option<Noun>,
}

const MOST_RECENT_NAMES: NonZeroUsize = NonZeroUsize::new(2048).unwrap();

thread_local! {
    /// The same few names are asked for again and again, and taking one apart makes a dozen allocations.
    static RECENT_NAMES: RefCell<LruCache<Word, Name, FxBuildHasher>> =
        RefCell::new(LruCache::with_hasher(MOST_RECENT_NAMES, FxBuildHasher));
}

impl Name {
    pub fn of(text: &str) -> Self {
        RECENT_NAMES.with_borrow_mut(|names| *names.get_or_insert(Word::of(text), || Self::taken_apart(text)))
    }

    fn taken_apart(text: &str) -> Self {
        let mut words = words_of(text);
        // `AccessorID` is an accessor, and not the id of one.
        if matches!(&words[..], [first, last] if last == "id" && first != "index" && is_on("id", first)) {
            words.pop();
        }
        let (head, stem) = words.split_last().map_or(("", &words[..]), |(head, stem)| (head.as_str(), stem));
        let class = match head {
            _ if is_on("id", head) => Class::Id,
            _ if is_on("name", head) => Class::Name,
            _ => Class::Other,
        };
        let noun = Noun::of(if class == Class::Other { &words } else { stem });
        Self { whole: Word::of(&words.concat()), head: Word::of(head), class, noun }
    }

    pub fn identifies(&self) -> bool {
        self.class != Class::Other
    }

    /// An `id` or a `name` that does not say of what.
    pub fn is_bare(&self) -> bool {
        self.identifies() && self.noun.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_agree() {
        for spelling in ["repositoryIds", "RepoID", "repo-id", "REPOSITORY_ID", "repoid", "RepoIDs"] {
            assert_eq!(words_of(spelling), ["repo", "id"], "{spelling}");
        }
    }

    #[test]
    fn plurals_become_singular() {
        let text = "policies branches statuses status aliases addresses keys invalid";
        assert_eq!(words_of(text), ["policy", "branch", "status", "status", "alias", "address", "key", "invalid"]);
    }

    #[test]
    fn an_owner_is_like_a_user_and_unlike_a_pet() {
        let noun = |text| Name::of(text).noun.unwrap();
        assert!(noun("ownerId").likeness(noun("users")) > 0.5);
        assert_eq!(noun("ownerId").likeness(noun("pets")), 0.0);
    }
}
