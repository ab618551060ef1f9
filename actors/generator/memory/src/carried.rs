//! Values that a reply hands to the next request: a thing's version, a list's cursor, a header to send back.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use restest_case::{Interaction, MASK, Provenance, Reply, Spot, pointer_to};
use restest_openapi::Location;
use restest_resources::{Facts, Name, ResourceId, Role, Word, is_on, unwrapped, words_of};
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde_json::Value;

use crate::address::{Fingerprint, Known};

const MOST_KEPT: NonZeroUsize = NonZeroUsize::new(2048).unwrap();
const LONGEST_VALUE: usize = 4096;
/// As in `meta.paging.next`.
const DEEPEST: usize = 3;

/// What an input would take from an earlier reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Token {
    /// The latest of the thing in the path, under this name.
    Version(Word),
    /// Where the last page of the same list ended.
    Cursor,
    /// A reply header of this name: the thing's, or else any.
    Header(Word),
}

impl Token {
    /// Of an input, and likewise of a reply's header or field.
    pub fn of(location: Location, name: &str) -> Option<Self> {
        let mut words = words_of(name);
        words.drain(..usize::from(words.len() > 1 && words[0] == "x"));
        let (whole, has) = (words.concat(), |list: &str| words.iter().any(|word| is_on(list, word)));
        Some(match whole.as_str() {
            _ if location == Location::Path || has("once") => return None,
            "ifmatch" | "ifnonematch" | "ifrange" | "etag" => Self::Version(Word::of("etag")),
            "ifunmodifiedsince" | "ifmodifiedsince" | "lastmodified" => Self::Version(Word::of("lastmodified")),
            "pagetoken" | "after" | "startingafter" => Self::Cursor,
            _ if has("paging") && !has("backwards") => Self::Cursor,
            _ if location == Location::Header => Self::Header(Word::of(&whole)),
            _ if is_on("version", words.last()?) => Self::Version(Word::of(&whole)),
            _ => return None,
        })
    }
}

pub(crate) struct Carried {
    /// Those that some input takes.
    pub wanted: FxHashSet<Token>,
    latest: LruCache<Fingerprint, Known, FxBuildHasher>,
}

impl Carried {
    pub fn new() -> Self {
        Self { wanted: FxHashSet::default(), latest: LruCache::with_hasher(MOST_KEPT, FxBuildHasher) }
    }

    /// `address` is that of the request which wants it.
    pub fn get(&self, token: Token, facts: &Facts, address: &[(ResourceId, Known)]) -> Option<&Known> {
        let thing = address.last().map(|(resource, known)| (*resource, &known.value));
        keys(token, facts, thing).find_map(|key| self.latest.peek(&key))
    }

    /// `made` is the resource that the operation creates. With `is_repeatable`, later cases may rest on this one.
    pub fn note(&mut self, exchange: &Interaction, facts: &Facts, made: Option<ResourceId>, is_repeatable: bool) {
        let Some(reply) = exchange.reply().filter(|_| !self.wanted.is_empty()) else { return };
        let shown = self.shown_by(reply, facts.role);
        if shown.is_empty() {
            return;
        }
        let things = things_of(exchange, reply, facts, made);
        for (token, value, spot) in shown {
            let from = spot.filter(|_| is_repeatable).map(|spot| Provenance { case: Arc::clone(&exchange.case), spot });
            // A fresh thing needs the version that its creation or a read shows, and none of the changes since.
            let is_a_change = !matches!(facts.role, Role::Read | Role::Create);
            let things = things.iter().map(|thing| thing.as_ref().map(|(resource, value)| (*resource, value)));
            for key in things.flat_map(|thing| keys(token, facts, thing)) {
                let earlier = self.latest.peek(&key).and_then(|known| known.from.clone());
                let from = match token {
                    Token::Cursor => from.clone(),
                    _ if is_a_change => earlier.or_else(|| from.clone()),
                    _ => from.clone().or(earlier),
                };
                self.latest.put(key, Known { value: value.clone(), from, is_made: false });
            }
        }
    }

    fn shown_by(&self, reply: &Reply, role: Role) -> Vec<(Token, Value, Option<Spot>)> {
        let mut shown = Vec::new();
        let is_in_bodies = |token: &Token| match token {
            Token::Cursor => role == Role::Read,
            Token::Version(_) => true,
            Token::Header(_) => false,
        };
        if let Some(json) = self.wanted.iter().any(is_in_bodies).then(|| reply.json_in_passing()).flatten() {
            find_tokens(&json, "", 1, &mut shown);
        }
        for (name, value) in
            reply.headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)))
        {
            if name == "link" {
                shown.extend(next_link(value).map(|link| (Token::Cursor, link.into(), None)));
            } else if !is_on("plumbing", name) {
                let spot = Some(Spot::ReplyHeader(name.into()));
                shown.extend(Token::of(Location::Header, name).map(|token| (token, value.into(), spot)));
            }
        }
        shown.retain_mut(|(token, value, spot)| {
            let text = value.as_str().unwrap_or("0");
            let is_usable = (1..=LONGEST_VALUE).contains(&text.len()) && !text.contains(MASK);
            if *token == Token::Cursor && (text.contains("://") || text.starts_with(['/', '?'])) && text.contains('?') {
                let Some(cursor) = cursor_in(text) else { return false };
                (*value, *spot) = (cursor.into(), None);
            }
            is_usable && self.wanted.contains(token)
        });
        shown
    }
}

/// The closest first: the same path, the same thing under any path, and for a header anything.
fn keys(token: Token, facts: &Facts, thing: Option<(ResourceId, &Value)>) -> impl Iterator<Item = Fingerprint> {
    let start = Fingerprint::default();
    let here = start.then((token, &facts.words), thing.map_or(&Value::Null, |(_, value)| value));
    let of_the_thing = thing.filter(|_| token != Token::Cursor).map(|(it, value)| start.then((token, it), value));
    let anywhere = matches!(token, Token::Header(_)).then(|| start.then(token, &Value::Null));
    [here].into_iter().chain(of_the_thing).chain(anywhere)
}

/// Each name of the thing that the exchange is about. None stands for a path without variables.
fn things_of(
    exchange: &Interaction,
    reply: &Reply,
    facts: &Facts,
    made: Option<ResourceId>,
) -> Vec<Option<(ResourceId, Value)>> {
    let Some(made) = made.filter(|_| facts.role == Role::Create) else {
        let value = |name| Some(exchange.case.parameter(Location::Path, name)?.value.clone());
        return vec![facts.variables.last().and_then(|(name, resource)| Some((*resource, value(name)?)))];
    };
    let fields = reply.json().and_then(|json| unwrapped(json).0.as_object()).into_iter().flatten();
    let is_its_own = |name: Name| name.identifies() && name.noun.is_none_or(|noun| facts.nouns.contains(&noun));
    let names = fields.filter(|(key, _)| is_its_own(Name::of(key))).map(|(_, value)| value.clone());
    names.chain(reply.location_segment().map(Value::from)).map(|value| Some((made, value))).collect()
}

/// The innermost come first, so that those nearer the top replace them.
fn find_tokens(value: &Value, pointer: &str, depth: usize, found: &mut Vec<(Token, Value, Option<Spot>)>) {
    let fields = || value.as_object().into_iter().flatten();
    for (key, inner) in fields().filter(|(_, inner)| inner.is_object() && depth < DEEPEST) {
        find_tokens(inner, &pointer_to(pointer, key), depth + 1, found);
    }
    let is_next = |key: &str| key.to_ascii_lowercase().contains("next");
    let mut plain: Vec<_> = fields().filter(|(_, inner)| inner.is_string() || inner.is_number()).collect();
    plain.sort_by_key(|(key, _)| is_next(key));
    for (key, inner) in plain {
        let spot = || Some(Spot::ReplyBody(pointer_to(pointer, key)));
        found.extend(Token::of(Location::Body, key).map(|token| (token, inner.clone(), spot())));
    }
}

/// The address with `rel="next"` in a `Link` header.
fn next_link(header: &str) -> Option<&str> {
    let mut links = header.split('<').filter_map(|link| link.split_once('>'));
    links.find(|(_, about)| about.contains("next")).map(|(address, _)| address)
}

fn cursor_in(address: &str) -> Option<String> {
    let query = address.split_once('?')?.1.split('#').next()?;
    let mut pairs = url::form_urlencoded::parse(query.as_bytes());
    pairs.find(|(name, _)| Token::of(Location::Query, name) == Some(Token::Cursor)).map(|(_, value)| value.into())
}
