//! A problem's steps as one script for a POSIX shell, with curl and jq. It works on any server, and more than once.

use std::collections::BTreeSet;

use restest_case::{Identity, Spot, key_in_pointer};
use restest_openapi::Api;
use restest_report::{Problem, Report, StepRecord};
use serde_json::Value;

use super::captures::{Capture, Captures, MASKED_KEY};
use crate::plain;

/// A shorter word of an invented name may occur elsewhere in a request by chance.
const SHORTEST_RENEWED: usize = 6;
/// Variables of four new characters, and what they are drawn from.
const RANDOM_ENDS: [(&str, &str); 2] = [("letters", "a-z"), ("digits", "0-9")];
const LAST_SEGMENT: &str = r#" | sub("/?([?#].*)?$"; "") | split("/")[-1]"#;

pub(crate) struct Scripts<'a> {
    api: Option<Api>,
    base_url: &'a str,
}

impl<'a> Scripts<'a> {
    pub fn of(report: &'a Report) -> Self {
        let api = restest_openapi::from_text(&report.excerpt.unpack().to_string()).ok();
        Self { api, base_url: &report.api.base_url }
    }

    /// None for a single step, whose `curl` line is enough.
    pub fn script(&self, problem: &Problem) -> Option<String> {
        let steps = Some(problem.steps.unpack()).filter(|steps| steps.len() > 1)?;
        let (captures, names) = (Captures::of(problem, &steps), invented_words(&steps));
        let (mut lines, mut keys) = (Vec::new(), BTreeSet::new());
        for (position, step) in steps.iter().enumerate() {
            let request = captures.request_of(step, self.api.as_ref()?, self.base_url).ok()?;
            let curl = captures.fill(&restest_wire::curl(&request), |capture| expanded(&variable(capture)));
            let curl = with_keys(&with_new_names(curl, &names), step.test_case.identity, &mut keys);
            lines.push(format!("# {}. {}", position + 1, plain(&step.test_case.operation)));
            lines.extend(step.test_case.sequence.as_ref().filter(|it| it.patient).map(|_| "sleep 1".to_owned()));
            lines.extend(commands(curl, &captures.taken_from(step), step, steps.get(position + 1)));
        }
        let body = lines.join("\n");
        let keys = keys.iter().map(|key| format!(": \"${{{key}:?set it to the key that the report masks}}\"\n"));
        let ends = RANDOM_ENDS.iter().filter(|(name, _)| body.contains(&expanded(name)));
        let ends = ends.map(|(name, set)| format!("{name}=$(LC_ALL=C tr -dc {set} </dev/urandom | head -c 4)\n"));
        Some(keys.chain(ends).collect::<String>() + &body)
    }
}

fn commands(curl: String, taken: &[&Capture], step: &StepRecord, next: Option<&StepRecord>) -> Vec<String> {
    let is_with_the_last = |step: &StepRecord| step.test_case.sequence.as_ref().is_some_and(|it| it.with_the_last);
    if taken.is_empty() {
        return vec![match next {
            Some(next) if is_with_the_last(next) => format!("{curl} -sS -i &"),
            _ if is_with_the_last(step) => format!("{curl} -sS -i; wait"),
            Some(_) => format!("{curl} -sS -i; echo"),
            None => format!("{curl} -sS -i"),
        }];
    }
    // What follows the first empty line is the body.
    let kept = format!("reply=$({curl} -sS -i | tr -d '\\r')");
    let reads = taken.iter().map(|it| format!("{}=$(printf '%s\\n' \"$reply\" | {})", variable(it), extraction(it)));
    [kept].into_iter().chain(reads).collect()
}

fn extraction(capture: &Capture) -> String {
    let encoded = if capture.needs_encoding { " | @uri" } else { "" };
    let header = |name: &str| {
        let start = Value::from(format!("{}:", name.to_ascii_lowercase()));
        format!("first(inputs | select(ascii_downcase | startswith({start}))) | sub(\"^[^:]*: *\"; \"\")")
    };
    match capture.spot {
        Spot::ReplyBody(pointer) => format!("sed '1,/^$/d' | jq -r {}", quoted(&(path(pointer) + encoded))),
        Spot::ReplyBodySegment(pointer) => {
            format!("sed '1,/^$/d' | jq -r {}", quoted(&(path(pointer) + LAST_SEGMENT)))
        }
        Spot::NextPage(name) => {
            let pattern = Value::from(format!("[?&]{}=([^&>\"#]*)", regex::escape(name)));
            let links = r#"inputs | splits("[,{}]") | select(test("next"; "i"))"#;
            format!("jq -nRr {}", quoted(&format!("first({links} | match({pattern}).captures[0].string)")))
        }
        Spot::ReplyHeader(name) => format!("jq -nRr {}", quoted(&(header(name) + encoded))),
        Spot::ReplyLocation | Spot::Request(_) => {
            format!("jq -nRr {}", quoted(&(header("location") + LAST_SEGMENT)))
        }
    }
}

/// A JSON pointer in jq's syntax. Another server's lists are shorter than those that the run saw, so an index is 0.
fn path(pointer: &str) -> String {
    let step = |key: &str| match key.parse::<usize>() {
        Ok(_) => "[0]".to_owned(),
        Err(_) => format!("[{}]", Value::from(&*key_in_pointer(key))),
    };
    format!(".{}", pointer.split('/').skip(1).map(step).collect::<String>())
}

fn quoted(text: &str) -> String {
    format!("'{}'", plain(text).replace('\'', r"'\''"))
}

fn variable(capture: &Capture) -> String {
    let place = capture.place.dotted();
    let name: String =
        place.rsplit('.').next().unwrap_or_default().matches(|it: char| it.is_ascii_alphabetic()).collect();
    format!("{}_{}", name.to_ascii_lowercase(), capture.number)
}

/// The variable's value, inside a word in single quotes.
fn expanded(variable: &str) -> String {
    format!("'\"${variable}\"'")
}

/// The longest word of each value that the run invented to be unique. No encoding changes such a word.
fn invented_words(steps: &[StepRecord]) -> BTreeSet<String> {
    let cases = steps.iter().map(|step| &step.test_case);
    let texts = cases.flat_map(|case| case.fresh.iter().filter_map(|place| case.value_at(place)?.as_str()));
    let own_parts = texts.filter_map(|text| text.split('@').next());
    let words =
        own_parts.filter_map(|text| text.split(|it: char| !it.is_ascii_alphanumeric()).max_by_key(|it| it.len()));
    words.filter(|word| word.len() >= SHORTEST_RENEWED && *word != "example").map(str::to_owned).collect()
}

/// The server that was tested still has the run's names, so each gets a new end of the same sort.
fn with_new_names(curl: String, words: &BTreeSet<String>) -> String {
    words.iter().fold(curl, |curl, word| {
        let (start, end) = word.split_at(word.len() - 4);
        let is_hexadecimal = word.bytes().all(|it| it.is_ascii_hexdigit());
        match (is_hexadecimal || end.contains(char::is_numeric), end.bytes().all(|it| it.is_ascii_lowercase())) {
            // A bare word is outside quotes.
            _ if curl.ends_with(word) => curl,
            (true, _) => curl.replace(word, &format!("{start}{}", expanded("digits"))),
            (_, true) => curl.replace(word, &format!("{start}{}", expanded("letters"))),
            _ => curl,
        }
    })
}

/// Puts a variable in place of each masked key: `KEY`, with the key's name and any user but the first after it.
fn with_keys(curl: &str, identity: Identity, keys: &mut BTreeSet<String>) -> String {
    let variable = |found: &regex::Captures| {
        let Identity::User(position) = identity else { return "not-a-valid-key".to_owned() };
        let name = found.get(1).map(|name| format!("_{}", name.as_str())).unwrap_or_default();
        let user = if position == 0 { String::new() } else { format!("_USER{}", u32::from(position) + 1) };
        let key = format!("KEY{name}{user}").to_ascii_uppercase().replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        keys.insert(key.clone());
        expanded(&key)
    };
    MASKED_KEY.as_ref().map_or_else(|| curl.to_owned(), |masked| masked.replace_all(curl, variable).into_owned())
}
