//! Inputs such as `sort` or `{column}`, which take the name of a field of the things that they are about.

use http::Method;
use rand::seq::IteratorRandom;
use restest_case::Origin;
use restest_openapi::Operation;
use restest_resources::{is_on, reply_schema, words_of};
use restest_run::{Pcg, Run};
use restest_schema::{Schemas, Shape};

use super::draft::Supplied;
use super::site::Site;

/// Envelopes and lists around a thing.
const MOST_WRAPPERS: usize = 3;

pub(super) fn one_of_them(site: &Site<'_>, rng: &mut Pcg) -> Option<Supplied> {
    let (run, operation) = (site.brief.run, site.brief.operation);
    let schemas = &run.api.schemas;
    let is_nested = [site.slot.name, &operation.path].into_iter().flat_map(words_of).any(|word| is_on("nested", &word));
    let fields = nearest_thing(run, operation)?.properties.iter();
    let suiting = fields.filter(|(_, field)| holds_things(schemas, schemas.shape(**field)) == is_nested);
    let (name, _) = suiting.choose(rng)?;
    Some(Supplied::plain(name.as_str().into(), Origin::RANDOM)).filter(|supplied| site.fits(&supplied.value))
}

/// What the read with the longest path that leads to the operation's own shows.
fn nearest_thing<'a>(run: &'a Run, operation: &Operation) -> Option<&'a Shape> {
    let schemas = &run.api.schemas;
    let reads = run.api.operations.iter().filter(|it| it.method == Method::GET && operation.path.starts_with(&it.path));
    let is_described = |shape: &&Shape| shape.properties.len() > 2;
    let things = reads.filter_map(|read| {
        let layers = std::iter::successors(Some(schemas.shape(reply_schema(read)?)), |shape| inside(schemas, shape));
        Some((read.path.len(), layers.take(MOST_WRAPPERS + 1).last().filter(is_described)?))
    });
    // The operation's own reply is what the field gives, where the field stands in its path.
    let is_above = |(length, _): &(usize, _)| *length < operation.path.len() || !operation.path.ends_with('}');
    things.filter(is_above).max_by_key(|(length, _)| *length).map(|(_, shape)| shape)
}

fn inside<'a>(schemas: &'a Schemas, shape: &Shape) -> Option<&'a Shape> {
    let is_an_envelope = |key: &str| matches!(&words_of(key)[..], [word] if is_on("envelope", word));
    let fields = shape.properties.iter().filter(|(key, _)| is_an_envelope(key) && !shape.properties.contains_key("id"));
    let mut contents = shape.items.iter().chain(fields.map(|(_, field)| field)).map(|id| schemas.shape(*id));
    contents.find(|content| holds_things(schemas, content))
}

fn holds_things(schemas: &Schemas, shape: &Shape) -> bool {
    !shape.items.map_or(shape, |items| schemas.shape(items)).properties.is_empty()
}
