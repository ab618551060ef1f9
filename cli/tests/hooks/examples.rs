//! The examples of `docs/hooks.md`.

use std::process::Command;

use restest_fixtures::{Received, Reply, Server, documents};
use serde_json::json;

use crate::{assert_holds, scratch, shown, test};

fn run(file: &str, api: &Server, code: i32) -> serde_json::Value {
    let scratch = scratch();
    test(scratch.write(file, shown("hooks.md", file)), api, &format!("--hooks {file}")).exits(code);
    scratch.report()
}

#[test]
fn every_write_is_signed_even_a_broken_one() {
    const VERIFY: &str = "import hmac, json, sys
for body, signature in json.load(open(sys.argv[1])): assert hmac.new(b'abc123', bytes(body), 'sha256').hexdigest() == signature";
    for file in ["sign.py", "hooks.mjs"] {
        let api = Server::start(documents::pets());
        run(file, &api, 0);
        let mut writes = api.received();
        let is_ours = |it: &Received| it.header("user-agent").is_some_and(|agent| agent.starts_with("restest"));
        writes.retain(|it| is_ours(it) && (it.method == "POST" || it.method == "PUT"));
        assert!(writes.len() > 10 && writes.iter().any(|it| it.json().is_none_or(|body| !body["name"].is_string())));
        let pairs: Vec<_> = writes.iter().map(|it| json!([it.body.to_vec(), it.header("x-signature")])).collect();
        let scratch = scratch();
        let signed = scratch.write("signed.json", json!(pairs).to_string()).path("signed.json");
        assert!(Command::new("python3").args(["-c", VERIFY]).arg(signed).status().unwrap().success(), "{file}");
    }
}

#[test]
fn the_rule_passes_a_sound_shop_and_fails_one_that_renames() {
    run("rules.py", &Server::start(documents::pets()), 0);
    for (file, name) in [("rules.py", "the_name_is_kept"), ("hooks.mjs", "theNameIsKept")] {
        let mut pets = documents::pets();
        let api = Server::start(move |request| match pets(request) {
            reply if request.method == "PUT" && reply.has_status(200) => {
                Reply::json(200, &json!({"id": 1, "name": "Bob"}))
            }
            reply => reply,
        });
        let report = run(file, &api, 1);
        let problem = report["problems"].as_array().unwrap().iter().find(|it| it["check"] == "userCheck").unwrap();
        assert_eq!((&problem["operation"], &problem["signature"]), (&json!("updatePet"), &json!(name)));
        assert_holds(&problem["details"].to_string(), &format!("{file}, line "));
    }
}

#[test]
fn the_seeded_pet_is_used_kept_and_removed_at_the_end() {
    for file in ["seed.py", "hooks.mjs"] {
        let api = Server::start(documents::pets());
        run(file, &api, 0);
        let lines: Vec<_> = api.received().iter().map(Received::line).collect();
        assert_eq!((lines[0].as_str(), lines.last().unwrap().as_str()), ("POST /pets", "DELETE /pets/1"));
        assert_eq!(lines.iter().filter(|line| line.starts_with("DELETE")).count(), 1);
        assert!(lines.contains(&"PUT /pets/1".to_owned()));
        assert!(lines.iter().all(|line| line.ends_with("/pets") || line.ends_with("/pets/1")), "{lines:?}");
    }
}
