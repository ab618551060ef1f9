//! From a document's location to its [`Api`].

use std::collections::HashMap;

use serde_json::Value;

use crate::files::{File, Files, pointers_to};
use crate::lines::Origins;
use crate::read::read_api;
use crate::{Api, DecodeError, Fetch, Fetched, Limits, Overlay, OverlayError, Source};

/// Nothing of the document can be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    #[error("{name} cannot be read: {cause}")]
    Unreadable { name: String, cause: String },
    #[error("{name} is too long: more than {most_bytes} bytes (document.mostBytesRead)")]
    TooLong { name: String, most_bytes: usize },
    #[error("{name} cannot be used: {cause}")]
    Undecodable { name: String, cause: DecodeError },
    #[error("{name} is no API document: {why}")]
    NoApiDocument { name: String, why: &'static str },
    #[error(transparent)]
    Overlay(#[from] OverlayError),
}

impl LoadError {
    pub(crate) fn undecodable(source: &Source, text: &str, cause: DecodeError) -> Self {
        let name = source.to_string();
        if is_markup(text) { Self::NoApiDocument { name, why: MARKUP } } else { Self::Undecodable { name, cause } }
    }
}

const MARKUP: &str = "it is an HTML or XML page, perhaps a login page or a viewer of the document";

/// Reads the document at `source` and the files that it refers to. It blocks for as long as `fetch` does.
pub fn load(source: &Source, fetch: &mut dyn Fetch, limits: Limits) -> Result<Api, LoadError> {
    load_with_overlays(source, &[], fetch, limits)
}

/// The overlays apply, in their order, to the file at `source` alone.
pub fn load_with_overlays(
    source: &Source,
    overlays: &[Overlay],
    fetch: &mut dyn Fetch,
    limits: Limits,
) -> Result<Api, LoadError> {
    let mut entry = File::fetch(source.clone(), fetch, limits.most_bytes)?;
    let mut unmatched = Vec::new();
    for overlay in overlays.iter().filter(|_| !is_markup(&entry.text)) {
        unmatched.extend(overlay.apply(&mut entry.decoded.value)?);
    }
    let (named, last) = (source.public_address(), entry.source.public_address());
    // A redirect to where the document is stored must not turn the run on a machine that the user never named.
    let fetched_from = last.filter(|last| named.as_ref().is_some_and(|named| named.host() == last.host())).or(named);
    let mut api = assemble(entry, fetch, limits)?;
    api.issues.extend(unmatched);
    Ok(Api { fetched_from, ..api })
}

/// Reads a document that refers to no other file.
pub fn from_text(text: &str) -> Result<Api, LoadError> {
    assemble(File::new(Source::File("document".into()), text.to_owned())?, &mut NoFiles, Limits::default())
}

struct NoFiles;

impl Fetch for NoFiles {
    fn fetch(&mut self, _: &Source, _: usize) -> Result<Fetched, String> {
        Err("the document stands alone".to_owned())
    }
}

fn assemble(entry: File, fetch: &mut dyn Fetch, limits: Limits) -> Result<Api, LoadError> {
    if let Some(why) = why_no_api_document(&entry) {
        return Err(LoadError::NoApiDocument { name: entry.source.to_string(), why });
    }
    let all = boxcar::vec![entry];
    let files = Files::new(&all, fetch, limits);
    let (mut api, declarations) = read_api(&files);

    let wanted = files.issues.places().iter().chain(&declarations).map(|at| std::ptr::from_ref(at.value)).collect();
    let ways: HashMap<_, _> = all.iter().flat_map(|(_, file)| pointers_to(&file.decoded.value, &wanted)).collect();
    api.issues = files.issues.finish(&all, &ways);
    let way_to = |value: &Value| ways.get(&std::ptr::from_ref(value)).cloned().unwrap_or_default();
    let operations = declarations.iter().map(|at| (at.file, way_to(at.value))).collect();

    drop(files);
    let origins = Origins::new(all.into_iter().map(|file| (file.source.to_string(), file.text)).collect(), operations);
    Ok(Api { origins, ..api })
}

fn why_no_api_document(entry: &File) -> Option<&'static str> {
    let root = &entry.decoded.value;
    let has = |key: &str| root.get(key).is_some();
    Some(match root {
        _ if has("openapi") || has("swagger") || root["paths"].is_object() => return None,
        _ if is_markup(&entry.text) => MARKUP,
        _ if has("swaggerVersion") => "it is Swagger 1; convert it to Swagger 2.0 or OpenAPI 3",
        _ if has("asyncapi") => "it is AsyncAPI, which describes messages and not HTTP requests",
        _ if root["item"].is_array() && has("info") => "it is a Postman collection; convert it to OpenAPI",
        Value::Null => "it is empty",
        _ => "it has no `openapi`, `swagger` or `paths` at its top",
    })
}

fn is_markup(text: &str) -> bool {
    text.trim_start().starts_with('<')
}
