use percent_encoding::percent_decode_str;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use restest_openapi::Location::{self, Cookie, Header, Path, Query};
use restest_wire::encode;
use serde_json::{Value, json};
use url::Url;

use crate::{BASE, api_with_parameter, request, with_parameter};

/// What the parameter adds to the request.
fn written(location: Location, declaration: Value, value: Value) -> String {
    let request = request(&api_with_parameter(location, declaration), &with_parameter(location, value));
    match location {
        Header => request.headers["p"].to_str().unwrap().to_owned(),
        Cookie => request.headers["cookie"].to_str().unwrap().to_owned(),
        _ => request.url[BASE.len() + "/a".len()..].to_owned(),
    }
}

#[test]
fn every_style_writes_a_scalar_a_list_and_an_object() {
    let table = [
        (Path, "simple", false, ["/x", "/x,y", "/r,1,g,2"]),
        (Path, "simple", true, ["/x", "/x,y", "/r=1,g=2"]),
        (Path, "label", false, ["/.x", "/.x,y", "/.r,1,g,2"]),
        (Path, "label", true, ["/.x", "/.x.y", "/.r=1.g=2"]),
        (Path, "matrix", false, ["/;p=x", "/;p=x,y", "/;p=r,1,g,2"]),
        (Path, "matrix", true, ["/;p=x", "/;p=x;p=y", "/;r=1;g=2"]),
        (Query, "form", false, ["?p=x", "?p=x,y", "?p=r,1,g,2"]),
        (Query, "form", true, ["?p=x", "?p=x&p=y", "?r=1&g=2"]),
        (Query, "spaceDelimited", false, ["?p=x", "?p=x%20y", "?p=r%201%20g%202"]),
        (Query, "pipeDelimited", false, ["?p=x", "?p=x%7Cy", "?p=r%7C1%7Cg%7C2"]),
        (Query, "deepObject", true, ["?p=x", "?p%5B0%5D=x&p%5B1%5D=y", "?p%5Br%5D=1&p%5Bg%5D=2"]),
        (Header, "simple", false, ["x", "x,y", "r,1,g,2"]),
        (Header, "simple", true, ["x", "x,y", "r=1,g=2"]),
        (Cookie, "form", false, ["p=x", "p=x,y", "p=r,1,g,2"]),
        (Cookie, "form", true, ["p=x", "p=x; p=y", "r=1; g=2"]),
    ];
    for (location, style, explode, expected) in table {
        let values = [json!("x"), json!(["x", "y"]), json!({"r": 1, "g": 2})];
        let texts = values.map(|value| written(location, json!({"style": style, "explode": explode}), value));
        assert_eq!(texts, expected, "{location:?} {style} {explode}");
    }
}

#[test]
fn values_are_escaped_for_their_place() {
    let as_json = json!({"content": {"application/json": {}}});
    let whole_query = json!({"in": "querystring", "content": {"application/x-www-form-urlencoded": {}}});
    let table = [
        (Path, json!({}), json!("a b/c"), "/a%20b%2Fc"),
        (Path, json!({}), json!(true), "/true"),
        (Query, json!({}), json!("a/b&c=d+'é"), "?p=a%2Fb%26c%3Dd%2B%27%C3%A9"),
        (Query, json!({"allowReserved": true}), json!("a/b:c&d#"), "?p=a/b:c%26d%23"),
        (Query, json!({"allowReserved": true}), json!("%2f100%"), "?p=%2f100%25"),
        (Path, json!({"allowReserved": true}), json!("a:b/c%20"), "/a:b%2Fc%20"),
        (Cookie, json!({"style": "cookie"}), json!(["50% \"a\"", "b;c"]), "p=50% \"a\"; p=b%3Bc"),
        (Query, json!({"collectionFormat": "tsv"}), json!([1, 2]), "?p=1%092"),
        (Query, as_json, json!({"a": "b"}), "?p=%7B%22a%22%3A%22b%22%7D"),
        (Query, whole_query, json!({"a": [1, 2], "b": "c d"}), "?a=1&a=2&b=c%20d"),
        (Query, json!({"style": "deepObject"}), json!({"a": {"b": [1]}, "c": null}), "?p%5Ba%5D%5Bb%5D%5B0%5D=1"),
        (Query, json!({}), json!([]), ""),
        (Query, json!({"schema": {"type": ["integer", "null"]}}), json!(null), ""),
        (Query, json!({"schema": {"type": "integer"}}), json!(null), "?p=null"),
        (Cookie, json!({}), json!("a;b c=\r\n"), "p=a%3Bb%20c=%0D%0A"),
    ];
    for (location, declaration, value, expected) in table {
        assert_eq!(written(location, declaration, value), expected);
    }
}

#[test]
fn a_header_cannot_hold_a_line_break() {
    assert!(encode(&api_with_parameter(Header, json!({})), BASE, &with_parameter(Header, json!("a\r\nb: c"))).is_err());
}

#[test]
fn a_moved_parameter_takes_the_usual_style_of_its_new_place() {
    let api = api_with_parameter(Query, json!({"style": "pipeDelimited"}));
    assert_eq!(request(&api, &with_parameter(Header, json!([1, 2]))).headers["p"], "1,2");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_query_reads_back_and_no_client_rewrites_it(items in prop::collection::vec("(?s).{0,6}", 1..4), reserved: bool) {
        let api = api_with_parameter(Query, json!({"allowReserved": reserved}));
        prop_assume!(!reserved || items.iter().all(|item| percent_decode_str(item).eq(item.bytes())));
        let sent = request(&api, &with_parameter(Query, json!(items))).url;
        let parsed = Url::parse(&sent).unwrap();
        prop_assert_eq!(parsed.as_str(), &sent);
        prop_assert_eq!(Vec::from_iter(parsed.query_pairs().map(|(_, value)| value.into_owned())), items);
    }

    #[test]
    fn a_path_value_is_refused_or_stays_in_its_segment(text in "[./\\\\%;?#2eEa é\t]{0,5}") {
        if let Ok(sent) = encode(&api_with_parameter(Path, json!({})), BASE, &with_parameter(Path, json!(text))) {
            let parsed = Url::parse(&sent.url).unwrap();
            let segments: Vec<_> = parsed.path_segments().unwrap().map(|one| percent_decode_str(one).decode_utf8_lossy()).collect();
            prop_assert_eq!(segments, ["api", "a", &text]);
        } else {
            prop_assert!(text.is_empty() || text.contains(['.', '/', '\\']));
        }
    }
}
