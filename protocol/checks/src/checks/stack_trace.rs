//! An error reply shows a stack trace.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::prelude::*;

static KIND: FaultKind = FaultKind {
    check: "stackTrace",
    code: 309,
    id: "SECURITY_LEAKED_STACK_TRACES",
    descriptive_name: "Leaked Stack Trace",
    test_case_label: "leakedStackTrace",
    title: "Stack trace in a reply",
    harm: Harm::StaleDocument,
    advice: "Log the trace on the server, and send the client a short message.",
};

pub(super) static CHECK: Check = Check::of_replies(slice::from_ref(&KIND), Proof::Repeat, Retest::AnyAnswer, verdict);

const MOST_BYTES_SEARCHED: usize = 32 * 1024;

/// A frame or a heading as each runtime prints it: the JVM (as text and as JSON), Python, Node.js, Go, .NET, PHP, Ruby
/// and Rust. Each holds a fixed piece of text, which the search looks for first.
const FRAMES: [&str; 9] = [
    r"\.(?:java|kt|scala|groovy|clj):\d+\)",
    r#""stackTrace" ?: ?\[\s*\{"#,
    r"Traceback \(most recent call last\)",
    r"\.(?:js|mjs|cjs|ts):\d+:\d+\)",
    r"goroutine \d+ \[running\]",
    r"\.cs:line \d+",
    r"\.php\(\d+\): ",
    r"\.rb:\d+:in ",
    r"stack backtrace:",
];

static TRACE: LazyLock<Option<Regex>> =
    LazyLock::new(|| RegexBuilder::new(&FRAMES.join("|")).unicode(false).build().ok());

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    // A success may well hold a trace on purpose: a log, or a job's result.
    let reply = subject.reply().filter(|reply| reply.status >= 400)?;
    let body = &reply.body[..reply.body.len().min(MOST_BYTES_SEARCHED)];
    let frame = TRACE.as_ref()?.find(body)?;
    let sent = subject.interaction.request.body.as_deref().unwrap_or_default();
    if TRACE.as_ref()?.is_match(sent) {
        return None;
    }
    Fault::warning(&KIND, "stack trace", move || {
        let around = &body[frame.start().saturating_sub(80)..body.len().min(frame.end() + 80)];
        WriteUp::new(format!("The body of the {} holds a stack trace", reply.status))
            .with([shortened(&String::from_utf8_lossy(around))])
            .caused_by("Error replies show stack traces".to_owned())
            .fixed_when([Assertion::NoStackTrace])
    })
    .into()
}
