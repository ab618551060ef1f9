//! Runs the shell steps of the action and of the recipes in `docs/ci.md`.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;
use std::{env, fs};

use restest_fixtures::{Finished, Process, Reply, Scratch, Server, documents};
use serde_json::{Value, json};

use crate::{BINARY, ROOT, assert_holds, scratch, shown};

/// A checkout as the recipes expect it, with restest in `bin`.
fn checkout() -> Scratch {
    let scratch = scratch();
    scratch.write("bin/.keep", "").write("baseline.json", "").write("restest.yaml", shown("ci.md", "restest.yaml"));
    symlink(BINARY, scratch.path("bin/restest")).unwrap();
    scratch
}

fn shell(scratch: &Scratch, script: &str, variables: &[(String, String)]) -> Finished {
    let mut shell = Command::new("bash");
    shell.args(["-e", "-o", "pipefail", "-c", script]).current_dir(scratch.path("")).env_remove("RESTEST_AUTH");
    shell.env("PATH", format!("{}:{}", scratch.path("bin").display(), env::var("PATH").unwrap()));
    shell.envs([("RESTEST_SCHEDULE_STOP_AFTER_REQUESTS", "true"), ("RESTEST_SCHEDULE_REQUESTS_BEFORE_STOPPING", "40")]);
    shell.envs([("GITHUB_ACTION_PATH", ROOT), ("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64")]);
    shell.envs(
        [("GITHUB_OUTPUT", "outputs"), ("GITHUB_STEP_SUMMARY", "summary"), ("RUNNER_TEMP", "temp")]
            .map(|(name, file)| (name, scratch.path(file))),
    );
    Process::spawn(shell.envs(variables.iter().cloned())).wait()
}

/// Runs the action's shell steps as a runner does with an empty cache, up to the first that fails.
fn action(scratch: &Scratch, inputs: &Value) -> Finished {
    let action: Value = serde_yaml::from_str(&fs::read_to_string(format!("{ROOT}/action.yml")).unwrap()).unwrap();
    let value_of = |expression: &Value| match expression.as_str().unwrap().trim_matches(['$', '{', '}', ' ']) {
        "steps.build.outputs.folder" => scratch.path("temp/restest").display().to_string(),
        input => {
            let name = input.strip_prefix("inputs.").unwrap();
            inputs.get(name).unwrap_or(&action["inputs"][name]["default"]).as_str().unwrap().to_owned()
        }
    };
    let is_due = |step: &&Value| step["run"].is_string() && (step["if"].is_null() || inputs["binary"].is_null());
    let mut last = None;
    for step in action["runs"]["steps"].as_array().unwrap().iter().filter(is_due) {
        let script = step["run"].as_str().unwrap();
        assert!(!script.contains("${{"), "an input would be read as code: {script}");
        let variables = step["env"].as_object().into_iter().flatten().map(|(name, it)| (name.clone(), value_of(it)));
        if last.insert(shell(scratch, script, &variables.collect::<Vec<_>>())).code != Some(0) {
            break;
        }
    }
    last.unwrap()
}

fn recipe(file: &str, api: &Server) -> String {
    shown("ci.md", file).replace("http://localhost:8080", &api.url()).replace("http://api:8080", &api.url())
}

fn broken_shop() -> Server {
    let mut pets = documents::pets();
    Server::start(move |request| if request.line() == "GET /pets" { Reply::status(500) } else { pets(request) })
}

#[test]
fn the_github_recipe_installs_tests_and_writes_the_summary() {
    let (scratch, api) = (checkout(), broken_shop());
    // Stands in for the compiler: it installs the binary under test.
    let cargo = r#"#!/bin/sh
[ "$1 $2 $3 $4 $5" = "install --locked --path cli --root" ] && test -f cli/Cargo.toml && mkdir -p "$6/bin" && ln -s "$(command -v restest)" "$6/bin""#;
    fs::set_permissions(scratch.write("bin/cargo", cargo).path("bin/cargo"), fs::Permissions::from_mode(0o755))
        .unwrap();
    let workflow =
        recipe(".github/workflows/restest.yml", &api).replace("${{ secrets.API_KEY }}", "header:X-Key=a-long-key");
    let workflow: Value = serde_yaml::from_str(&workflow).unwrap();
    let mut steps = workflow["jobs"]["restest"]["steps"].as_array().unwrap().iter();
    action(&scratch, &steps.find(|step| step["with"]["spec"].is_string()).unwrap()["with"]).exits(1);
    assert_holds(&scratch.read("summary"), "listPets");
    let outputs = scratch.read("outputs");
    assert!(outputs.contains("\nkey=restest-") && outputs.ends_with("\nexit-code=1\n"), "{outputs}");
    assert!(api.received().iter().any(|request| request.header("x-key") == Some("a-long-key")));
    assert!(scratch.path("restest-out/report.sarif").exists());
}

#[test]
fn no_input_of_the_action_is_read_as_code_and_no_old_summary_is_shown() {
    let (scratch, api) = (checkout(), Server::start(documents::pets()));
    let odd = "$(touch planted); `touch planted` \"x";
    let mut inputs = json!({"binary": "restest", "spec": "openapi.yaml", "url": api.url(), "out": odd});
    action(&scratch, &inputs).exits(0);
    assert!(scratch.path(odd).join("report.md").exists());
    inputs["args"] = "--only '$(touch planted)'".into();
    action(scratch.write("summary", ""), &inputs).exits(2);
    assert_holds(&scratch.read("summary"), "exited with 2");
    assert!(!scratch.path("planted").exists());
}

#[test]
fn the_gitlab_recipe_leaves_the_report_that_it_names() {
    let (scratch, api) = (checkout(), broken_shop());
    let job = &serde_yaml::from_str::<Value>(&recipe(".gitlab-ci.yml", &api)).unwrap()["restest"];
    let lines: Vec<_> = job["script"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect();
    shell(&scratch, &lines.join("\n"), &[]).exits(1);
    assert_holds(&scratch.read(job["artifacts"]["reports"]["junit"].as_str().unwrap()), "<failure");
}

#[test]
fn the_pytest_recipe_passes_a_sound_api_and_shows_a_broken_ones_problems() {
    let call = "python3 -B -c 'import pathlib, test_api; test_api.test_the_api_has_no_errors(pathlib.Path(\"out\"))'";
    let run = |api: Server| shell(checkout().write("test_api.py", recipe("test_api.py", &api)), call, &[]);
    run(Server::start(documents::pets())).exits(0);
    assert_holds(&run(broken_shop()).exits(1).stderr, "listPets");
}
