//! Reading the model out of a document. Each part accepts the spellings of every version, as documents mix them.

mod bodies;
mod encodings;
mod examples;
mod media_types;
mod operations;
mod parameters;
mod path_parameters;
mod responses;
mod security;
mod servers;

use restest_schema::{JsonType, Located, SchemaId, SchemaReader, Shape, scalar_text};

pub use parameters::is_reserved_header;

use crate::files::Files;
use crate::{Api, Effect};

/// The API, and where each of its operations is declared.
pub(crate) fn read_api<'d>(files: &Files<'d>) -> (Api, Vec<Located<'d>>) {
    let root = files.root();
    let version = root.get("openapi").and_then(|version| scalar_text(version.value)).unwrap_or_default();
    let is_swagger = version.is_empty() && (root.get("swagger").is_some() || root.get("components").is_none());
    let mut schemas = SchemaReader::new(files, !version.is_empty() && !version.starts_with("3.0") && version != "3");
    let any_text = schemas.implied(Shape { types: vec![JsonType::String], ..Shape::default() });
    let mut reader = Reader { files, schemas, is_swagger, any_text };

    let servers = reader.document_servers();
    let (operations, declarations) = reader.operations(&servers);
    files.issues.enter(None);
    let security_schemes = reader.security_schemes(&operations);
    let title = files.child(root, "info").and_then(|info| text(info, "title")).unwrap_or_default();
    (
        Api { title, servers, operations, security_schemes, schemas: reader.schemas.finish(), ..Api::default() },
        declarations,
    )
}

struct Reader<'d, 'r> {
    files: &'r Files<'d>,
    schemas: SchemaReader<'d, 'r>,
    is_swagger: bool,
    /// For parameters whose type is not declared.
    any_text: SchemaId,
}

impl<'d> Reader<'d, '_> {
    fn report(&self, at: Located<'d>, effect: Effect, message: impl Into<String>) {
        self.files.issues.add(at, effect, message.into());
    }
}

/// The text under `key`, unless it is blank.
fn text(object: Located<'_>, key: &str) -> Option<String> {
    scalar_text(object.value.get(key)?).filter(|text| !text.trim().is_empty())
}

/// The texts listed under `key`; a single one stands for a list of one.
fn texts(object: Located<'_>, key: &str) -> Vec<String> {
    object.items(key).filter_map(|item| scalar_text(item.value)).chain(text(object, key)).collect()
}
