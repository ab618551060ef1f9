use std::collections::BTreeSet;

use restest_fixtures::demo::{self, Mode};
use restest_simulation::{Simulation, requests};
use serde_json::{Value, json};

const BEYOND_HURL: [&str; 3] = ["listDisagrees", "uniqueValueTwice", "lostUpdate"];

#[test]
fn the_demos_problems_replay_have_no_spare_field_and_are_fixed_on_a_fixed_server() {
    let simulation = Simulation::new(1);
    simulation.write("members.yaml", demo::auth_file());
    let api = simulation.serve(demo::api(Mode::Planted).unwrap());
    // The whole run takes a few seconds on the virtual clock, so its waits are to scale.
    let options = format!(
        "--disposable --auth-file ./members.yaml {} --set engine.readTimeout=500ms --set report.hurl=true --set checks.patience=200ms",
        requests(12_000)
    );
    simulation.test(demo::DOCUMENT, &api.url(), &options).exits(1);
    let mut report = simulation.report();
    let problems = report["problems"].as_array().unwrap().clone();
    assert_eq!(problems.len(), demo::PLANTED.len());
    // Hurl cannot compare two lists, or send requests at the same moment.
    let hurl = simulation.read("restest-out/problems.hurl");
    for problem in problems.iter().filter(|it| !BEYOND_HURL.contains(&it["check"].as_str().unwrap())) {
        let (_, from_its_title) = hurl.split_once(&format!("# {} ", problem["id"].as_str().unwrap())).unwrap();
        let mut comments = from_its_title.lines().filter(|line| line.starts_with("# "));
        assert!(!comments.next().is_some_and(|next| next.contains("no assert")), "{}", problem["title"]);
    }

    for (mode, right) in [(Mode::Planted, "still there"), (Mode::Fixed, "fixed")] {
        let mut wrong = verdicts(&simulation, &report, mode);
        wrong.retain(|line| !line.starts_with(right));
        assert_eq!(wrong, [""; 0]);
    }

    // Faults of lists are shrunk one after another, as in the next test. A lost write keeps its control.
    let is_short = |problem: &&Value| !["listDisagrees", "writeNotKept"].contains(&problem["check"].as_str().unwrap());
    report["problems"] = problems.iter().filter(is_short).flat_map(without_each_field).collect();
    let mut spare = verdicts(&simulation, &report, Mode::Planted);
    // Only another planted fault lets this required field go, and the fixed API refuses a step without it.
    spare.retain(|line| line.starts_with("still there") && !line.contains("addReview without rating"));
    assert_eq!(spare, [""; 0]);
}

#[test]
fn the_things_of_a_wrong_filter_keep_only_the_field_that_it_is_about() {
    let simulation = Simulation::new(1);
    simulation.write("members.yaml", demo::auth_file());
    let api = simulation.serve(demo::api(Mode::Planted).unwrap());
    let options = format!(
        "--auth-file ./members.yaml --only createMagazine --only searchMagazines --set checks.patience=10ms \
         --set engine.initialConcurrency=2 --set engine.maxConcurrency=2 {}",
        requests(2500)
    );
    simulation.test(demo::DOCUMENT, &api.url(), &options).exits(1);
    let report = simulation.report();
    let steps = report["problems"][0]["steps"].as_array().unwrap().iter().map(|step| &step["testCase"]);
    let bodies = steps.filter(|case| case["operation"] == "createMagazine").map(|case| &case["body"]["value"]);
    let fields: BTreeSet<_> = bodies.flat_map(|body| body.as_object().unwrap().keys().map(String::as_str)).collect();
    assert_eq!(fields, ["frequency", "pages", "title"].into());
}

/// One line for each of the report's problems, from a fresh server.
fn verdicts(simulation: &Simulation, report: &Value, mode: Mode) -> Vec<String> {
    let api = simulation.serve(demo::api(mode).unwrap());
    simulation.write("played/report.json", report.to_string());
    let said =
        simulation.run(&format!("replay ./played --disposable --url {} --auth-file ./members.yaml", api.url())).stdout;
    let is_a_verdict = |line: &&str| ["still there", "fixed", "could not tell"].iter().any(|it| line.starts_with(it));
    let lines: Vec<_> = said.lines().filter(is_a_verdict).map(String::from).collect();
    assert_eq!(lines.len(), report["problems"].as_array().unwrap().len(), "{said}");
    lines
}

/// For each query parameter and property of each step, the problem without it, under a title that says so.
fn without_each_field(problem: &Value) -> Vec<Value> {
    let mut variants = Vec::new();
    for case in problem["steps"].as_array().unwrap().iter().map(|step| &step["testCase"]) {
        let query = case["parameters"].as_array().unwrap().iter().filter(|parameter| parameter["in"] == "QUERY");
        let query = query.map(|parameter| json!({"in": "QUERY", "name": parameter["name"], "pointer": ""}));
        let body = case["body"]["value"].as_object().into_iter().flat_map(|properties| properties.keys());
        let body = body.map(|name| json!({"in": "BODY", "name": "", "pointer": format!("/{name}")}));
        // Without its invalid value, a request is no longer one that ought to be refused.
        for place in query.chain(body).filter(|place| case["mutation"]["place"] != *place) {
            let name = [&place["name"], &place["pointer"]].map(|it| it.as_str().unwrap()).concat().replace('/', "");
            let mut variant = problem.clone();
            let cases = variant["steps"].as_array_mut().unwrap().iter_mut().map(|step| &mut step["testCase"]);
            let repeats_it = |other: &&mut Value| ["operation", "body"].iter().all(|key| other[key] == case[key]);
            cases.filter(repeats_it).for_each(|case| leave_out(case, &name));
            variant["title"] = format!("{} without {name}", case["operation"].as_str().unwrap()).into();
            variants.push(variant);
        }
    }
    variants
}

fn leave_out(case: &mut Value, name: &str) {
    case["parameters"].as_array_mut().unwrap().retain(|it| it["in"] != "QUERY" || it["name"] != name);
    if let Some(body) = case.get_mut("body") {
        body["value"].as_object_mut().unwrap().shift_remove(name);
        if body.get("sentAs").is_some() {
            body["sentAs"] = body["value"].to_string().into();
        }
    }
}
