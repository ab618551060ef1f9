use restest_fixtures::{Received, Server, documents};

use crate::docs::example;
use crate::{answering, assert_holds, scratch, sized};

#[test]
fn the_values_of_a_dictionary_are_sent() {
    let (scratch, api) = (scratch(), Server::start(documents::pets()));
    scratch.write("shop.yaml", example("shop.yaml")).write("plan.yaml", example("strategies.yaml"));
    let options = sized(200) + " --dictionary shop.yaml --campaign plan.yaml";
    assert!(!scratch.test(documents::PETS, &api.url(), &options).exits(0).stdout.contains("matches no"));
    for name in ["Rex", "Tibbles"] {
        assert!(api.received().iter().filter_map(|request| request.json()).any(|body| body["name"] == name), "{name}");
    }
}

#[test]
fn a_directory_is_read_in_order_and_nothing_in_it_stops_the_run() {
    let (scratch, api) = (scratch(), Server::start(documents::pets()));
    scratch.write("d/b.yml", example("shop.yaml")).write("d/c.yaml", "values: [").write("d/notes.txt", "none");
    scratch.write("d/a.json", r#"{"version": 1, "name": "first", "values": {"getPets": {"petId": [1]}}}"#);
    let stdout =
        scratch.test(documents::PETS, &api.url(), &(sized(5) + " --dictionary d --dictionary absent")).exits(0).stdout;
    for expected in ["d/c.yaml is not used", "absent is not used", "`getPets` matches no operation"] {
        assert_holds(&stdout, expected);
    }
    let listed = &scratch.report()["dictionaries"];
    assert_eq!(
        listed["read"],
        serde_json::json!([{"name": "first", "from": "d/a.json"}, {"name": "shop", "from": "d/b.yml"}])
    );
    assert_eq!(listed["refused"].as_array().map(Vec::len), Some(2));
}

#[test]
fn a_whole_list_with_an_item_off_its_enum_is_not_sent() {
    let document = "{openapi: 3.0.3, paths: {/a: {get: {operationId: a, parameters: [{name: tags, in: query,
        required: true, schema: {type: array, items: {enum: [red, green]}}}]}}}}";
    let (scratch, api) = (scratch(), answering(200));
    scratch.write("d.yaml", "{version: 1, name: d, values: {a: {tags: [[red, purple], [green, red, green]]}}}");
    scratch.write("plan.yaml", "{version: 2, strategies: [{name: n, share: 100, sources: [dictionary: d]}]}");
    scratch.test(document, &api.url(), &(sized(20) + " --dictionary d.yaml --campaign plan.yaml")).exits(0);
    assert!(api.received().iter().all(|request| request.query == "tags=green&tags=red&tags=green"));
}

#[test]
fn sequences_and_fuzzing_ask_the_sources_that_the_plan_gives_them() {
    for kind in ["sequences", "fuzzing"] {
        let (scratch, api) = (scratch(), Server::start(documents::pets()));
        let ordinary = "{name: a, share: 50, sources: [source: observed, source: random]}";
        let other = format!("{{name: b, share: 50, kind: {kind}, sources: [dictionary: shop, source: random]}}");
        scratch.write("shop.yaml", example("shop.yaml"));
        scratch.write("plan.yaml", format!("{{version: 2, strategies: [{ordinary}, {other}]}}"));
        let options = sized(400) + " --seed 1 --dictionary shop.yaml --campaign plan.yaml";
        scratch.test(documents::PETS, &api.url(), &options).exits(0);
        let is_from_the_dictionary = |request: &Received| {
            ["Rex", "Tibbles"].iter().any(|name| String::from_utf8_lossy(&request.body).contains(name))
        };
        assert!(api.received().iter().any(is_from_the_dictionary), "{kind}");
    }
}
