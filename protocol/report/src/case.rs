//! A test case as JSON, and back. A record borrows from its case, so that writing one copies nothing.

use std::borrow::Cow;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use restest_case::{
    BodyValue, CaseId, Derivation, Expectation, Identity, Intent, Interaction, Mutation, Origin, ParameterValue, Place,
    Provenance, Purpose, Spot, Stated, Step, TestCase, Text, Trigger,
};
use restest_openapi::{Api, Location};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Id;
use crate::scalars::is_default;

/// Finds the earlier exchanges that a record refers to. A reference to one that it lacks is left out.
pub type Earlier<'a> = &'a dyn Fn(CaseId) -> Option<Arc<Interaction>>;

/// Why a record could not be turned back into what it describes.
#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error("the document has no operation named `{0}`")]
    UnknownOperation(String),
    #[error("the record's {0} is damaged")]
    Damaged(&'static str),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CaseRecord<'a> {
    pub id: Id,
    pub operation: Cow<'a, str>,
    pub parameters: Vec<ParameterRecord<'a>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<BodyValueRecord<'a>>,
    pub intent: Intent,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mutation: Option<MutationRecord<'a>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sequence: Option<SequenceRecord>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub purpose: Purpose,
    #[serde(default, skip_serializing_if = "is_default")]
    pub identity: Identity,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub derivations: Vec<DerivationRecord<'a>>,
    #[serde(default, skip_serializing_if = "<[Place]>::is_empty")]
    pub fresh: Cow<'a, [Place]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trigger: Option<Box<Trigger>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParameterRecord<'a> {
    pub name: Cow<'a, str>,
    #[serde(rename = "in")]
    pub location: Location,
    pub value: Cow<'a, Value>,
    pub origin: OriginRecord<'a>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BodyValueRecord<'a> {
    pub media_type: Cow<'a, str>,
    pub value: Cow<'a, Value>,
    pub origin: OriginRecord<'a>,
    /// The text that went out in place of the value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sent_as: Option<Cow<'a, str>>,
    /// The same in Base64, where it is not UTF-8.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sent_as_bytes: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum OriginRecord<'a> {
    Declared { stated: Stated },
    Generated { source: Cow<'a, str> },
    Derived { from: Id, description: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MutationRecord<'a> {
    pub of: Id,
    pub operator: Cow<'a, str>,
    #[serde(rename = "in")]
    pub location: Location,
    /// As dictionaries write a place.
    pub path: String,
    pub description: Cow<'a, str>,
    pub place: Cow<'a, Place>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub coercible: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SequenceRecord {
    pub shape: Text,
    pub step: u32,
    /// The sequence's earlier interactions, in order.
    pub follows: Vec<Id>,
    pub description: Text,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expectation: Option<Text>,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub about: Value,
    #[serde(default, skip_serializing_if = "is_default")]
    pub needed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub patient: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub with_the_last: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub holds_the_list: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DerivationRecord<'a> {
    pub place: Cow<'a, Place>,
    pub from: Id,
    pub spot: Cow<'a, Spot>,
}

impl<'a> CaseRecord<'a> {
    pub fn of(api: &'a Api, case: &'a TestCase) -> Self {
        let parameter = |parameter: &'a ParameterValue| ParameterRecord {
            name: Cow::Borrowed(&parameter.name),
            location: parameter.location,
            value: Cow::Borrowed(&parameter.value),
            origin: OriginRecord::of(api, case, &parameter.origin, (parameter.location, &parameter.name)),
        };
        let derivation = |derivation: &'a Derivation| DerivationRecord {
            place: Cow::Borrowed(&derivation.place),
            from: Id(derivation.from.case.id),
            spot: Cow::Borrowed(&derivation.from.spot),
        };
        Self {
            id: Id(case.id),
            operation: Cow::Borrowed(&api.operation(case.operation).name),
            parameters: case.parameters.iter().map(parameter).collect(),
            body: case.body.as_ref().map(|body| BodyValueRecord::of(api, case, body)),
            intent: case.intent,
            mutation: case.mutation.as_deref().map(MutationRecord::of),
            sequence: case.step.as_deref().map(SequenceRecord::of),
            purpose: case.purpose,
            identity: case.identity,
            derivations: case.derivations.iter().map(derivation).collect(),
            fresh: Cow::Borrowed(&case.fresh),
            trigger: case.trigger.clone(),
        }
    }

    pub fn to_case(&self, api: &Api, earlier: Earlier) -> Result<TestCase, RecordError> {
        let operation = api.operation_named(&self.operation);
        let parameter = |record: &ParameterRecord| ParameterValue {
            name: record.name.as_ref().into(),
            location: record.location,
            value: record.value.as_ref().clone(),
            origin: record.origin.to_origin(),
        };
        let derivation = |record: &DerivationRecord| {
            let case = Arc::clone(&earlier(record.from.0)?.case);
            let from = Provenance { case, spot: record.spot.as_ref().clone() };
            Some(Derivation { place: record.place.as_ref().clone(), from })
        };
        Ok(TestCase {
            id: self.id.0,
            operation: operation.ok_or_else(|| RecordError::UnknownOperation(self.operation.to_string()))?.id,
            parameters: self.parameters.iter().map(parameter).collect(),
            body: self.body.as_ref().map(BodyValueRecord::to_body).transpose()?,
            derivations: self.derivations.iter().filter_map(derivation).collect(),
            fresh: self.fresh.to_vec(),
            trigger: self.trigger.clone(),
            intent: self.intent,
            purpose: self.purpose,
            identity: self.identity,
            mutation: self.mutation.as_ref().map(|mutation| Box::new(mutation.to_mutation())),
            step: self.sequence.as_ref().map(|sequence| Box::new(sequence.to_step(earlier))),
        })
    }

    pub fn value_at(&self, place: &Place) -> Option<&Value> {
        let is_it = |record: &&ParameterRecord| record.location == place.location && record.name == place.name;
        match place.location {
            Location::Body => self.body.as_ref()?.value.pointer(&place.pointer),
            _ => self.parameters.iter().find(is_it)?.value.pointer(&place.pointer),
        }
    }
}

impl<'a> BodyValueRecord<'a> {
    fn of(api: &Api, case: &TestCase, body: &'a BodyValue) -> Self {
        let (sent_as, sent_as_bytes) = body.sent_as.as_deref().map_or((None, None), text_or_base64);
        Self {
            media_type: Cow::Borrowed(&body.media_type),
            value: Cow::Borrowed(&body.value),
            origin: OriginRecord::of(api, case, &body.origin, (Location::Body, "")),
            sent_as,
            sent_as_bytes,
        }
    }

    fn to_body(&self) -> Result<BodyValue, RecordError> {
        Ok(BodyValue {
            media_type: self.media_type.as_ref().into(),
            value: self.value.as_ref().clone().into(),
            origin: self.origin.to_origin(),
            sent_as: bytes_of(self.sent_as.as_deref(), self.sent_as_bytes.as_deref())?,
        })
    }
}

impl<'a> OriginRecord<'a> {
    fn of(api: &Api, case: &TestCase, origin: &'a Origin, (location, name): (Location, &str)) -> Self {
        match origin {
            Origin::Declared(stated) => Self::Declared { stated: *stated },
            Origin::Generated(source) => Self::Generated { source: Cow::Borrowed(source) },
            Origin::Derived(from) => {
                let mut derivations = case.derivations.iter();
                let here = derivations.find(|it| it.place.location == location && it.place.name == name);
                let description = here.map_or_else(
                    || "an earlier exchange".to_owned(),
                    |it| describe_spot(&it.from.spot, &api.operation(it.from.case.operation).name),
                );
                Self::Derived { from: Id(*from), description }
            }
        }
    }

    fn to_origin(&self) -> Origin {
        match self {
            Self::Declared { stated } => Origin::Declared(*stated),
            Self::Generated { source } => Origin::Generated(Cow::Owned(source.to_string())),
            Self::Derived { from, .. } => Origin::Derived(from.0),
        }
    }
}

impl<'a> MutationRecord<'a> {
    fn of(mutation: &'a Mutation) -> Self {
        Self {
            of: Id(mutation.of),
            operator: Cow::Borrowed(&mutation.operator),
            location: mutation.place.location,
            path: mutation.place.dotted(),
            description: Cow::Borrowed(&mutation.description),
            place: Cow::Borrowed(&mutation.place),
            coercible: mutation.coercible,
        }
    }

    fn to_mutation(&self) -> Mutation {
        Mutation {
            of: self.of.0,
            operator: self.operator.as_ref().into(),
            place: self.place.as_ref().clone(),
            description: self.description.to_string(),
            coercible: self.coercible,
        }
    }
}

impl SequenceRecord {
    fn of(step: &Step) -> Self {
        Self {
            shape: step.shape.clone(),
            step: step.number,
            follows: step.earlier.iter().map(|earlier| Id(earlier.case.id)).collect(),
            description: step.description.clone(),
            expectation: step.expectation.as_ref().map(|expectation| expectation.name.clone()),
            about: step.expectation.as_ref().map(|expectation| expectation.about.clone()).unwrap_or_default(),
            needed: step.is_needed,
            patient: step.is_patient,
            with_the_last: step.is_with_the_last,
            holds_the_list: step.holds_the_list,
        }
    }

    fn to_step(&self, earlier: Earlier) -> Step {
        Step {
            shape: self.shape.clone(),
            number: self.step,
            description: self.description.clone(),
            is_needed: self.needed,
            expectation: self.expectation.clone().map(|name| Expectation { name, about: self.about.clone() }),
            is_patient: self.patient,
            is_with_the_last: self.with_the_last,
            holds_the_list: self.holds_the_list,
            earlier: self.follows.iter().filter_map(|id| earlier(id.0)).collect(),
        }
    }
}

/// Where in `exchange` a value was seen, in words.
pub fn describe_spot(spot: &Spot, exchange: &str) -> String {
    match spot {
        Spot::ReplyBody(pointer) if pointer.is_empty() => format!("the reply to {exchange}"),
        Spot::ReplyBody(pointer) => format!("{pointer} in the reply to {exchange}"),
        Spot::ReplyBodySegment(pointer) => format!("the end of {pointer} in the reply to {exchange}"),
        Spot::ReplyLocation => format!("the end of Location in the reply to {exchange}"),
        Spot::ReplyHeader(name) => format!("the header {name} in the reply to {exchange}"),
        Spot::NextPage(name) => format!("{name} in the link to the next page, in the reply to {exchange}"),
        Spot::Request(place) => format!("{} as sent to {exchange}", place.dotted()),
    }
}

pub(crate) fn text_or_base64(bytes: &[u8]) -> (Option<Cow<'_, str>>, Option<String>) {
    match str::from_utf8(bytes) {
        Ok(text) => (Some(Cow::Borrowed(text)), None),
        Err(_) => (None, Some(BASE64_STANDARD.encode(bytes))),
    }
}

pub(crate) fn bytes_of(text: Option<&str>, base64: Option<&str>) -> Result<Option<Bytes>, RecordError> {
    match (text, base64) {
        (Some(text), _) => Ok(Some(Bytes::copy_from_slice(text.as_bytes()))),
        (None, Some(base64)) => {
            BASE64_STANDARD.decode(base64).map(|bytes| Some(bytes.into())).map_err(|_| RecordError::Damaged("body"))
        }
        (None, None) => Ok(None),
    }
}
