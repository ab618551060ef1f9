#![cfg(test)]

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use proptest::prelude::*;
use restest_case::{BodyValue, Ending, HttpRequest, Interaction, Origin, Reply, TestCase};
use restest_secrets::Secrets;
use serde_json::{Value, json};

const TOKEN: &str = "r7Gq2+Xv/91mBe4T=";

fn secrets() -> Secrets {
    Secrets::new(&["token", "password", "Set-Cookie"].map(String::from), "http://api-20-eu.example.test")
}

fn exchange(sent: Value, body: &[u8]) -> Interaction {
    let request = HttpRequest { body: Some(sent.to_string().into()), ..HttpRequest::default() };
    let case = TestCase { body: Some(BodyValue::new("application/json", sent, Origin::RANDOM)), ..TestCase::default() };
    let ending = Ending::Answered(Reply { body: body.to_vec().into(), ..Reply::default() });
    Interaction { twin: None, case: Arc::new(case), sent: Duration::ZERO, elapsed: Duration::ZERO, request, ending }
}

fn masked(secrets: &Secrets, body: &str) -> String {
    let exchange = exchange(Value::Null, body.as_bytes());
    secrets.learn_from(&exchange);
    secrets.mask_for(&exchange).reply(body.as_bytes()).map_or(body.to_owned(), |it| String::from_utf8(it).unwrap())
}

#[test]
fn a_field_is_found_in_any_syntax_and_its_value_is_known_from_then_on() {
    for body in [
        r#"{"a": 1, "Access_Token" : "@", "b": null}"#,
        r#"{"error":"got {\"token\":\"@\"}"}"#,
        r#"[{"name":"X-Token","value":"@"}]"#,
        r#"{"next":"/confirm?token=@\u0026page=2"}"#,
        "{'password': '@', 'user': 'ann'}",
        "<a><ns:token k='v'>@</ns:token></a>",
        "<user id='7' token=\"@\"/>",
        "<input type=hidden name=\"csrf_token\" value=\"@\">",
        "scope=read&refresh_token=@&x=1",
        "user: ann\npassword: @\n",
        "Unknown token: @, try again",
        "- token:\n    @\n",
        "upstream refused Bearer @",
        "<entry key='token'>@</entry>",
        "<tr><td>API_TOKEN</td><td class=code><pre>@</pre></td></tr>",
        "--b\r\nContent-Disposition: form-data; name=\"token\"\r\n\r\n@\r\n--b--",
        "id,token,note\r\n1,@,\"a,b\"\r\n",
        r#"{"token":"@"#,
    ] {
        let secrets = secrets();
        let shown = masked(&secrets, &body.replace('@', TOKEN));
        assert_eq!(
            shown.replace("\\\"", "").replace('"', ""),
            body.replace('@', "REDACTED").replace("\\\"", "").replace('"', "")
        );
        assert_eq!(secrets.mask().hide(&format!("see {TOKEN}.")), "see REDACTED.", "{body}");
    }
}

#[test]
fn values_of_any_shape_go_whole_and_sentences_stay() {
    let hidden = |body| masked(&secrets(), body);
    assert_eq!(
        hidden(r#"{"password":1234,"tokens":{"b":["c"]},"hasToken":true,"token":"x\"y"}"#),
        r#"{"password":"REDACTED","tokens":"REDACTED","hasToken":true,"token":"REDACTED"}"#
    );
    assert_eq!(hidden("<a><token><![CDATA[x<y]]></token></a>"), "<a><token>REDACTED</token></a>");
    assert_eq!(hidden("no route to postgres://app:s3same@db/shop"), "no route to postgres://app:REDACTED@db/shop");
    for sentence in [
        r#"field "token": expected a string"#,
        "password: must not be blank",
        r#"{"a":"use <token>","b":"token: ","c":1}"#,
    ] {
        assert_eq!(hidden(sentence), sentence);
    }
}

#[test]
fn a_known_value_is_hidden_in_other_encodings_and_when_cut_short() {
    let secrets = secrets();
    masked(&secrets, r#"{"token":"r7Gq2+Xv\/91mBe4T="}"#);
    let hex: String = TOKEN.bytes().map(|byte| format!("{byte:02X}")).collect();
    let base64 = BASE64_STANDARD.encode(TOKEN).replace('=', "");
    for spelling in
        ["r7Gq2%2BXv/91mBe4T%3d", "r7Gq2%252BXv%252F91mBe4T%253D", "r7Gq2&#43;Xv\\u002f91mBe4T=", &hex, &base64]
    {
        assert_eq!(secrets.mask().hide(&format!("({spelling})")), "(REDACTED)");
    }
    assert_eq!(secrets.mask().hide("r7Gq2+Xv/91m… and r7Gq2+Xv/91mZ"), "REDACTED… and r7Gq2+Xv/91mZ");
}

#[test]
fn a_body_in_utf_16_is_masked() {
    let wide = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_eq!(secrets().mask().reply(&wide("<token>abc</token>")), Some(wide("<token>REDACTED</token>")));
}

#[test]
fn words_dates_the_address_and_the_runs_own_values_are_not_hidden_elsewhere() {
    let secrets = secrets();
    secrets.learn_from(&exchange(json!({"password": "made-up-4711"}), b""));
    let plain = [
        "true",
        "test",
        "standard",
        "must not be blank",
        "2031-05-06T07:08:09Z",
        "api-20-eu.example.test",
        "made-up-4711",
    ];
    for value in plain {
        masked(&secrets, &json!({"password": value, "token_type": "client_credentials"}).to_string());
    }
    assert_eq!(secrets.count(), 0);
    assert_eq!(
        masked(&secrets, r#"{"password":"letmein","hint":"letmein"}"#),
        r#"{"password":"REDACTED","hint":"REDACTED"}"#
    );
}

#[test]
fn a_record_keeps_its_structure_and_json_stays_json() {
    let secrets = secrets();
    ["listPets2", "48151623"].iter().for_each(|secret| secrets.learn(secret));
    let mut record =
        json!({"id": "48151623", "operation": "listPets2", "text": "[48151623]", "value": {"id": "listPets2"}});
    secrets.mask().record(&mut record).unwrap();
    assert_eq!(
        record,
        json!({"id": "48151623", "operation": "listPets2", "text": "[\"REDACTED\"]", "value": {"id": "REDACTED"}})
    );
    let numbered = |text| secrets.mask().numbered().hide(text);
    assert!(numbered("listPets2") == numbered("listPets%32") && numbered("listPets2") != numbered("48151623"));
}

fn text() -> impl Strategy<Value = String> {
    let parts = [
        "token", "\"", "'", ":", "=", " ", "<", ">", "</", "\\", "\n", "%22", "&quot;", "{", "}", "[", ",", "é",
        "a1b2c3d4", "value",
    ];
    prop::collection::vec(prop::sample::select(parts.to_vec()), 0..14).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_can_be_masked_and_a_reply_of_json_still_parses(key in text(), one in text(), other in text()) {
        masked(&secrets(), &one);
        let body = json!({key: [one], "note": other, "n": 1}).to_string();
        let shown = masked(&secrets(), &body);
        prop_assert!(serde_json::from_str::<Value>(&shown).is_ok(), "{body} became {shown}");
    }
}
