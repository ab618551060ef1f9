use restest_fixtures::{Server, documents};

use crate::docs::example;
use crate::{assert_holds, scratch, sized};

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
