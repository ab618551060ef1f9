//! What `inspect` finds out, in the shape of its JSON.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use restest_case::HttpRequest;
use restest_generator::Preview;
use restest_openapi::{Api, DocumentIssue, Location, Operation};
use restest_report::RequestRecord;
use restest_run::Run;
use serde::{Serialize, Serializer};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing<'a> {
    pub api: Heading<'a>,
    pub operations: Vec<ListedOperation<'a>>,
    pub document_issues: &'a [DocumentIssue],
    pub keys: Vec<Key<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Heading<'a> {
    pub title: &'a str,
    /// None when a run would ask for `--url`.
    pub base_url: Option<String>,
}

#[derive(Serialize)]
pub struct ListedOperation<'a> {
    pub operation: &'a str,
    pub method: &'a str,
    pub path: &'a str,
    pub state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub sample: Option<Sample>,
    pub links: Vec<ListedLink<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum State {
    Testable,
    CouldNotBeTested,
}

#[derive(Serialize)]
pub struct Sample {
    #[serde(flatten, serialize_with = "as_in_a_report")]
    request: HttpRequest,
    pub curl: String,
}

/// An input, and the field of another operation's reply that is likely to fit it.
#[derive(Serialize)]
pub struct ListedLink<'a> {
    pub input: String,
    pub operation: &'a str,
    pub field: String,
}

#[derive(Serialize)]
pub struct Key<'a> {
    pub scheme: &'a str,
    #[serde(rename = "in")]
    pub location: Location,
    pub name: &'a str,
    /// How many operations name the scheme.
    pub operations: usize,
    pub option: String,
}

impl<'a> Listing<'a> {
    pub fn of(run: &'a Arc<Run>, base_url: Option<String>) -> Self {
        let api = &*run.api;
        let mut preview = Preview::new(Arc::clone(run));
        Self {
            api: Heading { title: &api.title, base_url },
            operations: api.operations.iter().map(|operation| listed(api, operation, &mut preview)).collect(),
            document_issues: &api.issues,
            keys: keys(api),
        }
    }
}

fn listed<'a>(api: &'a Api, operation: &'a Operation, preview: &mut Preview) -> ListedOperation<'a> {
    let sampled = match &operation.untestable {
        Some(why) => Err(why.clone()),
        None => preview.sample(operation.id).map_err(|why| why.to_string()),
    };
    let (state, reason, sample) = match sampled {
        Ok((_, request)) => (State::Testable, None, Some(Sample { curl: restest_wire::curl(&request), request })),
        Err(why) => (State::CouldNotBeTested, Some(why), None),
    };
    let links = preview.links(operation.id).into_iter();
    ListedOperation {
        operation: &operation.name,
        method: operation.method.as_str(),
        path: &operation.path,
        state,
        reason,
        sample,
        links: links
            .map(|link| ListedLink {
                input: link.input,
                operation: &api.operation(link.operation).name,
                field: link.field,
            })
            .collect(),
    }
}

fn keys(api: &Api) -> Vec<Key<'_>> {
    let mut users: HashMap<&String, usize> = HashMap::new();
    for operation in &api.operations {
        let named: HashSet<&String> = operation.security.iter().flatten().collect();
        named.into_iter().for_each(|name| *users.entry(name).or_default() += 1);
    }
    let keys = api.security_schemes.iter().map(|scheme| {
        let (location, name) = scheme.place();
        let operations = users.get(&scheme.name).copied().unwrap_or(0);
        Key { scheme: &scheme.name, location, name, operations, option: scheme.option() }
    });
    keys.collect()
}

fn as_in_a_report<S: Serializer>(request: &HttpRequest, serializer: S) -> Result<S::Ok, S::Error> {
    RequestRecord::of(request).serialize(serializer)
}
