use std::collections::BTreeSet;

use restest_fixtures::Scratch;
use restest_fixtures::demo::{self, Mode};
use serde_json::{Value, json};

/// The run's other requests can disturb a problem's shrinking, in an order that no seed fixes. Replay may then be
/// unsure of that problem, but never wrong.
const MOST_DISTURBED: usize = 2;

#[test]
fn the_demos_problems_replay_have_no_spare_field_and_are_fixed_on_a_fixed_server() {
    let scratch = Scratch::new(env!("CARGO_BIN_EXE_restest"));
    scratch.write("members.yaml", demo::auth_file());
    let size = "--set schedule.stopAfterRequests=true --set schedule.requestsBeforeStopping=12000 --budget 5m";
    let (key, timeout) = demo::READ_TIMEOUT;
    let options = format!("--seed 1 --auth-file members.yaml {size} --set {key}={timeout} --set report.hurl=true");
    scratch.test(demo::DOCUMENT, &demo::start(Mode::Planted, 0).unwrap().url(), &options).exits(1);
    let mut report = scratch.report();
    // A loaded machine can hold up any reply for longer than the demo waits.
    let problems = report["problems"].as_array_mut().unwrap();
    problems.retain(|problem| demo::PLANTED.iter().any(|fault| fault.is(problem)));
    let problems = problems.clone();
    assert!(problems.len() >= 30, "{}", problems.len());
    assert!(!scratch.read("restest-out/problems.hurl").contains("no assert"));

    for (mode, right) in [(Mode::Planted, "still there"), (Mode::Fixed, "fixed")] {
        let mut wrong = verdicts(&scratch, &report, mode);
        wrong.retain(|line| !line.starts_with(right));
        let unsure = Vec::from_iter(wrong.extract_if(.., |line| line.starts_with("could not tell")));
        assert_eq!(wrong, [""; 0]);
        assert!(unsure.len() <= MOST_DISTURBED, "{unsure:#?}");
    }

    // Shrinking gets a tenth of the turns, so a problem that is found late may not have had enough of them.
    let turn = |finding: &Value| finding["interaction"]["id"].as_str().unwrap().parse::<u32>().unwrap();
    let early = report["findings"].as_array().unwrap().iter().filter(|finding| turn(finding) <= 5000);
    let early: Vec<_> = early.map(|finding| finding["problem"].clone()).collect();
    let problems: Vec<_> = problems.iter().filter(|problem| early.contains(&problem["id"])).collect();
    assert!(problems.len() >= 28, "{}", problems.len());
    report["problems"] = problems.into_iter().flat_map(without_each_field).collect();
    let mut spare = verdicts(&scratch, &report, Mode::Planted);
    // Only another planted fault lets this required field go, and the fixed API refuses a step without it.
    spare.retain(|line| line.starts_with("still there") && !line.contains("addReview without rating"));
    // A step that only supplies an id is refused without its required fields. Replay then keeps the run's id, which
    // the fresh server may have by chance.
    let is_a_refused_supplier = |line: &String| {
        let required = [
            "createAuthor without name",
            "createBook without title",
            "createBook without isbn",
            "createBook without authorId",
        ];
        required.iter().any(|field| line.contains(field) && line.matches(field.split(' ').next().unwrap()).count() == 1)
    };
    spare.retain(|line| !is_a_refused_supplier(line));
    let unreduced: BTreeSet<_> = spare.iter().map(|line| line.split_whitespace().nth(2)).collect();
    assert!(unreduced.len() <= MOST_DISTURBED, "{spare:#?}");
}

/// One line for each of the report's problems, from a fresh server.
fn verdicts(scratch: &Scratch, report: &Value, mode: Mode) -> Vec<String> {
    let api = demo::start(mode, 0).unwrap();
    scratch.write("played/report.json", report.to_string());
    let said = scratch.run(&["replay", "played", "--url", &api.url(), "--auth-file", "members.yaml"]).stdout;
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
