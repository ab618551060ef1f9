//! Hooks that do not load, raise, hang or die, and the end of their processes.

use std::fs;

use restest_fixtures::{Server, documents, wait_until};

use crate::{assert_holds, in_both, scratch, start, test};

#[test]
fn a_file_that_cannot_be_used_is_refused_before_anything_is_sent() {
    let api = Server::start(documents::pets());
    let cases = [
        ("def broken(:", "function broken(;", ["hooks.py\", line 3", "hooks.mjs:3"]),
        ("missing()", "missing();", ["hooks.py\", line 3", "hooks.mjs:3"]),
        ("", "", ["no hook"; 2]),
        ("@before('getPets')\ndef sign(request): pass", "before('getPets', () => {});", ["the nearest is `getPet`"; 2]),
    ];
    for (python, javascript, said) in cases {
        in_both(python, javascript, |scratch, hooks| {
            assert_holds(&test(scratch, &api, hooks).exits(2).stderr, said[usize::from(hooks.ends_with("mjs"))]);
        });
    }
    assert_holds(&test(&scratch(), &api, "--hooks absent.py").exits(2).stderr, "absent.py");
    assert_eq!(api.count(), 0);
}

#[test]
fn a_file_may_have_a_byte_order_mark_and_crlf_and_import_its_neighbours() {
    let (scratch, api) = (scratch(), Server::start(documents::pets()));
    scratch.write("own/till.py", "NUMBER = '7'").write("json.py", "raise SystemExit");
    let source = "\u{feff}import till\r\nfrom restest_hooks import before\r\n@before\r\ndef add(it): it.headers['x-till'] = till.NUMBER\r\n";
    test(scratch.write("own/Hooks.PY", source), &api, "--hooks own/Hooks.PY --only listPets").exits(0);
    assert_eq!(api.received()[0].header("x-till"), Some("7"));
}

#[test]
fn a_hook_of_any_kind_that_raises_is_a_tool_failure_with_its_traceback() {
    for (kind, operations) in [("setup", ""), ("before", "'*', "), ("check", "'*', "), ("teardown", "")] {
        let python = format!("@{kind}\ndef faulty(*given): raise ValueError('out of ink')");
        let javascript = format!("\n{kind}({operations}function faulty() {{ throw new Error('out of ink'); }});");
        in_both(&python, &javascript, |scratch, hooks| {
            test(scratch, &Server::start(documents::pets()), hooks).exits(4);
            let report = scratch.report();
            let failure = report["toolFailures"][0].to_string();
            assert!(failure.contains("the hook faulty") && failure.contains("out of ink"), "{failure}");
            assert!(failure.contains("line 4") || failure.contains("hooks.mjs:4"), "{failure}");
            assert_eq!(report["totals"]["errors"], 0);
        });
    }
}

#[test]
fn a_hook_that_hangs_or_dies_ends_the_run_as_a_tool_failure() {
    for (python, javascript, said) in
        [("time.sleep(600)", "for (;;);", "took more than"), ("os._exit(0)", "process.exit(0);", "process ended")]
    {
        let python = format!("@before\ndef faulty(request): {python}");
        in_both(&python, &format!("before('*', function faulty() {{ {javascript} }});"), |scratch, hooks| {
            let api = Server::start(documents::pets());
            test(scratch, &api, &format!("{hooks} --budget 1h --set engine.hookTimeout=1s")).exits(4);
            let report = scratch.report();
            assert_holds(&report["toolFailures"].to_string(), said);
            assert!(report["cutShort"] == true && api.count() == 0);
            if said.starts_with("took") && hooks.ends_with("py") {
                assert_holds(&report["toolFailures"].to_string(), "line 4 in faulty");
            }
        });
    }
}

#[test]
fn a_signal_leaves_time_to_tear_down() {
    let python = "@teardown\ndef tidy(): print('tidied')";
    in_both(python, "teardown(() => console.log('tidied'));", |scratch, hooks| {
        let api = Server::start(documents::pets());
        let run = start(scratch, &format!("run openapi.yaml --url {} --budget 1h {hooks}", api.url()));
        wait_until("a request", || api.count() > 0);
        run.signal("TERM");
        assert_holds(&run.wait().exits(143).stderr, "tidied");
    });
}

#[test]
fn sigkill_leaves_neither_a_stuck_hook_nor_its_child() {
    let python = "
@before
def stick(request):
    child = __import__('subprocess').Popen(['sleep', '600'])
    print(os.getpid(), child.pid, 'stuck')
    time.sleep(600)";
    let javascript = "
before('*', async () => {
  console.log(`${process.pid} ${(await import('node:child_process')).spawn('sleep', ['600']).pid} stuck`);
  for (;;);
});";
    in_both(python, javascript, |scratch, hooks| {
        let api = Server::start(documents::pets());
        let run = start(scratch, &format!("run openapi.yaml --url {} --set engine.hookTimeout=1h {hooks}", api.url()));
        wait_until("the hook", || run.stderr().contains("stuck"));
        let is_alive =
            |id: &str| fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z"));
        let printed = run.stderr();
        let ids: Vec<_> = printed.split(' ').take(2).collect();
        assert!(ids.iter().all(|id| is_alive(id)), "{printed}");
        run.signal("KILL");
        wait_until("the hook and its child to end", || !ids.iter().any(|id| is_alive(id)));
    });
}
