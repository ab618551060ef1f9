//! The mutation operators. Each makes one change that the document forbids, or says that a site is not for it.

mod body;
mod limits;
mod lists;
mod objects;
mod presence;
mod texts;
mod tour;
mod types;

use restest_config::Settings;
use restest_run::Pcg;
use restest_schema::{Additional, Shape};

use super::edit::Change;
use super::survey::{Scene, Site};
use crate::draw::pick;

pub(super) use self::limits::Limit;
pub(super) use self::tour::{Stop, Tour};

pub(super) struct Operator {
    /// Its switch under `mutation.`.
    pub name: &'static str,
    /// Low for those that have only a few changes to make in any request.
    pub weight: usize,
    pub change: fn(&Site<'_>, &Scene<'_>, Form, &mut Pcg) -> Option<Change>,
}

/// Which of its changes an operator is to make.
#[derive(Clone, Copy)]
pub(super) struct Form {
    /// One that frameworks convert, if it has any.
    pub coercible: bool,
    /// The most telling one.
    pub is_first: bool,
}

impl Form {
    fn choose<'a, T>(self, candidates: &'a [T], rng: &mut Pcg) -> Option<&'a T> {
        if self.is_first { candidates.first() } else { pick(candidates, rng) }
    }
}

static OPERATORS: &[Operator] = &[
    Operator { name: "dropRequired", weight: 6, change: presence::drop_required },
    Operator { name: "wrongLocation", weight: 1, change: presence::wrong_location },
    Operator { name: "wrongType", weight: 8, change: types::wrong_type },
    Operator { name: "sendNull", weight: 8, change: types::send_null },
    Operator { name: "sendEmpty", weight: 4, change: presence::send_empty },
    Operator { name: "outsideABound", weight: 4, change: limits::outside_a_bound },
    Operator { name: "oversize", weight: 2, change: limits::oversize },
    Operator { name: "beyondItsWidth", weight: 3, change: limits::beyond_its_width },
    Operator { name: "breakAnEnumeration", weight: 4, change: texts::break_an_enumeration },
    Operator { name: "breakAPattern", weight: 4, change: texts::break_a_pattern },
    Operator { name: "breakAFormat", weight: 4, change: texts::break_a_format },
    Operator { name: "breakAMultiple", weight: 1, change: limits::break_a_multiple },
    Operator { name: "repeatAnItem", weight: 1, change: lists::repeat_an_item },
    Operator { name: "dropContained", weight: 1, change: lists::drop_contained },
    Operator { name: "repeatContained", weight: 1, change: lists::repeat_contained },
    Operator { name: "addAProperty", weight: 1, change: objects::add_a_property },
    Operator { name: "breakAName", weight: 1, change: objects::break_a_name },
    Operator { name: "breakADependency", weight: 1, change: objects::break_a_dependency },
    Operator { name: "sendRuledOut", weight: 1, change: objects::send_ruled_out },
    Operator { name: "wrongRoot", weight: 2, change: body::wrong_root },
    Operator { name: "emptyBody", weight: 1, change: body::empty_body },
    Operator { name: "notJson", weight: 1, change: body::not_json },
    Operator { name: "wrongContentType", weight: 1, change: body::wrong_content_type },
];

/// The operators for the rules, other than its type and its limits, that `shape` declares.
pub(super) fn for_the_rules_of(shape: &Shape) -> impl Iterator<Item = &'static str> {
    let rules = [
        ("breakAnEnumeration", shape.enumeration.is_some()),
        ("breakAPattern", !shape.patterns.is_empty()),
        ("breakAFormat", texts::near_misses(shape).is_some_and(|(_, refused, _)| !refused.is_empty())),
        ("breakAMultiple", shape.multiple_of.is_some()),
        ("repeatAnItem", shape.unique_items),
        ("dropContained", shape.contains.is_some()),
        ("repeatContained", shape.max_contains.is_some()),
        ("addAProperty", shape.additional == Additional::Forbidden),
        ("breakAName", shape.property_names.is_some()),
        ("breakADependency", !shape.dependent_required.is_empty()),
        ("sendRuledOut", !shape.ruled_out.is_empty()),
    ];
    rules.into_iter().filter_map(|(operator, is_declared)| is_declared.then_some(operator))
}

pub(super) fn switched_on(settings: &Settings) -> Vec<&'static Operator> {
    let is_on = |operator: &&Operator| settings.is_on(&format!("mutation.{}", operator.name));
    OPERATORS.iter().filter(|_| settings.mutation.violations).filter(is_on).collect()
}

/// The stops of a tour. The boundary walk already steps past every limit.
pub(super) fn stops(settings: &Settings) -> Vec<Stop> {
    let is_walked = |name| settings.mutation.boundary_walk && matches!(name, "outsideABound" | "beyondItsWidth");
    let forms = |operator: &'static Operator| {
        let coercible = (settings.mutation.coercible_values && operator.name == "wrongType").then_some(true);
        [false].into_iter().chain(coercible).map(move |coercible| Stop { operator, coercible })
    };
    switched_on(settings).into_iter().filter(|operator| !is_walked(operator.name)).flat_map(forms).collect()
}
