//! The request's address: directory, path and query.

use percent_encoding::percent_decode_str;
use restest_case::TestCase;
use restest_openapi::{Api, Location, Operation, Piece};

use crate::Unsendable;
use crate::members::serialization_of;
use crate::styles::{Pairs, push_path_value};
use crate::text::Escaping;

/// HTTP libraries stop at 65,534 bytes, and a key may still be added.
const LONGEST_URL: usize = 60_000;

pub(crate) fn url(api: &Api, operation: &Operation, base_url: &str, case: &TestCase) -> Result<String, Unsendable> {
    let mut url = String::with_capacity(base_url.len() + operation.path.len() + 64);
    match &operation.directory {
        Some(directory) => url.extend([origin_of(base_url), directory]),
        None => url.push_str(base_url),
    }
    let path_start = url.len();
    for pieces in &operation.route.segments {
        push_segment(&mut url, api, operation, pieces, case)?;
    }
    if let Some(rival) = api.rivals(operation).find(|rival| rival.route.fits(&url[path_start..])) {
        return Err(Unsendable(format!("with these path values the request would reach {}", rival.name)));
    }

    let mut query = Pairs::new(&mut url, "?", "&");
    if !operation.route.query.is_empty() {
        query.next_pair().push_str(&operation.route.query);
    }
    for sent in case.parameters.iter().filter(|sent| sent.location == Location::Query) {
        if let Some(how) = serialization_of(api, operation, sent) {
            query.add(&sent.name, &sent.value, how, Escaping::at(Location::Query, how));
        }
    }
    if url.len() > LONGEST_URL {
        return Err(Unsendable(format!("the address would be longer than {LONGEST_URL} bytes")));
    }
    Ok(url)
}

fn origin_of(base_url: &str) -> &str {
    base_url.match_indices('/').nth(2).map_or(base_url, |(path_start, _)| &base_url[..path_start])
}

fn push_segment(
    url: &mut String,
    api: &Api,
    operation: &Operation,
    pieces: &[Piece],
    case: &TestCase,
) -> Result<(), Unsendable> {
    url.push('/');
    let start = url.len();
    let mut variable = None;
    let refusal = |name: &str, why: &str| Unsendable(format!("the path parameter `{name}` {why}"));
    for piece in pieces {
        match piece {
            Piece::Text(text) => url.push_str(text),
            Piece::Variable(name) => {
                let sent = case.parameter(Location::Path, name).ok_or_else(|| refusal(name, "has no value"))?;
                let value_start = url.len();
                if let Some(how) = serialization_of(api, operation, sent) {
                    push_path_value(url, name, &sent.value, how);
                }
                if url.len() == value_start {
                    return Err(refusal(name, "is empty, so the request would reach another path"));
                }
                variable = Some(name);
            }
        }
    }
    if !leaves_its_place(&url[start..]) {
        return Ok(());
    }
    Err(match variable {
        Some(name) => refusal(name, "would lead the request to another path"),
        None => Unsendable("the path has a `.` or `..` segment".to_owned()),
    })
}

/// Whether a server that unescapes it, drops `;…` and resolves dots would see no segment here, or a parent.
fn leaves_its_place(segment: &str) -> bool {
    if segment.starts_with(|first: char| first.is_ascii_alphanumeric())
        && !segment.contains('.')
        && !segment.contains('%')
    {
        return false;
    }
    let unescaped = percent_decode_str(segment).decode_utf8_lossy();
    let parts = || unescaped.split(['/', '\\']);
    let is_dots = |part: &str| matches!(part.split(';').next(), Some("." | ".."));
    parts().any(is_dots) || (!segment.is_empty() && parts().all(str::is_empty))
}
