use restest_case::MASK;

use super::*;
use crate::login::profile::{Login, Payload};

const TWO_USERS: &str = r#"# Two users
auth:
  - name: ann
    loginEndpointAuth:
      payloadRaw: '{"username": "${WHO}", "password": "${PASSWORD}", "note": "$${kept}"}'
  - name: bob
    fixedHeaders: [{name: X-Tenant, value: 7, secret: false}]
    loginEndpointAuth:
      payloadUserPwd: {username: bob, password: 1.1000, usernameField: u, passwordField: p}
      token: {sendName: X-Token}
authTemplate:
  loginEndpointAuth:
    endpoint: /login
    verb: POST
    contentType: application/json
    token: {extractFrom: body, extractSelector: /token, sendIn: header, sendName: Authorization}
"#;

fn environment(name: &str) -> Option<String> {
    [("WHO", "annie"), ("PASSWORD", "pa\"ss\n")]
        .iter()
        .find(|(known, _)| *known == name)
        .map(|(_, value)| (*value).to_owned())
}

fn mistake_in(text: &str) -> Mistake {
    read(text, &environment, &Masker::default()).err().unwrap()
}

#[test]
fn the_template_and_the_environment_fill_each_user() {
    let masker = Masker::default();
    let profiles = read(TWO_USERS, &environment, &masker).unwrap().profiles;
    let logins: Vec<_> = profiles
        .iter()
        .map(|profile| {
            let Some(Login::Endpoint { call, token }) = &profile.login else { panic!("no login") };
            let payload = match &call.payload {
                Payload::Raw(text) => text.clone(),
                Payload::Fields(fields) => fields.to_string(),
                Payload::None => String::new(),
            };
            format!("{:?} {} {} {payload}", profile.login_name, call.target, token.slot.name)
        })
        .collect();
    assert_eq!(
        logins[0],
        r#"Some("annie") /login Authorization {"username": "annie", "password": "pa\"ss", "note": "${kept}"}"#
    );
    assert_eq!(logins[1], r#"Some("bob") /login X-Token {"u":"bob","p":"1.1000"}"#);
    assert_eq!(masker.mask("annie pa\"ss 1.1000 7"), format!("annie {MASK} {MASK} 7"));
}

#[test]
fn a_mistake_names_its_line_and_its_cause() {
    for (from, to, line, cause) in [
        ("${PASSWORD}", "${UNSET}", 3, "UNSET is not set"),
        ("name: bob", "name: ann", 6, "same `name`"),
        ("secret: false", "secret: true", 6, "cannot be masked"),
        ("usernameField: u, ", "", 6, "`usernameField` is missing"),
        ("token: {sendName: X-Token}", "token: X-Token", 10, "wrong kind of value"),
        ("    verb: POST\n", "", 3, "`verb` is missing"),
        ("/token", "token", 3, "JSON pointer"),
        ("endpoint: /login", "endpoint: //elsewhere/login", 3, "`endpoint` must be a path"),
        ("    verb: POST", "\tverb: POST", 14, "tab"),
    ] {
        let mistake = mistake_in(&TWO_USERS.replace(from, to));
        assert!(mistake.line == line && mistake.what.contains(cause), "{to}: {mistake:?}");
    }
}

#[test]
fn a_mistake_quotes_no_value() {
    for text in [
        "hunter2",
        "auth: hunter2",
        "auth: [hunter2]",
        "auth: [{name: a, fixedHeaders: ['Authorization: hunter2, expected x']}]",
        "auth: [{name: a, fixedHeaders: [{name: X, value: abcd, secret: hunter2}]}]",
        "auth: [{name: a, fixedHeaders: [{name: X, value: *hunter2}]}]",
    ] {
        assert!(!mistake_in(text).what.contains("hunter2"), "{text}");
    }
}

#[test]
fn an_unknown_key_is_ignored_and_its_place_is_named() {
    let text = "schemaVersion: '1'\nauth: [{name: a, password:hunter2}]\nauthTemplate: {fixedHeaders: [{name: X, value: y, z: 1}]}";
    let remarks = read(text, &environment, &Masker::default()).unwrap().remarks;
    assert!(remarks[0].ends_with("under auth.0, authTemplate.fixedHeaders.0."), "{remarks:?}");
    assert!(read(TWO_USERS, &environment, &Masker::default()).unwrap().remarks.is_empty());
}

#[test]
fn what_the_format_allows_is_accepted() {
    let users = |text: &str| read(text, &environment, &Masker::default()).unwrap().profiles;
    assert!(users("auth: []").is_empty());
    assert!(users("auth: [{name: guest, requireMockHandling: true}]")[0].fixed.is_empty());
    let fixed = &users("auth: [{name: a, fixedHeaders: [{name: X, value: '7'}, {name: Y, value: 'a${b c'}]}]")[0].fixed;
    assert_eq!([&fixed[0].shown, &fixed[1].value, &fixed[1].shown], ["7", "a${b c", MASK]);

    let text = "auth: [{name: a, loginEndpointAuth: {endpoint: login}}]
authTemplate: {loginEndpointAuth: {verb: POST, externalEndpointURL: 'https://id.example/'}}";
    let Some(Login::Endpoint { call, token }) = &users(text)[0].login else { panic!("no login") };
    assert!(call.target == "/login" && token.cookies);
}

#[test]
fn empty_and_deeply_nested_files_are_refused() {
    assert!(mistake_in("").what.contains("auth"));
    assert!(mistake_in(&"[".repeat(1 << 20)).what.contains("nested"));
}

#[test]
fn json_with_escaped_characters_is_read() {
    let text = r#"{"auth": [{"name": "a", "fixedHeaders": [{"name": "X", "value": "abc\ud83d\ude00"}]}]}"#;
    assert_eq!(read(text, &environment, &Masker::default()).unwrap().profiles[0].fixed[0].value, "abc😀");
}

#[test]
fn secrets_in_a_query_and_in_the_clients_header_are_masked() {
    let masker = Masker::default();
    let text = "auth: [{name: a, oauth2: {grant: clientCredentials, clientId: app, clientSecret: 'a+b/c',
        tokenUrl: '/token?user=${WHO}&p=${PASSWORD}&apikey=written'}}]";
    read(text, &environment, &masker).unwrap();
    assert_eq!(masker.mask("annie pa\"ss written YXBwOmElMkJiJTJGYw=="), format!("annie {MASK} {MASK} {MASK}"));
}
