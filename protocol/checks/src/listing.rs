//! A reply that lists things: its items, its total, and whether it has more.

use restest_case::{Interaction, Spot, Text, pointer_to};
use restest_resources::{Name, spelling, unwrapped};
use serde_json::Value;

use crate::fields::{has_a_word, words};

#[derive(Clone)]
pub(crate) struct Listing<'a> {
    pub exchange: &'a Interaction,
    pub items: &'a [Value],
    /// Of the items in the reply.
    pub pointer: Text,
}

pub(crate) struct Total {
    pub count: u64,
    pub spot: Spot,
    /// A `count` may be the page's alone.
    pub is_of_all_pages: bool,
}

impl<'a> Listing<'a> {
    pub fn of(exchange: &'a Interaction) -> Option<Self> {
        let (content, pointer) = unwrapped(exchange.json().filter(|_| exchange.is_done())?);
        match content {
            Value::Array(items) => Some(Self { exchange, items, pointer }),
            Value::Null => Some(Self { exchange, items: &[], pointer }),
            _ => None,
        }
    }

    /// What tells each item from the others, whatever else of it moves.
    pub fn keys(&self) -> Vec<String> {
        let key = |item: &Value| {
            let names = item.as_object().into_iter().flatten().filter(|(key, _)| Name::of(key).identifies());
            let names: Vec<_> = names.filter_map(|(_, value)| spelling(value)).collect();
            if names.is_empty() { item.to_string() } else { names.join(" ") }
        };
        self.items.iter().map(key).collect()
    }

    /// A total that says that it is of what was matched comes first, and a mere `count` last.
    pub fn total(&self) -> Option<Total> {
        let totals = self.beside_the_items().into_iter().filter_map(|(name, value, spot)| {
            let count = value.as_u64().or_else(|| value.as_str()?.parse().ok())?;
            let is_of_all_pages = has_a_word(&name, &["total", "filtered", "matched"]);
            let is_a_count = words(&name).iter().all(|word| ["x", "count"].contains(&word.as_str()));
            let rank = (!has_a_word(&name, &["filtered", "matched"]), !is_of_all_pages, words(&name).len());
            ((is_of_all_pages || is_a_count) && counts_items(&name))
                .then_some((rank, Total { count, spot, is_of_all_pages }))
        });
        totals.min_by_key(|(rank, _)| *rank).map(|(_, total)| total)
    }

    /// What stands for the next page, where that is no address.
    pub fn cursor(&self) -> Option<(Value, Spot)> {
        let is_it = |(name, value, _): &(String, Value, Spot)| {
            has_a_word(name, &["next", "cursor", "continuation", "continue", "after"])
                && !has_a_word(name, &["prev", "previous", "start", "before", "current", "has", "url", "link"])
                && spelling(value).is_some_and(|it| !it.contains('?') && it != "0")
        };
        let mut cursors: Vec<_> = self.beside_the_items().into_iter().filter(is_it).collect();
        cursors.sort_by_key(|(name, ..)| !has_a_word(name, &["next"]));
        cursors.into_iter().next().map(|(_, value, spot)| (value, spot))
    }

    /// It says of no further page, and its length is no size that pages tend to have.
    pub fn is_short(&self) -> bool {
        let length = self.items.len();
        let may_be_a_page =
            length == 3 || (length > 0 && length.is_multiple_of(5)) || (length >= 8 && length.is_multiple_of(4));
        !may_be_a_page && !self.has_more()
    }

    pub fn has_more(&self) -> bool {
        let says_so = |(name, value, _): &(String, Value, Spot)| {
            has_a_word(name, &["more", "next", "truncated"]) && *value == true
        };
        self.exchange.reply().is_some_and(|it| it.next_page().is_some())
            || self.cursor().is_some()
            || self.beside_the_items().iter().any(says_so)
    }

    /// The headers and the scalars of the envelope, each with its name.
    fn beside_the_items(&self) -> Vec<(String, Value, Spot)> {
        let headers = self.exchange.reply().into_iter().flat_map(|reply| &reply.headers);
        let header = |(name, value): (&http::HeaderName, &http::HeaderValue)| {
            Some((name.to_string(), value.to_str().ok()?.into(), Spot::ReplyHeader(name.as_str().into())))
        };
        let mut found: Vec<_> = headers.filter_map(header).collect();
        let mut waiting: Vec<_> = self.exchange.json().map(|reply| (Text::default(), reply)).into_iter().collect();
        while let Some((at, holder)) = waiting.pop() {
            for (name, value) in holder.as_object().into_iter().flatten() {
                let pointer = pointer_to(&at, name);
                match value {
                    Value::Object(_)
                        if at.matches('/').count() < 2 && !has_a_word(name, &["facets", "aggregations", "stats"]) =>
                    {
                        waiting.push((pointer, value))
                    }
                    Value::Object(_) | Value::Array(_) => {}
                    _ => found.push((name.clone(), value.clone(), Spot::ReplyBody(pointer))),
                }
            }
        }
        found
    }
}

/// `totalItems` does, and `totalPrice` does not.
fn counts_items(name: &str) -> bool {
    const WORDS: [&str; 17] = [
        "x",
        "total",
        "count",
        "filtered",
        "matched",
        "items",
        "item",
        "results",
        "records",
        "elements",
        "entries",
        "rows",
        "hits",
        "objects",
        "num",
        "number",
        "pagination",
    ];
    words(name).iter().all(|word| WORDS.contains(&word.as_str()))
}
