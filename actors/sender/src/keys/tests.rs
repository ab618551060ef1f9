use restest_case::HttpRequest;
use restest_openapi::Api;

use super::*;
use crate::Masker;

fn api_with(names: &[&str]) -> Api {
    let kind = |name: &str| match name {
        "basic" => SchemeKind::Basic,
        "bearer" => SchemeKind::Bearer { token_url: None },
        _ => SchemeKind::ApiKey { location: Location::Header, name: format!("X-{name}") },
    };
    let security_schemes = names
        .iter()
        .map(|name| SecurityScheme { name: (*name).to_owned(), kind: kind(name), is_asked_for: true })
        .collect();
    Api { security_schemes, ..Api::default() }
}

/// Each key as `name: value`, then the warning.
fn placed(schemes: &[&str], typed: &[&str], variable: Option<&str>) -> Result<Vec<String>, String> {
    let (typed, masker): (Vec<_>, _) = (typed.iter().map(ToString::to_string).collect(), Masker::default());
    let given = GivenKeys::read(&typed, variable, &masker);
    let (keys, warning) =
        given.and_then(|given| given.place(&api_with(schemes), &masker)).map_err(|error| error.to_string())?;
    Ok(keys.iter().map(|key| format!("{}: {}", key.slot.name, key.value)).chain(warning).collect())
}

#[test]
fn each_form_finds_its_place() {
    for (typed, expected) in [
        ("c2VjcmV0==", "X-key: c2VjcmV0=="),
        ("key=a=b=c", "X-key: a=b=c"),
        ("KEY=abcd", "X-key: abcd"),
        ("bearer=abcd", "Authorization: Bearer abcd"),
        ("bearer=Bearer abcd", "Authorization: Bearer abcd"),
        ("basic=ann:pass", "Authorization: Basic YW5uOnBhc3M="),
        ("query:k=a&b=c", "k: a&b=c"),
        ("Cookie:sid=abcd\n", "sid: abcd"),
    ] {
        assert_eq!(placed(&["key", "basic", "bearer"], &[typed], None).unwrap(), [expected]);
    }
}

#[test]
fn a_name_that_is_no_single_scheme_is_never_sent_as_the_key() {
    assert_eq!(placed(&["pin", "PIN"], &["PIN=abcd"], None).unwrap(), ["X-PIN: abcd"]);
    for (schemes, typed) in [(&["pin", "PIN"][..], "Pin=abcd"), (&["pin"], "pni=abcd"), (&["pin"], "pni=YWJjZA==")] {
        let complaint = placed(schemes, &[typed], None).unwrap_err();
        assert!(complaint.contains("none of the document's schemes (pin") && !complaint.contains("pni"), "{complaint}");
    }
}

#[test]
fn the_variable_yields_to_a_typed_key_and_only_warns() {
    assert_eq!(placed(&["key"], &["header:x-KEY=typed"], Some("from-variable")).unwrap(), ["x-KEY: typed"]);
    assert_eq!(placed(&["key"], &["query:q=typed"], Some("from-variable")).unwrap().len(), 2);
    assert!(placed(&[], &[], Some("")).unwrap().is_empty());
    for unusable in ["abc", "nowhere-to-go"] {
        let warning = &placed(&[], &[], Some(unusable)).unwrap()[0];
        assert!(warning.contains("RESTEST_AUTH") && !warning.contains(unusable), "{warning}");
    }
}

#[test]
fn a_complaint_repeats_nothing_typed() {
    for typed in [
        "zzz",
        "one=zzz",
        "zzzzzz",
        "zzz=zzzz",
        "header:zzzzzz",
        "header:zzz zzz=zzzz",
        "header:zzz=zzz\nzzz",
        "cookie:z=zzz;z",
    ] {
        let complaint = placed(&["one", "two"], &[typed], None).unwrap_err();
        assert!(complaint.contains("--auth") && !complaint.contains("zzz"), "{complaint}");
    }
}

#[test]
fn a_header_written_as_for_curl_is_shown_the_form() {
    assert!(placed(&[], &["header:Authorization: Basic YQ=="], None).unwrap_err().contains("header:<name>=<key>"));
}

#[test]
fn a_key_replaces_a_parameter_of_its_name() {
    let mut request = HttpRequest { url: "http://h/p?a=1&my%20key=old&b=".to_owned(), ..HttpRequest::default() };
    request.headers.insert("x-key", "old".parse().unwrap());
    request.headers.insert("cookie", "sid=old; theme=dark".parse().unwrap());
    let slots = [(Location::Query, "my key"), (Location::Header, "X-Key"), (Location::Cookie, "sid")];
    let slots = slots.map(|(location, name)| Slot::new(location, name));

    slots.iter().for_each(|slot| put(&mut request, slot, "n&w"));
    assert_eq!(request.url, "http://h/p?a=1&b=&my%20key=n%26w");
    assert_eq!(request.headers.get_all("x-key").iter().collect::<Vec<_>>(), ["n&w"]);
    assert_eq!(request.headers["cookie"], "theme=dark; sid=n&w");

    slots.iter().for_each(|slot| remove(&mut request, slot));
    assert_eq!(request.url, "http://h/p?a=1&b=");
    assert_eq!((request.headers.len(), &request.headers["cookie"]), (1, &"theme=dark".parse().unwrap()));
}

#[test]
fn a_wrong_key_keeps_the_form_and_nothing_of_the_secret() {
    let wrong = |value| Key::secret(Slot::authorization(), value).made_wrong().value;
    assert_eq!(wrong("Bearer abcd"), format!("Bearer {WRONG_KEY}"));
    assert_eq!(wrong("half secret"), WRONG_KEY);
    assert_eq!(crate::masking::basic_credentials(&wrong("Basic YW5uOnBhc3M=")).unwrap().1, WRONG_KEY);
}
