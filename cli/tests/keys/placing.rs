//! Which requests get a key, and where.

use std::collections::BTreeSet;

use restest_fixtures::{Received, Reply, Server};

use crate::token_server::form_field;
use crate::{ALL_OUTPUTS, assert_nowhere, requests, scratch};

const KEY: &str = "sesame+opens";
const LIBRARY: &str = "
openapi: 3.0.3
components:
  securitySchemes:
    card: {type: apiKey, in: header, name: X-Card}
    spare: {type: apiKey, in: query, name: pass}
paths:
  /loans: {get: {security: [card: []]}}
  /fines: {get: {parameters: [{name: x-card, in: header, schema: {type: integer}}]}}
  /books: {get: {}}
  /hours: {get: {security: []}}
  /wishes:
    post:
      security: []
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded: &wish
            schema: {required: [title, pass], properties: {title: {enum: [Emma]}, pass: {type: string}}}
  /scans: {post: {security: [], requestBody: {required: true, content: {multipart/form-data: *wish}}}}
";
const NOMINAL: &str = "{version: 2, strategies: [{name: a, share: 100, sources: [source: enum, source: random]}]}";

fn received(auth: &str, status: u16) -> Vec<Received> {
    let (scratch, api) = (scratch(), Server::start(move |_| Reply::status(status)));
    scratch.write("plan.yaml", NOMINAL);
    let options = format!("--auth {auth}={KEY} --campaign plan.yaml {} {ALL_OUTPUTS}", requests(40));
    let finished = scratch.test(LIBRARY, &api.url(), &options);
    assert_nowhere("sesame", &scratch, &finished);
    api.received()
}

/// The paths of which every request had the key. No other path had it once.
fn paths_with(received: &[Received], has_key: impl Fn(&Received) -> bool) -> Vec<&str> {
    let paths =
        |wanted| received.iter().filter(|it| has_key(it) == wanted).map(|it| &*it.path).collect::<BTreeSet<_>>();
    assert!(paths(true).is_disjoint(&paths(false)));
    paths(true).into_iter().collect()
}

#[test]
fn a_key_goes_where_its_scheme_or_its_name_is_declared() {
    assert_eq!(paths_with(&received("card", 200), |it| it.header("x-card") == Some(KEY)), ["/fines", "/loans"]);
}

#[test]
fn a_key_that_no_operation_asks_for_goes_wherever_security_is_not_waived() {
    let has_key = |request: &Received| request.parameter("pass").is_some_and(|key| key == KEY);
    assert_eq!(paths_with(&received("spare", 200), has_key), ["/books", "/fines", "/loans"]);
}

#[test]
fn a_key_for_the_query_fills_the_field_of_its_name_in_both_kinds_of_form() {
    let has_key = |request: &Received| {
        let body = String::from_utf8_lossy(&request.body);
        let in_part =
            body.matches("name=\"pass\"").count() == 1 && body.contains(&format!("\"pass\"\r\n\r\n{KEY}\r\n--"));
        body.contains("Emma") && (in_part || form_field(request, "pass").is_some_and(|key| key == KEY))
    };
    assert_eq!(paths_with(&received("spare", 500), has_key), ["/scans", "/wishes"]);
}
