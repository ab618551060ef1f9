use restest_config::{Dictionaries, Plan};
use serde_json::{Value, json};

use crate::clinic;

const HEAD: &str = "version: 1\nname: clinic\nkeyedBy: operationAndParameter\nvalues:\n";

fn of(texts: &[&str]) -> Dictionaries {
    let mut dictionaries = Dictionaries::default();
    texts.iter().for_each(|text| dictionaries.add("d.yaml", text));
    dictionaries
}

fn entries(dictionaries: &Dictionaries, operation: &str) -> Value {
    json!(dictionaries.for_operation(clinic().operation_named(operation).unwrap()).collect::<Vec<_>>())
}

#[test]
fn an_operation_is_found_by_either_name_in_the_order_handed_over() {
    let second = r#"{"version": 1, "name": "b", "values": {"GET /owners/{ownerId}": {"ownerId": ["\ud83d\ude00"]}}}"#;
    let dictionaries = of(&[&format!("{HEAD}  getOwner: {{ownerId: [1, 2]}}"), second]);
    assert_eq!(entries(&dictionaries, "getOwner"), json!([["clinic", "ownerId", [1, 2]], ["b", "ownerId", ["😀"]]]));
    assert_eq!(entries(&dictionaries, "addPet"), json!([]));
}

#[test]
fn one_that_has_no_values_yet_is_read() {
    assert_eq!(of(&[HEAD]).read.len(), 1);
}

#[test]
fn scalars_are_those_of_json() {
    let values = "[NO, on, 2026-01-01, 007, 0x1F, True, .inf, +1, '5', 5, -1.5, true, null, {a: [1]}]";
    let expected =
        json!(["NO", "on", "2026-01-01", "007", "0x1F", "True", ".inf", "+1", "5", 5, -1.5, true, null, {"a": [1]}]);
    assert_eq!(entries(&of(&[&format!("{HEAD}  addPet: {{body: {values}}}")]), "addPet")[0][2], expected);
}

#[test]
fn a_bad_file_is_refused_alone() {
    let good = format!("{HEAD}  getOwner: {{ownerId: [1]}}");
    let cases = [
        ("values: [".to_owned(), "line"),
        (String::new(), "needs `version`"),
        (good.replace("version: 1", "version: 2"), "`version: 1`"),
        (good.replace("clinic", "fuzzing"), "reserved"),
        (good.replace("operationAndParameter", "type"), "keyedBy"),
        (good.replace("values", "valeus"), "`valeus`"),
        (good.replace("[1]", "1"), "must be a list"),
        (good.clone(), "already that of"),
    ];
    for (text, expected) in cases {
        let dictionaries = of(&[&good, &text]);
        assert_eq!(dictionaries.read.len(), 1);
        assert!(dictionaries.refused[0].reason.contains(expected), "{text}: {:?}", dictionaries.refused);
    }
}

#[test]
fn only_an_entry_that_matches_nothing_gets_a_warning() {
    let values = "  listOwners: {filter.city: [a], page.size: [1], 'tags[]': [a], tags: [[a]], filter.town: [a]}
  addPet: {body: [{}], body.name: [Rex], 'body.tags[].label': [a], 'body.name[]': [a]}
  getOwnr: {ownerId: [1]}";
    let sources = "[dictionary: clinic, dictionary: shop, dictionary: fuzzing]";
    let plan =
        Plan::read("p", &format!("version: 2\nstrategies: [{{name: a, share: 100, sources: {sources}}}]")).unwrap();
    let expected = [
        "In the dictionary d.yaml, `filter.town` matches nothing in `listOwners`.",
        "In the dictionary d.yaml, `body.name[]` matches nothing in `addPet`.",
        "In the dictionary d.yaml, `getOwnr` matches no operation; the nearest is `getOwner`.",
        "The plan asks the dictionary `shop`, which was not given.",
    ];
    assert_eq!(of(&[&format!("{HEAD}{values}")]).warnings(&clinic(), &plan), expected);
}
