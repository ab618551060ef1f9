//! One list under study: the things that were made for it, and how it reads with no parameter.

use std::collections::BTreeSet;
use std::sync::Arc;

use restest_case::{Interaction, Place, TestCase};
use restest_openapi::OperationId;
use restest_resources::words_of;
use restest_run::Run;
use serde_json::Value;

use super::{Claim, Rule, Story};
use crate::fields::{Field, Form, words};
use crate::listing::Listing;
use crate::prelude::*;
use crate::readings::without_its_envelope;
use crate::requests::{is_plain_data, put_beside, stripped};

const THINGS: usize = 4;
const MOST_FIELDS_VARIED: usize = 12;
const WIDEST_LIMIT: i64 = 50;
const LOOKS_FOR_ITEMS: usize = 3;
/// A thing with one of these set may rightly be left out of a list.
const HIDING: [&str; 8] = ["archived", "deleted", "hidden", "disabled", "trashed", "removed", "inactive", "template"];

pub(super) struct Survey {
    pub sequence: Sequence,
    pub parameters: Vec<Field>,
    things: Vec<Arc<Interaction>>,
    pub all: Arc<Interaction>,
}

pub(super) fn limit_among(parameters: &[Field]) -> Option<&Field> {
    const NAMES: [&str; 12] = [
        "limit",
        "perpage",
        "pagesize",
        "pagelimit",
        "size",
        "top",
        "take",
        "first",
        "maxresults",
        "maxitems",
        "pagelen",
        "itemsperpage",
    ];
    NAMES
        .iter()
        .find_map(|name| parameters.iter().find(|it| it.form == Form::Number && words(&it.name).concat() == *name))
}

/// The list below the parents of `beside`, with as many items as it may be asked for.
pub(super) fn widest(sequence: &Sequence, list: OperationId, beside: Option<&Interaction>) -> Option<TestCase> {
    let mut case = stripped(&sequence.run, sequence.driver.best_guess(list)?);
    if let Some(creation) = beside {
        put_beside(&sequence.run, &mut case, &creation.case);
    }
    if let Some(limit) = limit_among(&Field::of_a_read(&sequence.run, list)) {
        let most = limit.shape(&sequence.run).maximum.as_ref().and_then(|it| it.limit.as_i64());
        let mut widths = [most.unwrap_or(WIDEST_LIMIT).min(WIDEST_LIMIT), 10].into_iter().map(Value::from);
        widths.find(|it| limit.takes(&sequence.run, it)).and_then(|width| sequence.set(&mut case, limit, width));
    }
    Some(case)
}

impl Survey {
    pub async fn of_new_things(mut sequence: Sequence, create: OperationId, list: OperationId) -> Option<Self> {
        let model = sequence.create_plainly(create).await?;
        let (run, parameters) = (Arc::clone(&sequence.run), Field::of_a_read(&sequence.run, list));
        let mut fields = Field::in_body(&run, create);
        fields.retain(|it| is_plain_data(&run, create, it) && !it.is_within_a_list() && !it.is_called(&HIDING));
        fields.retain(|it| model.case.derivations.iter().all(|derived| derived.place != it.place));
        // Those that a parameter mentions come first, as the others are given up when the API refuses the whole.
        fields.sort_by_key(|field| !parameters.iter().any(|parameter| mentions(&run, parameter, field)));
        let mentioned = fields.iter().filter(|field| parameters.iter().any(|it| mentions(&run, it, field))).count();
        let mut things = Vec::new();
        for count in [MOST_FIELDS_VARIED, mentioned.min(MOST_FIELDS_VARIED - 1), 0] {
            while things.len() < THINGS {
                let mut case = sequence.driver.renewed(&model.case);
                for (position, field) in fields.iter().take(count).enumerate() {
                    sample(&sequence, field, things.len(), position).and_then(|it| sequence.set(&mut case, field, it));
                }
                let Some(thing) = sequence.send(step(case, "create one")).await.filter(|it| it.is_done()) else {
                    break;
                };
                things.push(thing);
            }
        }
        let planned = step(widest(&sequence, list, Some(&model))?, "list them").holding_the_list();
        let all = sequence.send_until(planned, |it| Listing::of(it).is_none_or(|it| it.items.len() > 2)).await?;
        Listing::of(&all).is_some().then_some(Self { sequence, parameters, things, all })
    }

    pub async fn of_what_is_there(mut sequence: Sequence, list: OperationId) -> Option<Self> {
        let parameters = Field::of_a_read(&sequence.run, list);
        let looks = if sequence.run.resources.facts(list).variables.is_empty() { 1 } else { LOOKS_FOR_ITEMS };
        for _ in 0..looks {
            let all =
                sequence.send(step(widest(&sequence, list, None)?, "list them").needed().holding_the_list()).await?;
            if Listing::of(&all).is_some_and(|it| !it.items.is_empty()) {
                return Some(Self { sequence, parameters, things: Vec::new(), all });
            }
        }
        None
    }

    /// The request of `base` with these values.
    pub fn with(&self, base: &Interaction, values: &[(&Field, Value)]) -> Option<TestCase> {
        let mut case = TestCase::clone(&base.case);
        values.iter().try_for_each(|(field, value)| self.sequence.set(&mut case, field, value.clone()))?;
        case.fresh.retain(|place| base.case.fresh.contains(place));
        Some(case)
    }

    /// None unless the answer is a list.
    pub async fn ask(&mut self, case: TestCase, description: &str) -> Option<Arc<Interaction>> {
        self.sequence.retell(&[]);
        self.sequence.send(step(case, description).needed()).await.filter(|it| Listing::of(it).is_some())
    }

    /// Whether `last` breaks the rule, and whether that is proven.
    pub fn weigh(&self, rule: &Rule, between: &[&Arc<Interaction>], last: &Interaction) -> Option<bool> {
        let earlier: Vec<_> = [&self.all].into_iter().chain(between.iter().copied()).cloned().collect();
        match (Story { run: &self.sequence.run, earlier: &earlier, last }).judge(rule)? {
            Verdict::Fault(fault) => Some(fault.severity == restest_messages::Severity::Error),
            _ => None,
        }
    }

    /// If `last` breaks the rule, sends it again for the judge. `field` is the items' field that the rule is about.
    pub async fn claim(
        &mut self,
        rule: Rule,
        field: Option<&str>,
        between: &[&Arc<Interaction>],
        last: &Interaction,
    ) -> bool {
        if self.weigh(&rule, between, last).is_none() {
            return false;
        }
        let varied = field.and_then(|field| self.varied_as(field));
        let story: Vec<_> = self.things.iter().chain([&self.all]).chain(between.iter().copied()).collect();
        self.sequence.retell(&story);
        let description = last.case.step.as_ref().map_or("", |it| &it.description);
        // An index or a cached count may lag. An order or a length is wrong whenever it is seen.
        let planned = again(last, description);
        let planned = if matches!(rule, Rule::Filter(_) | Rule::Total(_)) { planned.patient() } else { planned };
        self.sequence.send(planned.about(Claim { rule, varied })).await;
        true
    }

    pub fn has_varied_numbers_in(&self, field: &str) -> bool {
        let numbers = self.varied_as(field).map(|place| {
            self.things.iter().filter_map(|thing| thing.case.value_at(&place)?.as_i64()).collect::<BTreeSet<_>>()
        });
        numbers.is_some_and(|numbers| numbers.len() > 2)
    }

    fn varied_as(&self, field: &str) -> Option<Place> {
        let fields =
            Field::in_body(&self.sequence.run, self.things.first()?.case.operation).into_iter().map(|it| it.place);
        let is_it = |it: &Place| it.pointer == field || without_its_envelope(&it.pointer) == Some(field);
        fields.filter(is_it).find(|place| self.things.iter().all(|thing| thing.case.value_at(place).is_some()))
    }

    /// The pointers of the scalars that the items have, at the top and one level down.
    pub fn columns(&self) -> Vec<String> {
        let mut columns: Vec<String> = Vec::new();
        for item in Listing::of(&self.all).map_or(&[][..], |it| it.items) {
            for (key, value) in item.as_object().into_iter().flatten() {
                let pointer = restest_case::pointer_to("", key);
                let inner = value.as_object().into_iter().flatten().filter(|(_, it)| !it.is_object());
                let inner = inner.map(|(key, _)| restest_case::pointer_to(&pointer, key));
                for pointer in inner.chain((!value.is_object()).then(|| pointer.clone())) {
                    if columns.len() < 256 && !columns.iter().any(|it| *it == pointer) {
                        columns.push(pointer.into());
                    }
                }
            }
        }
        columns
    }
}

fn mentions(run: &Run, parameter: &Field, field: &Field) -> bool {
    let members = parameter.shape(run).enumeration.iter().flatten().filter_map(Value::as_str);
    let said: Vec<_> = members.chain([parameter.name.as_str(), &parameter.place.pointer]).flat_map(words_of).collect();
    words_of(&field.name).first().is_some_and(|word| said.contains(word))
}

/// The value of the `thing`th thing. They are in no order, and the fields do not go together.
fn sample(sequence: &Sequence, field: &Field, thing: usize, position: usize) -> Option<Value> {
    let mut values = sequence.values_for(field);
    let index = match field.form {
        Form::Number => {
            values.extend(Some(0.into()).filter(|zero| field.takes(&sequence.run, zero)));
            values.sort_by_key(Value::as_i64);
            let last = values.len().checked_sub(1)?;
            [last / 2, last, 0, last.saturating_sub(2).max(1)][(thing + position) % THINGS].min(last)
        }
        Form::Flag => usize::from([0b0110, 0b1010, 0b0011][position % 3] >> thing & 1 == 1),
        Form::Choice => [1, 0, 2, 0][(thing + position) % THINGS],
        Form::Day | Form::Text => thing + position,
    };
    values.get(index.checked_rem(values.len())?).cloned()
}
