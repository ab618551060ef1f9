use restest_fixtures::{Reply, Server, documents};
use serde_json::{Value, json};

use crate::{SECRET, answering, assert_holds, scratch, sized, words};

fn declaring(servers: &[&str], own: &str) -> String {
    let mut document: Value = serde_json::from_str(&documents::of(&["GET /a"])).unwrap();
    document["servers"] = servers.iter().map(|server| json!({"url": server.replace("OWN", own)})).collect();
    document.to_string()
}

#[test]
fn the_directory_comes_from_the_url_or_else_from_the_document() {
    let rows: [(&[&str], &str, &str); 12] = [
        (&["http://other.invalid:9966/clinic/api"], "", "/clinic/api"),
        (&["http://other.invalid:9966/clinic/api"], "/", "/clinic/api"),
        (&["http://other.invalid:9966/clinic/api"], "/x", "/x"),
        (&["http://other.invalid:9966/clinic/api"], "/.", ""),
        (&["https://api.invalid/v2", "OWN"], "", ""),
        (&["http://other.invalid:8080", "https://api.invalid/v1"], "", ""),
        (&["/v3", "http://other.invalid:8090/kafka/v3"], "", "/v3"),
        (&["/v3", "OWN/kafka/v3"], "", "/kafka/v3"),
        (&["//api.invalid/v1", "/v3"], "", "/v3"),
        (&["/", "//api.invalid/second"], "", ""),
        (&["api.invalid/v1", "/{stage}", "https://{customer}.invalid/v2"], "", "/v2"),
        (&["/a%2Fb"], "", "/a%2Fb"),
    ];
    for (servers, path, directory) in rows {
        let api = answering(200);
        let finished = scratch().test(&declaring(servers, &api.url()), &(api.url() + path), &sized(1)).exits(0);
        assert_eq!(api.received()[0].path, format!("{directory}/a"), "{servers:?} {path}");
        assert_holds(&finished.stdout, &(api.url() + directory));
    }
}

#[test]
fn without_a_url_the_first_whole_address_is_used() {
    let (scratch, api) = (scratch(), answering(200));
    scratch.write("api.json", declaring(&["/v1", "OWN/v2", "OWN/v3"], &api.url()));
    scratch.run(&words(&format!("run api.json {}", sized(1)))).exits(0);
    assert_eq!(api.received()[0].path, "/v2/a");

    scratch.write("api.json", declaring(&["/v1"], ""));
    assert_holds(&scratch.run(&words("run api.json")).exits(3).stderr, "--url");
    assert_holds(&scratch.run(&words("run api.json --auth no-place")).exits(2).stderr, "--auth");
}

#[test]
fn a_fetched_document_resolves_its_server_and_keeps_its_query_to_itself() {
    let api = Server::start(|request| match request.path.as_str() {
        "/docs/api.json" => Reply::text(200, &declaring(&["/v1"], "")),
        _ => Reply::status(200),
    });
    let scratch = scratch();
    let finished = scratch.run(&words(&format!("run {}/docs/api.json?key={SECRET} {}", api.url(), sized(1)))).exits(0);
    assert_eq!(api.received()[1].path, "/v1/a");
    assert!(!(finished.output() + &scratch.read("restest-out/report.json")).contains(SECRET));
}

#[test]
fn a_url_with_a_query_is_3_and_is_not_repeated() {
    let api = answering(200);
    for mark in ["?key=", "#"] {
        let stderr = scratch().test(documents::PETS, &format!("{}/{mark}{SECRET}", api.url()), "").exits(3).stderr;
        assert_holds(&stderr, "--auth query:");
        assert!(!stderr.contains(SECRET) && api.count() == 0);
    }
}
