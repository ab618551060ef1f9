//! Runs the commands that the README and the manual show, page by page, in a real shell.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use restest_fixtures::{Process, Reply, Scratch, Server, documents};
use serde_json::Value;

use crate::{scratch, sized};

/// The addresses that the pages give the API, and the start of the problem's id that they use.
const ADDRESSES: [&str; 2] = ["http://localhost:8080", "http://api:8080"];
const PROBLEM: &str = "3f9a";
/// A command that holds one of these needs a compiler, a cluster or another machine, or has a blank to fill in.
const CANNOT_RUN: [&str; 8] = ["cargo ", "just ", "docker ", "kubectl ", "kubernetes/", "client.pem", "://", "<dir>"];

/// Each page starts from the files of an earlier run. Findings are no failure, and other programs may be absent.
const PRELUDE: &str = r#"
set -eu
rm -rf restest-out runs && mkdir runs
for copy in restest-out runs/1 runs/2; do cp -r earlier "$copy"; done
restest() { "$BINARY" "$@" || [ $? = 1 ] || { echo "restest $*" >> failed; return 2; }; }
for program in jq sqlite3; do command -v "$program" || [ "${RESTEST_TESTS_NEED_ALL_TOOLS-}" ] || eval "$program() { :; }"; done
"#;
const VARIABLES: [(&str, &str); 8] = [
    ("BINARY", env!("CARGO_BIN_EXE_restest")),
    ("RESTEST_SCHEDULE_STOP_AFTER_REQUESTS", "true"),
    ("RESTEST_SCHEDULE_REQUESTS_BEFORE_STOPPING", "20"),
    ("KEY", "a-long-key"),
    ("ANN_TOKEN", "a-long-token"),
    ("ANN_PASSWORD", "a-long-password"),
    ("BOB_PASSWORD", "another-password"),
    ("CLIENT_SECRET", "a-long-secret"),
];

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let manual = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    manual.filter(|page| page.extension().is_some_and(|it| it == "md")).chain([root.join("README.md")]).collect()
}

/// The page's commands in their order. The files that it shows are written on the way.
fn commands_of(page: &str, scratch: &Scratch) -> Vec<String> {
    let mut commands = Vec::new();
    for (index, part) in page.replace("\\\n", "").split("```").enumerate() {
        let (language, block) = part.split_once('\n').unwrap_or_default();
        let first_line = block.lines().next().unwrap_or_default();
        match (index % 2, language, first_line.strip_prefix("# ")) {
            (0, ..) => commands.extend(part.split('`').skip(1).step_by(2).filter(is_a_whole_command).map(String::from)),
            (_, "sh", _) => commands.extend(block.lines().map(String::from)),
            (_, _, Some(file)) => drop(scratch.write(file, block)),
            (_, "yaml", _) if first_line.starts_with("auth:") => {
                commands.push(format!("restest inspect openapi.yaml --auth-file /dev/stdin <<'END'\n{block}END"));
            }
            (_, "yaml", _) => commands.extend(in_a_pipeline(&serde_yaml::from_str(block).unwrap())),
            _ => {}
        }
    }
    commands
}

/// Prose also names commands without their arguments, or with blanks.
fn is_a_whole_command(code: &&str) -> bool {
    code.starts_with("restest ") && code.split(' ').count() > 2 && !code.contains('<')
}

fn in_a_pipeline(value: &Value) -> Vec<String> {
    match value {
        Value::String(line) if line.starts_with("restest ") => vec![line.clone()],
        Value::Array(items) => items.iter().flat_map(in_a_pipeline).collect(),
        Value::Object(fields) => fields.values().flat_map(in_a_pipeline).collect(),
        _ => Vec::new(),
    }
}

fn can_run(command: &str, api: &Server) -> bool {
    let own_words = command.lines().next().unwrap_or_default().replace(&api.url(), "");
    !CANNOT_RUN.iter().any(|sign| own_words.contains(sign))
}

/// The pet shop with one fault, the files that the pages take for granted, and an earlier run.
fn set_up() -> (Server, Scratch) {
    let mut pets = documents::pets();
    let api =
        Server::start(move |request| if request.line() == "GET /pets" { Reply::status(500) } else { pets(request) });
    let key = "  securitySchemes: {api_key: {type: apiKey, in: header, name: X-Key}}";
    let document = format!("{}{key}\nservers: [url: '{}']\n", documents::PETS, api.url());
    let scratch = scratch();
    scratch.write("openapi.yaml", &document).write("mended.yaml", &document);
    scratch.test(&document, &api.url(), &(sized(40) + " --store --out earlier")).exits(1);
    (api, scratch)
}

#[test]
fn every_command_that_a_page_shows_works() {
    let (api, scratch) = set_up();
    let problem =
        scratch.json("earlier/report.json")["problems"][0]["id"].as_str().unwrap()[..PROBLEM.len()].to_owned();
    let mut count = 0;
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap().replace(PROBLEM, &problem);
        let text = ADDRESSES.iter().fold(text, |text, address| text.replace(address, &api.url()));
        let mut commands = commands_of(&text, &scratch);
        commands.retain(|command| can_run(command, &api));
        count += commands.iter().filter(|command| command.contains("restest ")).count();

        let script = format!("{PRELUDE}{}\ntest ! -e failed", commands.join("\n"));
        let mut shell = Command::new("bash");
        shell.args(["-c", &script]).current_dir(scratch.path("")).env_remove("RESTEST_AUTH").envs(VARIABLES);
        let finished = Process::spawn(&mut shell).wait();
        assert_eq!(finished.code, Some(0), "{}:\n{script}\n{}", page.display(), finished.stderr);
    }
    assert!(count >= 30, "only {count} commands were found");
}
