//! Values that are missing, misplaced or empty.

use restest_openapi::Location;
use restest_run::Pcg;
use restest_schema::JsonType;
use serde_json::json;

use super::Form;
use crate::changes::edit::{Change, Edit};
use crate::changes::survey::{Scene, Site};
use crate::draw::pick;

pub(super) fn drop_required(site: &Site<'_>, _scene: &Scene<'_>, _form: Form, _rng: &mut Pcg) -> Option<Change> {
    let is_whole_path_value = site.place.location == Location::Path && site.depth == 0;
    let applies = site.required && site.value.is_some() && !is_whole_path_value && !site.is_whole_body();
    // Frameworks fill in a default, and some documents call such a value required all the same.
    applies.then(|| Change::new(Edit::Remove, "is left out").coercible_if(site.shape.default.is_some()))
}

pub(super) fn wrong_location(site: &Site<'_>, scene: &Scene<'_>, _form: Form, rng: &mut Pcg) -> Option<Change> {
    let places = [(Location::Query, "the query"), (Location::Header, "a header"), (Location::Cookie, "a cookie")];
    let can_move = places.iter().any(|(location, _)| *location == site.place.location);
    if !can_move || !site.required || site.depth > 0 || site.value.is_none() {
        return None;
    }
    let namesakes = scene.operation.parameters.iter().filter(|other| other.name.eq_ignore_ascii_case(site.name));
    let is_free = |(location, _): &(Location, &str)| namesakes.clone().all(|other| other.location != *location);
    let (location, name) = *pick(&places.into_iter().filter(is_free).collect::<Vec<_>>(), rng)?;
    Some(Change::new(Edit::MoveTo(location), format!("is sent in {name}")).coercible_if(site.shape.default.is_some()))
}

pub(super) fn send_empty(site: &Site<'_>, scene: &Scene<'_>, _form: Form, _rng: &mut Pcg) -> Option<Change> {
    let empty = match site.shape.likely_type()? {
        JsonType::String => json!(""),
        JsonType::Array => json!([]),
        JsonType::Object => json!({}),
        _ => return None,
    };
    if site.place.location == Location::Path || scene.accepts(site, &empty) {
        return None;
    }
    // Frameworks read an empty parameter, and an empty text in place of a date or an id, as no value at all.
    let reads_as_absent = !scene.is_in_json(site) || (site.shape.format.is_some() && site.shape.min_length.is_none());
    Some(Change::put(empty, "is empty").coercible_if(reads_as_absent && !site.required))
}
