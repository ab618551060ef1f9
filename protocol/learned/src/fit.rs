//! What of an earlier run's knowledge still fits the document.

use restest_case::{Place, TestCase};
use restest_openapi::{Api, Location};
use restest_wire::breaks_the_document;

use crate::{InputRule, Learned, Recipe};

impl Learned {
    /// Drops what does not fit, and says how much that was.
    pub fn fit_to(&mut self, api: &Api) -> usize {
        let (before, has) = (self.count(), |name: &str| api.operation_named(name).is_some());
        self.retain_recipes(|_, recipe| fits(api, recipe));
        self.rules.retain(|rule| has_its_input(api, rule));
        self.links.retain(|link| has(&link.operation) && has(&link.from));
        self.walks.retain(|operation, walk| has(operation) && walk.start < walk.length);
        self.scripts.retain(|operation, _| has(operation));
        before - self.count()
    }
}

fn fits(api: &Api, recipe: &Recipe) -> bool {
    let Some(operation) = api.operation_named(&recipe.operation) else { return false };
    let declared = || operation.body.iter().flat_map(|body| &body.contents);
    let case = recipe.to_case(operation.id);
    recipe.parameters.iter().all(|it| operation.parameter(it.location, &it.name).is_some())
        && operation.route.variables().all(|name| case.parameter(Location::Path, name).is_some())
        && recipe.body.as_ref().is_none_or(|body| declared().any(|it| it.media_type == body.media_type))
        && (recipe.off_document || !breaks(api, &case))
}

pub(crate) fn breaks(api: &Api, case: &TestCase) -> bool {
    let parameters = api.operation(case.operation).parameters.iter().map(|it| Place::parameter(it.location, &it.name));
    parameters.chain([Place::in_body("")]).any(|place| breaks_the_document(api, case, &place))
}

fn has_its_input(api: &Api, rule: &InputRule) -> bool {
    api.operation_named(&rule.operation).is_some_and(|operation| match rule.location {
        Location::Body => operation.body.is_some(),
        at => {
            operation.parameters.iter().any(|it| it.location == at && restest_case::lies_within(&rule.place, &it.name))
        }
    })
}
