//! Pages, by number, offset, cursor or link, neither skip nor repeat.

use std::collections::HashSet;
use std::sync::Arc;

use restest_case::{Interaction, Place, Spot, TestCase};
use restest_openapi::Location;
use restest_resources::spelling;
use restest_run::Run;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::survey::{Survey, limit_among};
use super::{Rule, Story};
use crate::fields::{Field, Form, set_parameter, words};
use crate::listing::Listing;
use crate::prelude::*;
use crate::requests::derive;

const MOST_PAGES: usize = 4;
const NUMBERS: [&str; 5] = ["page", "pagenumber", "pagenum", "pageno", "pageindex"];
const OFFSETS: [&str; 3] = ["offset", "skip", "pageoffset"];

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Pager {
    limit: Place,
    by: Paging,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Paging {
    Number(Place),
    Offset(Place),
    Cursor(Place),
    Link,
}

fn is_one_of(field: &Field, names: &[&str]) -> bool {
    field.form == Form::Number && names.contains(&words(&field.name).concat().as_str())
}

fn is_a_cursor(field: &Field) -> bool {
    let is_a_token = field.is_called(&["token"]) && field.is_called(&["page", "next", "continuation"]);
    matches!(field.form, Form::Text | Form::Number)
        && (is_a_token || field.is_called(&["cursor", "marker"]) || field.name == "after")
}

pub(super) fn is_a_position(field: &Field) -> bool {
    is_one_of(field, &NUMBERS) || is_one_of(field, &OFFSETS) || is_a_cursor(field)
}

pub(super) fn small_size(survey: &Survey, limit: &Field) -> Option<u64> {
    [2, 3, 5, 10].into_iter().find(|size| limit.takes(&survey.sequence.run, &(*size).into()))
}

/// The parameter that names a page by a number, and its value for the first.
pub(super) fn first_position(survey: &Survey) -> Option<(Field, i64)> {
    let field = survey.parameters.iter().find(|it| is_one_of(it, &NUMBERS) || is_one_of(it, &OFFSETS))?;
    let shape = field.shape(&survey.sequence.run);
    let stated = shape.default.as_ref().and_then(Value::as_i64).or_else(|| shape.minimum.as_ref()?.limit.as_i64());
    Some((field.clone(), stated.unwrap_or(i64::from(is_one_of(field, &NUMBERS)))))
}

/// Walks the first pages of `whole`, which is read before and after so that it is known to have stood still.
pub(super) async fn probe(survey: &mut Survey, whole: Arc<Interaction>, column: Option<String>) -> Option<()> {
    let limit = limit_among(&survey.parameters)?.clone();
    let (size, available) = (small_size(survey, &limit)?, Listing::of(&whole)?.items.len());
    let position = first_position(survey).filter(|_| available as u64 > size || !Arc::ptr_eq(&whole, &survey.all));
    let mut values = vec![(&limit, json!(size))];
    values.extend(position.iter().map(|(field, first)| (field, json!(first))));
    // A filter that is applied after the page is cut shows even in a short list.
    let first = survey.ask(survey.with(&whole, &values).filter(|_| available >= 2)?, "read the first page").await?;
    let by_number = position
        .map(|(it, _)| if is_one_of(&it, &NUMBERS) { Paging::Number(it.place) } else { Paging::Offset(it.place) });
    let by_cursor = survey.parameters.iter().find(|it| is_a_cursor(it)).map(|it| Paging::Cursor(it.place.clone()));
    for by in [by_number, by_cursor, Some(Paging::Link)].into_iter().flatten() {
        let (pager, mut pages) = (Pager { limit: limit.place.clone(), by }, vec![Arc::clone(&first)]);
        while pages.len() < MOST_PAGES
            && pages.iter().filter_map(|it| Listing::of(it)).map(|it| it.items.len()).sum::<usize>() < available
            && let Some(case) = pages.last().and_then(|it| pager.next(&survey.sequence.run, &Listing::of(it)?))
            && let Some(page) = survey.ask(case, "read the next page").await
        {
            pages.push(page);
        }
        let own = (!Arc::ptr_eq(&whole, &survey.all)).then_some(&whole);
        let between: Vec<_> = own.into_iter().chain(&pages).collect();
        if survey.claim(Rule::Pages(pager), column.as_deref(), &between, &whole).await {
            break;
        }
    }
    Some(())
}

impl Pager {
    fn next(&self, run: &Run, page: &Listing) -> Option<TestCase> {
        let (exchange, mut case) = (page.exchange, TestCase::clone(&page.exchange.case));
        let number_at = |place| exchange.case.value_at(place)?.as_i64();
        match &self.by {
            Paging::Number(place) => case.replace(place, number_at(place)?.checked_add(1)?.into()).then_some(())?,
            Paging::Offset(place) => {
                case.replace(place, number_at(place)?.checked_add(number_at(&self.limit)?)?.into()).then_some(())?
            }
            Paging::Cursor(place) => {
                let (cursor, spot) = page.cursor()?;
                let field = Field::of_a_read(run, case.operation).into_iter().find(|it| it.place == *place)?;
                field.set(&mut case, cursor, |_, _| json!({}))?;
                derive(&mut case, place.clone(), exchange, spot);
            }
            Paging::Link => {
                let query = exchange.reply().filter(|it| !it.key_hidden && case.body.is_none())?.next_page()?;
                case.parameters.retain(|it| it.location != Location::Query);
                case.derivations.retain(|it| it.place.location != Location::Query);
                for (name, value) in query {
                    let place = Place::parameter(Location::Query, &name);
                    set_parameter(&mut case, &place, value.into());
                    derive(&mut case, place, exchange, Spot::NextPage(name.into()));
                }
            }
        }
        Some(case)
    }

    pub fn judge<'a>(&self, story: Story<'a>) -> Option<Verdict<'a>> {
        let (lists, again) = (story.lists()?, Listing::of(story.last)?);
        let is_the_whole = |it: &Listing| values_of(&it.exchange.case) == values_of(&story.last.case);
        let (whole, pages) = lists.get(lists.iter().rposition(is_the_whole)?..)?.split_first()?;
        let (expected, first) = (whole.keys(), pages.first()?);
        let size = usize::try_from(first.exchange.case.value_at(&self.limit)?.as_u64()?).ok()?;
        let follows = |pair: &&[Listing]| {
            self.next(story.run, &pair[0]).is_some_and(|it| values_of(&it) == values_of(&pair[1].exchange.case))
        };
        let pages = &pages[..1 + pages.windows(2).take_while(follows).count()];
        let is_steady = expected == again.keys() && expected.iter().collect::<HashSet<_>>().len() == expected.len();
        if !is_steady || first.items.len() > size || !self.asks_the_same(first, whole) {
            return None;
        }
        let seen: Vec<_> = pages.iter().flat_map(Listing::keys).collect();
        let positions: Vec<_> = seen.iter().filter_map(|key| expected.iter().position(|it| it == key)).collect();
        let repeated = seen.iter().enumerate().find(|(index, key)| seen[..*index].contains(key)).map(|(_, key)| key);
        // Where pages start at 0 after all, or the first has none, the walk did not begin at the beginning.
        let is_in_order = positions.is_sorted()
            && positions.len() == seen.len()
            && (positions.first() == Some(&0) || self.is_sure_of_its_start(story.run, first));
        let has_ended =
            pages.len() > 1 && pages.last().is_some_and(|it| it.items.is_empty() || self.next(story.run, it).is_none());
        let end =
            if has_ended { expected.len() } else { positions.last().copied().filter(|_| is_in_order).unwrap_or(0) };
        let skipped = expected[..end].iter().find(|key| !seen.contains(key));
        // The walk began as the whole list does, and then leapt past its end.
        let leapt_over = expected.get(positions.len()).filter(|_| {
            seen.len() > positions.len() && !positions.is_empty() && positions.iter().copied().eq(0..positions.len())
        });
        let foreign = seen.iter().find(|key| whole.is_short() && !expected.contains(key));
        let is_cut_too_soon =
            first.items.len() < size.min(expected.len()) && lists.len() > pages.len() + 1 && is_in_order;
        let (how, is_proven, what) = match (repeated, skipped, foreign) {
            // The cursor that was taken may not be the one that the parameter wants.
            (Some(key), ..) => (
                "repeat",
                !matches!(self.by, Paging::Cursor(_)) || pages.get(1)?.keys() != first.keys(),
                format!("show {key} twice"),
            ),
            (_, Some(key), _) => ("skip", true, format!("leave out {key}")),
            (.., Some(key)) if pages.len() > 1 => {
                ("show other things", true, format!("show {key}, which the whole list lacks"))
            }
            _ if let Some(key) = leapt_over => ("skip", false, format!("leave out {key}")),
            _ if is_cut_too_soon => (
                "are cut before the filter",
                false,
                format!("start with {} of {} items", first.items.len(), expected.len()),
            ),
            _ => return (pages.len() > 1).then_some(Verdict::Passed),
        };
        let by = self.by.place().map_or_else(|| "their links".to_owned(), Place::dotted);
        story.fault(
            933,
            is_proven,
            format!("pages by {by} {how}"),
            shortened(&format!("Pages of {size} by {by} {what}")),
            None,
        )
    }

    /// Whether the first page has all the values of the whole list's request but its limit.
    fn asks_the_same(&self, first: &Listing, whole: &Listing) -> bool {
        let limit = self.limit.dotted();
        let page = values_of(&first.exchange.case);
        values_of(&whole.exchange.case).iter().all(|it| it.0 == limit || page.contains(it))
            && self.by.place().is_none_or(|place| {
                matches!(self.by, Paging::Cursor(_)) || first.exchange.case.value_at(place).is_some()
            })
    }

    fn is_sure_of_its_start(&self, run: &Run, first: &Listing) -> bool {
        let Paging::Number(place) = &self.by else { return true };
        let field = Field::of_a_read(run, first.exchange.case.operation).into_iter().find(|it| it.place == *place);
        field.is_some_and(|it| it.shape(run).default.is_some() || it.shape(run).minimum.is_some())
    }
}

impl Paging {
    fn place(&self) -> Option<&Place> {
        match self {
            Self::Number(place) | Self::Offset(place) | Self::Cursor(place) => Some(place),
            Self::Link => None,
        }
    }
}

/// Each scalar of the request with its place, as text.
fn values_of(case: &TestCase) -> HashSet<(String, String)> {
    let parameters = case.parameters.iter().map(|it| (Place::parameter(it.location, &it.name), &it.value));
    let mut waiting: Vec<_> = parameters.chain(case.body.iter().map(|it| (Place::in_body(""), &*it.value))).collect();
    let mut found = HashSet::new();
    while let Some((place, value)) = waiting.pop() {
        match value.as_object() {
            Some(fields) => waiting.extend(fields.iter().map(|(key, field)| (place.child(key), field))),
            None => {
                found.extend([(place.dotted(), spelling(value).map_or_else(|| value.to_string(), String::from))]);
            }
        }
    }
    found
}
