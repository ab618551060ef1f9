use restest_openapi::{AddressError, Api, base_url};

use crate::{openapi, swagger};

fn declaring(servers: &[&str]) -> Api {
    Api { servers: servers.iter().map(|server| (*server).to_owned()).collect(), ..Api::default() }
}

#[test]
fn a_url_names_the_machine_and_the_document_the_directory() {
    let clinic = &["http://localhost:9966/clinic/api"][..];
    let kafka = &["/v3", "http://localhost:8090/kafka/v3"][..];
    let table = [
        (clinic, "http://h:1", "http://h:1/clinic/api"),
        (clinic, "http://h:1/", "http://h:1/clinic/api"),
        (clinic, "http://h:1//", "http://h:1/clinic/api"),
        (clinic, "http://h:1/x", "http://h:1/x"),
        (clinic, "http://h:1/x/", "http://h:1/x"),
        (clinic, "http://h:1/.", "http://h:1"),
        (&["https://api.example.com/v2", "http://localhost:8080"], "http://localhost:8080", "http://localhost:8080"),
        (&["http://localhost:8080", "https://api.example.com/v1"], "http://h:1", "http://h:1"),
        (kafka, "http://h:1", "http://h:1/v3"),
        (kafka, "http://localhost:8090", "http://localhost:8090/kafka/v3"),
        (&["//api.example.com/v1", "/v3"], "http://h:1", "http://h:1/v3"),
        (&["/", "//api.example.com/second"], "http://h:1", "http://h:1"),
        (&["/v1", "https://h:443/v2"], "https://H", "https://h/v2"),
        (&["//api.example.com/v2"], "http://h:1", "http://h:1/v2"),
        (&["https://{customer}.example.com/v2"], "http://h:1", "http://h:1/v2"),
        (&["https://{customer}.example.com/v2", "/v3"], "http://h:1", "http://h:1/v3"),
        (&["/a%2Fb/"], "http://h:1", "http://h:1/a%2Fb"),
        (&[], "http://[::1]:1", "http://[::1]:1"),
    ];
    for (servers, url, expected) in table {
        assert_eq!(base_url(&declaring(servers), Some(url)).as_deref(), Ok(expected), "{servers:?} with {url}");
    }
}

#[test]
fn some_servers_are_never_taken() {
    let never =
        ["/{v}", "/a b", "/a%2", "ftp://e.com/v2", "http:/e.com/v2", "api.example/v2", "http://e.com/v2?a", "/v2#a"];
    for server in never {
        assert_eq!(base_url(&declaring(&[server]), Some("http://h:1")).as_deref(), Ok("http://h:1"), "{server}");
        assert_eq!(base_url(&declaring(&[server]), None), Err(AddressError::NoneDeclared), "{server}");
    }
}

#[test]
fn a_url_that_cannot_be_used_is_refused() {
    let table = [
        ("http://h/?key=1", AddressError::HasQuery),
        ("http://h#top", AddressError::HasQuery),
        ("http://me:secret@h", AddressError::HasCredentials),
        ("localhost:8080", AddressError::NotHttp),
        ("ftp://h", AddressError::NotHttp),
        ("//h", AddressError::NotHttp),
    ];
    for (url, error) in table {
        assert_eq!(base_url(&Api::default(), Some(url)), Err(error), "{url}");
    }
}

#[test]
fn without_a_url_the_earliest_whole_server_is_used() {
    let api = declaring(&["/v1", "https://{x}.example.com", "http://a.example/v2/", "http://b.example"]);
    assert_eq!(base_url(&api, None).as_deref(), Ok("http://a.example/v2"));
}

#[test]
fn a_fetched_document_resolves_its_servers_against_its_address() {
    let table = [(&["/api/v3"][..], "http://h:1/api/v3"), (&["v3"], "http://h:1/docs/v3"), (&[], "http://h:1")];
    for (servers, expected) in table {
        let api = Api { fetched_from: "http://h:1/docs/api.json".parse().ok(), ..declaring(servers) };
        assert_eq!(base_url(&api, None).as_deref(), Ok(expected));
    }
}

#[test]
fn variables_get_their_defaults_and_swagger_its_servers() {
    let api = openapi("servers: [{url: 'http://h:{port}/{v}/{x}', variables: {port: {default: 80}, v: {enum: [v1]}}}]");
    assert_eq!(api.servers, ["http://h:80/v1/{x}"]);
    assert_eq!(swagger("host: h\nbasePath: v1\nschemes: [https, http]").servers, ["https://h/v1", "http://h/v1"]);
    assert_eq!(swagger("host: h").servers, ["//h"]);
    assert_eq!(swagger("basePath: /v1").servers, ["/v1"]);
}
