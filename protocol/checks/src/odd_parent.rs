//! Work below a thing whose name is special in patterns: code that finds a thing's children often builds a regular
//! expression, a glob or a `LIKE` from its name.

use http::Method;
use restest_case::{Place, TestCase};
use restest_openapi::{Location, OperationId};
use restest_resources::{Class, Name, Resource, Word, is_unguessable};
use restest_run::Run;
use restest_schema::{Direction, JsonType};
use serde_json::Value;

use crate::places::schema_of;
use crate::relatives::Relatives;
use crate::sequence::{Script, Sequence, step};

/// They follow a name that nothing else has, and none is an alternation: read as a pattern, the whole still matches
/// nothing that the run did not make. Even and odd rounds each try one row, until the API takes one.
const ENDINGS: [[&str; 4]; 2] = [["([", "[", "(", "+++"], ["**%{", ")", "%", "{"]];
const MOST_OPERATIONS_BELOW: usize = 32;
const OPERATIONS_IN_A_SCRIPT: usize = 8;

pub(crate) fn scripts(relatives: &Relatives) -> Vec<Script> {
    let Some(&Resource { variable, .. }) = relatives.resource else { return Vec::new() };
    let below = [[Method::POST, Method::PUT], [Method::GET, Method::PATCH]].map(|methods| relatives.below(&methods));
    let mut below = [below.concat(), relatives.below(&[Method::DELETE])].concat();
    below.retain(|operation| takes_any_text(relatives.run, *operation, variable));
    // The nearest first, so that deeper ones find children.
    below.sort_by_key(|operation| relatives.run.resources.facts(*operation).variables.len());
    below.truncate(MOST_OPERATIONS_BELOW);

    let (create, own) = (relatives.first, [relatives.read(), relatives.delete()]);
    let script = |some: &[OperationId]| {
        let operations: Vec<_> = some.iter().copied().chain(own.into_iter().flatten()).collect();
        Script::new(move |mut sequence| {
            let operations = operations.clone();
            async move {
                create_with_an_odd_name(&mut sequence, create, variable).await?;
                for operation in operations {
                    // The gate may hold one back and let the next pass.
                    sequence.call(operation, "work on it").await;
                }
                Some(())
            }
        })
    };
    below.chunks(OPERATIONS_IN_A_SCRIPT).map(|some| script(some).brief().shaped("oddParentName")).collect()
}

async fn create_with_an_odd_name(sequence: &mut Sequence, create: OperationId, variable: Name) -> Option<()> {
    for ending in ENDINGS[sequence.round % ENDINGS.len()] {
        let mut case = sequence.driver.best_guess(create)?;
        let place = place_of_its_name(&case, variable)?;
        let name = case.value_at_mut(&place)?;
        *name = format!("{}{ending}", name.as_str()?).into();
        if is_allowed(&sequence.run, &case, &place) && sequence.try_to_begin(step(case, "create it")).await? {
            return Some(());
        }
    }
    None
}

/// Whether the path's `variable` is free text, and so may be a name that the client chose.
fn takes_any_text(run: &Run, operation: OperationId, variable: Name) -> bool {
    let mut parameters = run.api.operation(operation).parameters.iter();
    parameters.find(|it| it.location == Location::Path && Name::of(&it.name) == variable).is_none_or(|parameter| {
        let shape = run.api.schemas.shape(parameter.schema);
        shape.likely_type().is_none_or(|kind| kind == JsonType::String) && shape.format.as_deref() != Some("uuid")
    })
}

/// The invented text that the new thing will be addressed by.
fn place_of_its_name(case: &TestCase, variable: Name) -> Option<Place> {
    let names_it = |place: &Place| {
        let field = Name::of(place.pointer.rsplit('/').next().unwrap_or_default());
        let is_a_name = variable.class != Class::Id && field.class == Class::Name;
        place.location == Location::Path
            || field.head == variable.head
            || (field.head == Word::of("id") && field.noun.is_none())
            || is_a_name
    };
    let is_unused = |value: &Value| value.is_string() && is_unguessable(value);
    let fresh = case.fresh.iter().filter(|place| names_it(place) && case.value_at(place).is_some_and(is_unused));
    fresh.min_by_key(|place| (place.location != Location::Path, place.pointer.matches('/').count())).cloned()
}

fn is_allowed(run: &Run, case: &TestCase, place: &Place) -> bool {
    let whole = case.value_at(&Place { pointer: "".into(), ..place.clone() });
    let both = schema_of(&run.api, case, place).zip(whole);
    both.is_none_or(|(schema, value)| run.api.schemas.is_valid(schema, value, Direction::Request) != Ok(false))
}
