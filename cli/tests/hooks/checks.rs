//! A user's check as a problem: shrunk, replayed, baselined and judged again.

use restest_fixtures::{Reply, Server, documents};
use serde_json::json;

use crate::{assert_holds, in_both, start, test};

const PYTHON: &str = "
@check('listPets')
def is_counted(request, reply):
    assert 'X-Count' in reply.headers, 'no count'

@check('listPets')
async def is_dated(request, reply):
    return 'x-day' in reply.headers
";
const JAVASCRIPT: &str = "
check('listPets', function is_counted(request, reply) { assert('X-Count' in reply.headers, 'no count'); });
check('listPets', async function is_dated(request, reply) { return 'x-day' in reply.headers; });
";

fn shop(headers: &'static [&'static str]) -> Server {
    Server::start(|_| headers.iter().fold(Reply::json(200, &json!([])), |reply, name| reply.header(name, "1")))
}

#[test]
fn each_check_is_a_problem_of_its_own_and_only_its_passing_fixes_it() {
    in_both(PYTHON, JAVASCRIPT, |scratch, hooks| {
        test(scratch, &shop(&[]), &format!("{hooks} --only listPets --store")).exits(1);
        let problems = scratch.report()["problems"].as_array().unwrap().clone();
        let mut summaries: Vec<_> = problems.iter().map(|it| it["summary"].as_str().unwrap().to_lowercase()).collect();
        summaries.sort();
        assert_eq!(summaries, ["is_counted: no count", "is_dated: it returned false"]);
        assert!(problems.iter().all(|problem| problem["reproduced"] == true));
        scratch.run(&["recheck", "restest-out"]).exits(1);

        let (half, whole) = (shop(&["x-count"]), shop(&["x-count", "x-day"]));
        let replay =
            |api: &Server, more: &str| start(scratch, &format!("replay restest-out --url {} {more}", api.url())).wait();
        assert_holds(&replay(&half, hooks).exits(1).stdout, "1 still there, 1 fixed");
        replay(&whole, hooks).exits(0);
        assert_holds(&replay(&whole, "").exits(3).stdout, "--hooks");
        scratch.write("other.py", "from restest_hooks import *\n@check\ndef other(request, reply): pass");
        assert_holds(&replay(&whole, "--hooks other.py").exits(3).stdout, "no check of that name");
    });
}

#[test]
fn a_baseline_lets_only_the_accepted_check_pass() {
    in_both(PYTHON, JAVASCRIPT, |scratch, hooks| {
        let options = format!("{hooks} --only listPets");
        test(scratch, &shop(&["x-count"]), &options).exits(1);
        scratch.run(&["accept", "restest-out", "--baseline", "known.json"]).exits(0);
        let gate = format!("{options} --baseline known.json --set report.baselineMatchesSignatures=false");
        test(scratch, &shop(&["x-count"]), &gate).exits(0);
        test(scratch, &shop(&[]), &gate).exits(1);
    });
}

#[test]
fn a_replay_uses_the_values_of_its_own_setup() {
    let python = "@setup\ndef seed(): return {'petId': int(open('id').read())}";
    let javascript = "setup(async () => ({ petId: Number((await import('node:fs')).readFileSync('id')) }));";
    in_both(python, javascript, |scratch, hooks| {
        let serve = |path: &'static str| {
            let mut pets = documents::pets();
            Server::start(move |request| if request.line() == path { Reply::status(500) } else { pets(request) })
        };
        test(scratch.write("id", "7001"), &serve("GET /pets/7001"), hooks).exits(1);
        let api = serve("GET /pets/7002");
        start(scratch.write("id", "7002"), &format!("replay restest-out --url {} {hooks}", api.url())).wait().exits(1);
    });
}

#[test]
fn a_rule_that_only_some_values_break_can_be_called_fixed() {
    let document = "
openapi: 3.1.0
paths: {/double: {get: {parameters: [{name: n, in: query, required: true, schema: {type: integer, minimum: 1, maximum: 9}}]}}}";
    let rule = "from restest_hooks import check
@check
def doubles(request, reply): assert reply.status != 200 or reply.json[1] == 2 * reply.json[0]";
    let serve = |wrong_at: i64| {
        Server::start(move |request| match request.parameter("n").and_then(|n| n.parse::<i64>().ok()) {
            Some(n @ 1..=9) => {
                Reply::json(200, &json!([n, if n == wrong_at && request.number > 1 { 0 } else { 2 * n }]))
            }
            _ => Reply::status(400),
        })
    };
    let scratch = crate::scratch();
    let options = "--hooks rule.py --set checks.invalidDataAccepted=false";
    test(scratch.write("openapi.yaml", document).write("rule.py", rule), &serve(9), options).exits(1);
    let mended = serve(0);
    start(&scratch, &format!("replay restest-out --url {} --hooks rule.py", mended.url())).wait().exits(0);
}
