//! A total counts what the filter keeps, on all pages.

use restest_case::{Place, Spot};
use serde::{Deserialize, Serialize};

use super::Story;
use super::filters::Filter;
use crate::listing::Listing;
use crate::prelude::*;
use crate::readings::quoted;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Counted {
    All,
    Limited,
    /// By this parameter, with what it means where that is known.
    Filtered(Place, Option<Filter>),
    AfterADeletion,
}

impl Counted {
    pub fn judge<'a>(&self, story: Story<'a>) -> Option<Verdict<'a>> {
        let (all, list) = (story.lists()?.pop()?, Listing::of(story.last)?);
        let (total, whole) = (list.total()?, all.total()?.count);
        let (count, length, available) = (total.count, list.items.len() as u64, all.items.len() as u64);
        let name = match &total.spot {
            Spot::ReplyBody(pointer) => Place::in_body(pointer).dotted(),
            Spot::ReplyHeader(name) => name.to_string(),
            _ => return None,
        };
        let (is_right, how, is_proven, asked) = match self {
            Self::All if count < length => (false, "is less than what is listed".to_owned(), true, String::new()),
            Self::All if list.is_short() => {
                (count == length, "is more than what is listed".to_owned(), false, String::new())
            }
            Self::Limited if total.is_of_all_pages && whole >= available && length < available => {
                (count != length, "counts only the page".to_owned(), true, format!(", and {whole} without the limit"))
            }
            // A search may have a cap of its own, so only a short answer is all that the filter keeps.
            Self::Filtered(place, _)
                if whole >= available && length < available && (length < 10 || list.is_short()) && !list.has_more() =>
            {
                let asked = format!(" with {}={}", place.dotted(), quoted(story.last.case.value_at(place)?));
                (count == length, "ignores a filter".to_owned(), count == whole, asked)
            }
            // However long the answer, it has fewer in all than the list that holds what it drops.
            Self::Filtered(place, Some(filter))
                if total.is_of_all_pages && filter.is_exact_in(all.exchange, story.last) =>
            {
                let asked = format!(" with {}={} as without", place.dotted(), quoted(story.last.case.value_at(place)?));
                (count != whole, "ignores a filter".to_owned(), true, asked)
            }
            Self::AfterADeletion if length + 1 == available => {
                (count != whole, "counts what is deleted".to_owned(), true, ", as before the deletion".to_owned())
            }
            _ => return None,
        };
        if is_right {
            return Some(Verdict::Passed);
        }
        let fixed = match total.spot {
            _ if !matches!(self, Self::Filtered(..)) || length > 0 => None,
            Spot::ReplyBody(pointer) => Some(Assertion::Value { pointer: pointer.into(), value: 0.into() }),
            _ => Some(Assertion::HeaderOtherThan { name: name.clone(), value: count.to_string() }),
        };
        let summary = format!("{length} items are listed, and {name} says {count}{asked}");
        story.fault(935, is_proven, format!("{name} {how}"), summary, fixed)
    }
}
