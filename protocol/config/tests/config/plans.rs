use restest_config::{BUILT_IN_PLAN, Narrowing, Plan, Source, StrategyKind};
use serde_json::json;

use crate::clinic;

fn plan(rest: &str) -> Result<Plan, String> {
    Plan::read("p.yaml", &format!("version: 2\n{rest}")).map_err(|error| error.to_string())
}

fn scope(rest: &str, only: &[&str], except: &[&str]) -> Result<String, String> {
    let api = clinic();
    let [only, except] = [only, except].map(|patterns| patterns.iter().map(ToString::to_string).collect::<Vec<_>>());
    let set =
        plan(rest)?.in_scope(&api, Narrowing { only: &only, except: &except }).map_err(|error| error.to_string())?;
    Ok(set.iter().map(|id| api.operation(id).name.as_str()).collect::<Vec<_>>().join(" "))
}

#[test]
fn the_built_in_plan_is_a_file_that_reads() {
    assert_eq!(Plan::read("built-in", BUILT_IN_PLAN), Ok(Plan::default()));
    assert_eq!(plan("").unwrap().strategies, Plan::default().strategies);
}

#[test]
fn sources_keep_their_order() {
    let sources = "[source: enum, dictionary: clinic, weighted: {random: 70, observed: 0, dictionary: {clinic: 30}}]";
    let plan = plan(&format!("strategies: [{{name: a, share: 100, kind: fuzzing, sources: {sources}}}]")).unwrap();
    let clinic = Source::Dictionary("clinic".into());
    let weighted = Source::Weighted(vec![(Source::Random, 70), (clinic.clone(), 30)]);
    assert_eq!(plan.strategies[0].sources, [Source::Enum, clinic, weighted]);
    assert!(plan.has(StrategyKind::Fuzzing) && !plan.has(StrategyKind::Nominal) && !plan.observes());
}

#[test]
fn a_doubtful_plan_is_refused_with_its_line() {
    let strategy = |fields: &str| format!("strategies:\n  - {{name: a, {fields}}}");
    let cases = [
        ("\noperation: {}".to_owned(), "line 3"),
        ("operations:\n  only: [a]\n  method: [GET]".to_owned(), "line 4"),
        ("operations:\n  methods: [GET]\n  methods: [PUT]".to_owned(), "`methods` is repeated at line 4"),
        ("operations: {methods: GET}".to_owned(), "line 2"),
        ("ignoreChecks: {a: [replyOfSchema]}".to_owned(), "the nearest is replyOffSchema"),
        ("mostRequests: {a: -1}".to_owned(), "line 2"),
        ("---\noperations: {methods: [GET]}".to_owned(), "more than one document"),
        (strategy("share: 90"), "add up to 90"),
        (strategy("share: 100, kind: wild"), "line 3"),
        (strategy("share: 100, sources: []"), "at least one source"),
        (strategy("share: 100, sources: [source: guess]"), "line 3"),
        (strategy("share: 100, sources: [{source: enum, dictionary: a}]"), "exactly one of"),
        (strategy("share: 100, sources: [weighted: {random: 99}]"), "add up to 99"),
    ];
    for (rest, expected) in cases {
        let refusal = plan(&rest).unwrap_err();
        assert!(refusal.contains(expected), "{rest}: {refusal}");
    }
    let refusal = Plan::read("p.yaml", "# old\nversion: 1\nstrategies: []").unwrap_err().to_string();
    assert!(refusal.contains("only version 2") && refusal.contains("line 2"), "{refusal}");
    assert!(Plan::read("p.yaml", "").is_err() && Plan::read("p.yaml", "operations: {}").is_err());
}

#[test]
fn the_lists_of_a_scope_narrow_each_other() {
    let cases = [
        ("operations: {methods: [get, HEAD]}", "listOwners getOwner"),
        ("operations: {tags: [pets]}", "addPet"),
        ("operations: {only: [addPet, 'GET /owners/{ownerId}']}", "getOwner addPet"),
        ("operations: {only: ['* /owners/*'], methods: [DELETE]}", "deleteOwner"),
        ("operations: {only: ['*Owner*'], except: ['delete /*']}", "listOwners getOwner"),
        ("mostRequests: {'*Owner*': 0}", "addPet"),
    ];
    for (rest, expected) in cases {
        assert_eq!(scope(rest, &[], &[]).as_deref(), Ok(expected), "{rest}");
    }
}

#[test]
fn the_command_line_narrows_a_scope_and_never_widens_it() {
    let reading = "operations: {methods: [GET]}";
    assert_eq!(scope(reading, &["addPet", "getOwner"], &[]).as_deref(), Ok("getOwner"));
    assert_eq!(scope(reading, &[], &["getOwner"]).as_deref(), Ok("listOwners"));
    assert!(scope(reading, &["addPet"], &[]).unwrap_err().contains("leave no operation"));
}

#[test]
fn an_empty_list_never_means_everything() {
    for rest in ["operations: {methods: []}", "operations:\n  methods:\n", "operations:\n  only:\n"] {
        assert!(scope(rest, &[], &[]).is_err(), "{rest}");
    }
}

#[test]
fn an_entry_that_matches_nothing_is_refused_with_the_nearest() {
    let cases = [
        ("operations: {only: [getOwnr]}", "`getOwner`"),
        ("operations: {except: ['DELETE /owners/{id}']}", "`DELETE /owners/{ownerId}`"),
        ("operations: {methods: [GTE]}", "`GET`"),
        ("operations: {tags: [pet]}", "`pets`"),
        ("mostRequests: {addPets: 1}", "`addPet`"),
        ("ignoreChecks: {addpet: [replyOffSchema]}", "`addPet`"),
        ("fixed: {ownerID: 1}", "`ownerId`"),
        ("fixed: {name: Rex}", "`body.name`"),
    ];
    for (rest, nearest) in cases {
        let refusal = scope(rest, &[], &[]).unwrap_err();
        assert!(refusal.ends_with(&format!("the nearest is {nearest}")), "{rest}: {refusal}");
    }
    assert!(scope("", &[], &["nothing*"]).unwrap_err().contains("in --except matches no operation"));
}

#[test]
fn caps_ignored_checks_and_fixed_values_are_found() {
    let api = clinic();
    let [get, add] = ["getOwner", "addPet"].map(|name| api.operation_named(name).unwrap());
    let rest = "mostRequests: {'GET *': 9, getOwner: 2}\nignoreChecks: {addPet: [replyOffSchema]}\nfixed: {ownerId: 7, body.name: NO}";
    let plan = plan(rest).unwrap();
    assert_eq!((plan.most_requests(get), plan.most_requests(add)), (Some(2), None));
    assert!(plan.ignores(add, "replyOffSchema") && !plan.ignores(add, "notImplemented"));
    assert!(!plan.ignores(get, "replyOffSchema"));
    assert_eq!(json!(plan.fixed), json!({"ownerId": 7, "body.name": "NO"}));
}
