//! An API as its document describes it, whatever the document's version.

use http::{HeaderValue, Method};
use restest_schema::{SchemaId, Schemas};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::lines::Origins;
use crate::rivals::RouteIndex;
use crate::{Encodings, Route};

#[derive(Debug, Default)]
pub struct Api {
    pub title: String,
    /// As declared, in order, with their variables' defaults filled in.
    pub servers: Vec<String>,
    /// Every operation in the document's order, the untestable ones too.
    pub operations: Vec<Operation>,
    pub security_schemes: Vec<SecurityScheme>,
    pub schemas: Schemas,
    pub issues: Vec<DocumentIssue>,
    /// The address that the document came from, without credentials or a query.
    pub fetched_from: Option<Url>,
    pub origins: Origins,
    pub route_index: RouteIndex,
}

impl Api {
    pub fn operation(&self, id: OperationId) -> &Operation {
        &self.operations[id.index()]
    }

    pub fn operation_named(&self, name: &str) -> Option<&Operation> {
        self.operations.iter().find(|operation| operation.name == name)
    }
}

/// An operation's position in [`Api::operations`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct OperationId(pub u32);

impl OperationId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, Default)]
pub struct Operation {
    pub id: OperationId,
    /// Unique: the `operationId`, or `METHOD /path` where that is absent or taken.
    pub name: String,
    pub method: Method,
    /// The template as written, such as `/pets/{petId}`.
    pub path: String,
    pub route: Route,
    pub summary: Option<String>,
    pub tags: Vec<String>,
    pub deprecated: bool,
    /// The directory that its own or its path's `servers` gives it, in place of the base address's.
    pub directory: Option<String>,
    pub parameters: Vec<Parameter>,
    pub body: Option<RequestBody>,
    pub responses: Vec<Response>,
    /// The media types of its 2xx responses, JSON first.
    pub accept: Option<HeaderValue>,
    /// Any one entry suffices, and names schemes that are all needed. An empty entry makes keys optional.
    pub security: Vec<Vec<String>>,
    /// Its `security` is an empty list, as opposed to unstated.
    pub waives_security: bool,
    /// Why no request can be built for it.
    pub untestable: Option<String>,
}

impl Operation {
    /// The response declared for `status`: its own, else its class's, else the default.
    pub fn response_for(&self, status: u16) -> Option<&Response> {
        [StatusRange::Exact(status), StatusRange::Class(status / 100), StatusRange::Default]
            .iter()
            .find_map(|range| self.responses.iter().find(|response| response.status == *range))
    }

    pub fn parameter(&self, location: Location, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.location == location && parameter.name == name)
    }

    pub fn names_scheme(&self, name: &str) -> bool {
        self.security.iter().flatten().any(|named| named == name)
    }

    pub fn needs_a_key(&self) -> bool {
        !self.security.is_empty() && self.security.iter().all(|schemes| !schemes.is_empty())
    }
}

/// Where in a request a value travels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Location {
    Path,
    #[default]
    Query,
    Header,
    Cookie,
    Body,
}

impl Location {
    /// As a document's `in` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Query => "query",
            Self::Header => "header",
            Self::Cookie => "cookie",
            Self::Body => "body",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    /// Never [`Location::Body`].
    pub location: Location,
    pub required: bool,
    pub description: Option<String>,
    pub schema: SchemaId,
    /// The parameter's own, as written; the schema's are in its shape.
    pub examples: Vec<Value>,
    pub serialization: Serialization,
}

/// How a parameter or a form field becomes text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Serialization {
    pub style: Style,
    pub explode: bool,
    pub allow_reserved: bool,
    pub allow_empty: bool,
    /// The value is written in this media type instead of in a style.
    pub media_type: Option<String>,
}

impl Serialization {
    /// How a value travels at `location` when the document does not say.
    pub const fn usual(location: Location) -> Self {
        let simple = matches!(location, Location::Path | Location::Header);
        let style = if simple { Style::Simple } else { Style::Form };
        Self { style, explode: !simple, allow_reserved: false, allow_empty: false, media_type: None }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    Simple,
    Label,
    Matrix,
    #[default]
    Form,
    SpaceDelimited,
    PipeDelimited,
    TabDelimited,
    DeepObject,
    /// As `Form`, with no escapes.
    Cookie,
    /// OpenAPI 3.2's `in: querystring`: the value is the whole query.
    WholeQuery,
}

impl Style {
    pub(crate) const NAMES: [(&str, Self); 9] = [
        ("simple", Self::Simple),
        ("label", Self::Label),
        ("matrix", Self::Matrix),
        ("form", Self::Form),
        ("spaceDelimited", Self::SpaceDelimited),
        ("pipeDelimited", Self::PipeDelimited),
        ("tabDelimited", Self::TabDelimited),
        ("deepObject", Self::DeepObject),
        ("cookie", Self::Cookie),
    ];
}

#[derive(Clone, Debug)]
pub struct RequestBody {
    pub required: bool,
    /// Those that can be written, the most promising first; never empty. Ranges such as `*/*` are made concrete.
    pub contents: Vec<Content>,
    /// The document gives a range, or no media type at all, so others than these are not forbidden.
    pub any_media_type: bool,
}

/// One media type of a request or a reply.
#[derive(Clone, Debug)]
pub struct Content {
    pub media_type: String,
    pub schema: Option<SchemaId>,
    /// For each record of a reply that is a stream.
    pub item_schema: Option<SchemaId>,
    pub examples: Vec<Value>,
    pub encodings: Encodings,
}

impl Content {
    pub(crate) fn of(media_type: &str, schema: Option<SchemaId>) -> Self {
        Self {
            media_type: media_type.to_owned(),
            schema,
            item_schema: None,
            examples: Vec::new(),
            encodings: Encodings::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatusRange {
    Exact(u16),
    /// The first digit, as in `4XX`.
    Class(u16),
    Default,
}

impl StatusRange {
    pub fn is_success(self) -> bool {
        matches!(self, Self::Exact(200..=299) | Self::Class(2))
    }
}

#[derive(Clone, Debug)]
pub struct Response {
    pub status: StatusRange,
    pub contents: Vec<Content>,
    pub headers: Vec<ResponseHeader>,
    pub links: Vec<Link>,
}

#[derive(Clone, Debug)]
pub struct ResponseHeader {
    pub name: String,
    pub required: bool,
    pub schema: SchemaId,
}

/// A declared way to fill another operation's request from a response.
#[derive(Clone, Debug)]
pub struct Link {
    pub target: OperationId,
    /// A parameter's name, and a constant or a runtime expression such as `$response.body#/id`.
    pub parameters: Vec<(String, Value)>,
    /// The same, or an object or a list of those.
    pub body: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SecurityScheme {
    pub name: String,
    pub kind: SchemeKind,
    /// Some operation's `security` names it.
    pub is_asked_for: bool,
}

impl SecurityScheme {
    /// Where its key travels, and under which name.
    pub fn place(&self) -> (Location, &str) {
        match &self.kind {
            SchemeKind::ApiKey { location, name } => (*location, name),
            _ => (Location::Header, "Authorization"),
        }
    }

    /// The option that gives its key, quoted for a POSIX shell.
    pub fn option(&self) -> String {
        let name = self.name.replace(char::is_control, "\u{fffd}").replace('\'', r"'\''");
        match self.kind {
            SchemeKind::ApiKey { .. } => format!("--auth '{name}=<key>'"),
            SchemeKind::Basic => format!("--auth '{name}=<name>:<password>'"),
            SchemeKind::Bearer { .. } => format!("--auth '{name}=<token>'"),
            SchemeKind::Other => "--auth 'header:<name>=<key>'".to_owned(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SchemeKind {
    ApiKey {
        location: Location,
        name: String,
    },
    Basic,
    /// HTTP bearer, OAuth 2 and OpenID Connect. `token_url` is that of a password flow.
    Bearer {
        token_url: Option<String>,
    },
    Other,
}

/// A part of the document that could not be used as written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DocumentIssue {
    /// The file and the place in it.
    pub location: String,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Effect {
    OperationSkipped,
    Degraded,
    Renamed,
    LeftOut,
    Document,
}
