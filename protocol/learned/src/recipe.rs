//! A request that has worked, without the identifiers of the server that it worked on.

use restest_case::{BodyValue, Origin, ParameterValue, Place, Spot, TestCase, Text};
use restest_openapi::{Api, Location, OperationId};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Recipe {
    pub operation: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<Input>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<Body>,
    /// The places that hold only a blank.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<Need>,
    /// The places that get a new value of the same make each time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fresh: Vec<Place>,
    /// It worked although it broke the document of its day.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub off_document: bool,
    /// Its values come from a recording or an example, and so may name real things.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub real_data: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub name: Text,
    #[serde(rename = "in")]
    pub location: Location,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Body {
    pub media_type: Text,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Need {
    pub place: Place,
    /// The position of the recipe that supplies it, and where. Without one, the run finds a value in its own way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<(usize, Spot)>,
}

impl Recipe {
    /// `case` with a blank in each place of `needs` and of `secrets`. The latter are made anew when it is sent.
    pub fn of(api: &Api, case: &TestCase, needs: Vec<Need>, secrets: Vec<Place>) -> Self {
        let mut case = case.clone();
        for place in needs.iter().map(|need| &need.place).chain(&secrets) {
            case.value_at_mut(place).into_iter().for_each(blank);
        }
        let is_open = |place: &Place| !case.fresh.contains(place) && !needs.iter().any(|need| need.place.holds(place));
        let input =
            |it: &ParameterValue| Input { name: it.name.clone(), location: it.location, value: it.value.clone() };
        let body = |it: &BodyValue| Body { media_type: it.media_type.clone(), value: Value::clone(&it.value) };
        let mut origins = case.parameters.iter().map(|it| &it.origin).chain(case.body.iter().map(|it| &it.origin));
        Self {
            operation: api.operation(case.operation).name.clone(),
            parameters: case.parameters.iter().map(input).collect(),
            body: case.body.as_ref().map(body),
            fresh: case.fresh.iter().cloned().chain(secrets.into_iter().filter(is_open)).collect(),
            off_document: crate::fit::breaks(api, &case),
            real_data: origins.any(Origin::may_be_real_data),
            needs,
        }
    }

    /// With its blanks as they are.
    pub fn to_case(&self, operation: OperationId) -> TestCase {
        let origin = || if self.real_data { Origin::RECORDED } else { Origin::Generated("learned".into()) };
        let parameter = |Input { name, location, value }| ParameterValue { name, location, value, origin: origin() };
        TestCase {
            operation,
            parameters: self.parameters.iter().cloned().map(parameter).collect(),
            body: self.body.as_ref().map(|body| BodyValue::new(&body.media_type, body.value.clone(), origin())),
            fresh: self.fresh.clone(),
            ..TestCase::default()
        }
    }

    /// The positions of the recipes that it takes values from.
    pub fn sources(&self) -> impl Iterator<Item = usize> {
        self.needs.iter().filter_map(|need| Some(need.from.as_ref()?.0))
    }
}

/// Leaves the value's type, length and make, and nothing of what it was.
fn blank(value: &mut Value) {
    let blanked = |letter: char| match letter {
        _ if letter.is_numeric() => '1',
        _ if letter.is_uppercase() => 'A',
        _ if letter.is_alphabetic() => 'a',
        sign => sign,
    };
    match value {
        Value::String(text) => *text = text.chars().map(blanked).collect(),
        Value::Number(_) => *value = 1.into(),
        Value::Array(items) => items.iter_mut().for_each(blank),
        Value::Object(fields) => fields.values_mut().for_each(blank),
        Value::Null | Value::Bool(_) => {}
    }
}
