//! What a `before` hook may do to a request, and what is recorded of it.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use restest_fixtures::{Reply, Server, documents};
use serde_json::json;

use crate::{assert_holds, in_both, scratch, shown, test};

#[test]
fn a_hook_that_mends_a_broken_request_causes_no_false_error() {
    let python = "
@before('createPet')
def mend(request):
    if not isinstance(request.json, dict):
        request.json = {}
    request.json['name'] = 'Rex'
    request.headers['content-type'] = 'application/json'
    print('mended', len(request.body))";
    let javascript = "
before('createPet', (request) => {
  if (request.json?.constructor !== Object) request.json = {};
  request.json.name = 'Rex';
  request.headers['content-type'] = 'application/json';
  console.log('mended', request.body.length);
});";
    in_both(python, javascript, |scratch, hooks| {
        let api = Server::start(documents::pets());
        assert_holds(&test(scratch, &api, &format!("{hooks} --only createPet")).exits(0).stderr, "mended 14\n");
        assert!(api.received().iter().all(|request| request.json().unwrap()["name"] == "Rex"));
    });
}

#[test]
fn invalid_data_is_still_found_under_a_signature() {
    let python = "@before\ndef sign(request): request.headers['X-Signature'] = str(len(request.body))";
    let javascript = "before('*', (request) => { request.headers['X-Signature'] = `${request.body.length}`; });";
    in_both(python, javascript, |scratch, hooks| {
        let api = Server::start(|_| Reply::json(201, &json!({"id": 1, "name": "Rex"})));
        test(scratch, &api, &format!("{hooks} --only createPet --set checks.failOnWarnings=true")).exits(1);
        assert_holds(&scratch.report()["problems"].to_string(), "invalidDataAccepted");
    });
}

#[test]
fn what_a_hook_adds_is_in_no_file_and_on_no_screen() {
    let python = "
@before('listPets')
def add(request):
    request.headers['X-Api-Key'] = 'plumtree'
    request.headers['X-Seal'] = 'seal-0123456789-' + os.urandom(4).hex()
    request.url = request.url.split('?')[0] + '?sig=quince-0123456789'

@check('listPets')
def quotes(request, reply):
    assert False, reply.body.decode()";
    let javascript = "
before('listPets', (request) => {
  request.headers['X-Api-Key'] = 'plumtree';
  request.headers['X-Seal'] = `seal-0123456789-${Math.random()}`;
  request.url = `${request.url.split('?')[0]}?sig=quince-0123456789`;
});
check('listPets', function quotes(request, reply) { assert.fail(reply.body.toString()); });";
    in_both(python, javascript, |scratch, hooks| {
        let api = Server::start(|it| {
            Reply::text(500, &format!("{:?} {:?} {}", it.header("x-api-key"), it.header("x-seal"), it.query))
        });
        let formats = "--store --set report.har=true --set report.hurl=true";
        let mut written = vec![test(scratch, &api, &format!("{hooks} --only listPets {formats}")).exits(1).output()];
        let files =
            fs::read_dir(scratch.path("restest-out")).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap());
        written.extend(files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()));
        assert_eq!(api.received()[0].header("x-api-key"), Some("plumtree"));
        for key in ["plumtree", "seal-0123456789", "quince-0123456789"] {
            assert!(written.iter().all(|text| !text.contains(key)), "{key}");
        }
    });
}

#[test]
fn no_hook_decides_where_a_request_goes() {
    let (api, other) = (Server::start(documents::pets()), Server::start(documents::pets()));
    let elsewhere = format!("request.url = '{}/pets'", other.url());
    let changes = ["request.method = 'DELETE'", "request.url += '/1'", "request.url += '?_method=DELETE'"];
    for change in changes.into_iter().chain([&*elsewhere, "request.headers['X-HTTP-Method-Override'] = 'DELETE'"]) {
        let scratch = scratch();
        let source = "from restest_hooks import before\n@before\ndef turn(request):\n    request.url = request.url.split('?')[0]";
        scratch.write("hooks.py", format!("{source}\n    {change}"));
        assert_holds(
            &test(&scratch, &api, "--hooks hooks.py --only listPets").exits(4).stderr,
            "not where a request goes",
        );
    }
    assert_eq!((api.count(), other.count()), (0, 0));
}

#[test]
fn any_executable_can_serve() {
    let script = r#"#!/bin/sh
echo '{"protocol": 1, "hooks": [{"kind": "before", "name": "spare", "operations": ["createPet"]}]}'
while read -r call; do echo '{"skip": true}'; done"#;
    let (scratch, api) = (scratch(), Server::start(documents::pets()));
    assert_holds(&test(scratch.write("hooks", script), &api, "--hooks hooks").exits(2).stderr, "or an executable");
    fs::set_permissions(scratch.path("hooks"), fs::Permissions::from_mode(0o755)).unwrap();
    assert_holds(&test(&scratch, &api, "--hooks hooks").exits(0).stdout, "Requests that a hook skipped");
    assert!(api.count() > 0 && api.received().iter().all(|request| request.method != "POST"));
}

#[test]
fn both_sides_of_a_comparison_get_the_hooks() {
    let (scratch, new, old) = (scratch(), Server::start(documents::pets()), Server::start(documents::pets()));
    scratch.write("sign.py", shown("hooks.md", "sign.py")).write("seed.py", shown("hooks.md", "seed.py"));
    let against = format!("--against {} --only createPet", old.url());
    assert_holds(&test(&scratch, &new, &format!("{against} --hooks seed.py")).exits(2).stderr, "no setup or teardown");
    test(&scratch, &new, &format!("{against} --hooks sign.py")).exits(0);
    assert!(old.count() > 0 && old.received().iter().all(|request| request.header("x-signature").is_some()));
}
