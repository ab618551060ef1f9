//! A request as structured values, apart from its bytes, with where each value came from.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use restest_openapi::{Location, OperationId};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Expectation, Place, Step, Text, Trigger};

/// The number of the turn that a request was made on. A test case and its interaction share it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CaseId(pub u64);

#[derive(Clone, Debug, Default)]
pub struct TestCase {
    pub id: CaseId,
    pub operation: OperationId,
    pub parameters: Vec<ParameterValue>,
    pub body: Option<BodyValue>,
    /// The values, at any depth, that were taken from earlier exchanges.
    pub derivations: Vec<Derivation>,
    /// The places whose values were invented to be unique: sending the case again needs new ones there.
    pub fresh: Vec<Place>,
    pub intent: Intent,
    pub purpose: Purpose,
    pub identity: Identity,
    pub mutation: Option<Box<Mutation>>,
    pub step: Option<Box<Step>>,
    /// What experiments have shown to set off the crash that this request is sent to show.
    pub trigger: Option<Box<Trigger>>,
}

impl TestCase {
    pub fn parameter(&self, location: Location, name: &str) -> Option<&ParameterValue> {
        self.parameters.iter().find(|parameter| parameter.location == location && parameter.name == name)
    }

    /// Why it is sent, for the log.
    pub fn why(&self) -> String {
        match (&self.step, &self.mutation) {
            (Some(step), _) => {
                format!("{:?}, step {} of {}: {}", self.purpose, step.number, step.shape, step.description)
            }
            (_, Some(mutation)) => format!("{:?}: {}", self.purpose, mutation.description),
            _ => format!("{:?}, {:?}", self.purpose, self.intent),
        }
    }

    pub fn expectation(&self) -> Option<&Expectation> {
        self.step.as_ref()?.expectation.as_ref()
    }

    pub fn value_at(&self, place: &Place) -> Option<&Value> {
        match place.location {
            Location::Body => self.body.as_ref()?.value.pointer(&place.pointer),
            location => self.parameter(location, &place.name)?.value.pointer(&place.pointer),
        }
    }

    pub fn value_at_mut(&mut self, place: &Place) -> Option<&mut Value> {
        let whole = match place.location {
            Location::Body => self.body.as_mut()?.value_mut(),
            location => {
                let mut parameters = self.parameters.iter_mut();
                &mut parameters.find(|parameter| parameter.location == location && parameter.name == place.name)?.value
            }
        };
        whole.pointer_mut(&place.pointer)
    }

    /// Puts `value` where there already is one, and forgets where the old one came from. False if there is none.
    pub fn replace(&mut self, place: &Place, value: Value) -> bool {
        let Some(old) = self.value_at_mut(place) else { return false };
        *old = value;
        self.forget_within(place);
        true
    }

    /// Forgets where the values at and below `place` came from.
    pub fn forget_within(&mut self, place: &Place) {
        self.derivations.retain(|derivation| !place.holds(&derivation.place));
        self.fresh.retain(|fresh| !place.holds(fresh));
    }

    /// Whether a refusal would be news.
    pub fn is_meant_to_succeed(&self) -> bool {
        matches!(self.intent, Intent::Acceptable | Intent::Unknown)
            && matches!(self.purpose, Purpose::Explore | Purpose::Prerequisite)
            && self.step.as_ref().is_none_or(|step| step.expectation.is_none())
    }

    /// The same values as a new, ordinary request: no step of a sequence, and sent for `purpose`.
    pub fn again(&self, purpose: Purpose) -> Self {
        Self { purpose, step: None, trigger: None, ..self.clone() }
    }

    /// The requests that supplied its values, and theirs, oldest first.
    pub fn prerequisites(&self) -> Vec<Arc<Self>> {
        let mut found = BTreeMap::new();
        let mut waiting: Vec<&Derivation> = self.derivations.iter().collect();
        while let Some(Derivation { from, .. }) = waiting.pop() {
            if found.insert(from.case.id, Arc::clone(&from.case)).is_none() {
                waiting.extend(&from.case.derivations);
            }
        }
        found.into_values().collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ParameterValue {
    pub name: Text,
    pub location: Location,
    pub value: Value,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BodyValue {
    pub media_type: Text,
    /// A `binary` string holds text to send; the wire makes a real file of it where the media type asks for one.
    pub value: Arc<Value>,
    pub origin: Origin,
    /// These bytes go out in place of the value.
    pub sent_as: Option<Bytes>,
}

impl BodyValue {
    pub fn new(media_type: &str, value: Value, origin: Origin) -> Self {
        Self { media_type: media_type.into(), value: value.into(), origin, sent_as: None }
    }

    pub fn value_mut(&mut self) -> &mut Value {
        Arc::make_mut(&mut self.value)
    }
}

/// Where a whole parameter or body came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Declared(Stated),
    /// By the named source, such as `random` or `dictionary:clinic`.
    Generated(std::borrow::Cow<'static, str>),
    /// From an earlier exchange; [`TestCase::derivations`] says from which part of it.
    Derived(CaseId),
}

impl Origin {
    pub const RANDOM: Self = Self::Generated(std::borrow::Cow::Borrowed("random"));
    /// A recording's, or from a recipe that goes back to one or to an example.
    pub const RECORDED: Self = Self::Generated(std::borrow::Cow::Borrowed("recorded"));

    pub fn may_be_real_data(&self) -> bool {
        matches!(self, Self::Declared(Stated::Example)) || *self == Self::RECORDED
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Stated {
    Default,
    Enumeration,
    Example,
}

#[derive(Clone, Debug)]
pub struct Derivation {
    pub place: Place,
    pub from: Provenance,
}

/// Where a remembered value was seen. Sending `case` again shows its successor at the same spot.
#[derive(Clone, Debug)]
pub struct Provenance {
    pub case: Arc<TestCase>,
    pub spot: Spot,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Spot {
    /// A JSON pointer into the reply.
    ReplyBody(Text),
    /// The last path segment of the text at such a pointer.
    ReplyBodySegment(Text),
    /// The last path segment of the reply's `Location`.
    ReplyLocation,
    ReplyHeader(Text),
    /// This parameter in the query of the reply's link to its next page.
    NextPage(Text),
    /// The request itself chose the value, and the API accepted it.
    Request(Place),
}

/// What the request expects of the API.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Intent {
    #[default]
    Acceptable,
    /// The validator confirmed that it breaks the document as it goes over the wire.
    RefusalExpected,
    /// Awkward, though not known to be forbidden.
    Pushing,
    Unknown,
}

/// Why the request is sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Purpose {
    #[default]
    Explore,
    /// To create something that another request needs.
    Prerequisite,
    /// To see a suspected or new problem a second time.
    Confirm,
    Shrink,
    CleanUp,
    /// To learn whether the API is still there.
    Probe,
}

/// Whose keys the sender adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Identity {
    /// A position in the roster. The first stands for the run's keys, also when it has none.
    User(u8),
    Nobody,
    WrongKey,
}

impl Identity {
    pub const SECOND_USER: Self = Self::User(1);
}

impl Default for Identity {
    fn default() -> Self {
        Self::User(0)
    }
}

/// The one change that was made to an accepted request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mutation {
    pub of: CaseId,
    /// Its name in the settings, such as `dropRequired`.
    pub operator: Text,
    pub place: Place,
    pub description: String,
    /// Common frameworks turn the value into a valid one, so its acceptance is only a warning.
    pub coercible: bool,
}
