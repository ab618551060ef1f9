//! Numbers, times and untrusted text, as people read them.

use std::borrow::Cow;
use std::time::Duration;

use restest_case::MASK;
use restest_messages::{Harm, Severity};
use restest_report::{ByClass, Cause, InteractionRecord, KeyPlace, OperationState, Problem, Refusal};

/// The text with everything that could steer a terminal, or reorder a line, spelt out as an escape.
pub fn plain(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let spelt = |character: char| match is_unsafe(character) {
        true => character.escape_default().to_string(),
        false => character.to_string(),
    };
    Cow::Owned(text.chars().map(spelt).collect())
}

/// [`plain`], with line breaks kept.
pub(crate) fn plain_lines(text: &str) -> String {
    text.lines().map(plain).collect::<Vec<_>>().join("\n")
}

fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// On one line, and at most `most` characters.
pub(crate) fn brief(text: &str, most: usize) -> String {
    let mut characters = text.split_whitespace().flat_map(|word| [" ", word]).skip(1).flat_map(str::chars);
    let mut line: String = characters.by_ref().take(most).collect();
    if characters.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// `12,345`.
pub(crate) fn number(value: u64) -> String {
    let digits = value.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 error`, `2 errors`, `3 replies`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match (count.try_into().unwrap_or(u64::MAX), noun) {
        (1, _) => format!("1 {noun}"),
        (count, "reply") => format!("{} replies", number(count)),
        (count, _) => format!("{} {noun}s", number(count)),
    }
}

/// The first `most` names, and how many more there are.
pub(crate) fn some_of<T: AsRef<str>>(names: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut names = names.into_iter();
    let shown = names.by_ref().take(most).map(|name| brief(name.as_ref(), 80)).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

pub(crate) fn time(duration: Duration) -> String {
    match duration.as_secs() {
        0 if duration.as_millis() < 10 => format!("{:.1}ms", duration.as_secs_f64() * 1000.0),
        0 => format!("{}ms", duration.as_millis()),
        1..60 => format!("{:.1}s", duration.as_secs_f64()).replace(".0s", "s"),
        seconds @ 60..3600 => format!("{}m {}s", seconds / 60, seconds % 60).replace(" 0s", ""),
        seconds => format!("{}h {}m", seconds / 3600, seconds / 60 % 60).replace(" 0m", ""),
    }
}

pub(crate) fn size(bytes: u64) -> String {
    match bytes {
        0..1024 => format!("{bytes} B"),
        1024..1_048_576 => format!("{:.1} KiB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MiB", bytes as f64 / 1_048_576.0),
    }
}

/// `120 2xx, 30 4xx`.
pub(crate) fn classes(counts: &ByClass) -> String {
    let named = counts.named().into_iter().filter(|(_, count)| *count > 0);
    named.map(|(class, count)| format!("{} {class}", number(count))).collect::<Vec<_>>().join(", ")
}

pub(crate) fn severity(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}

/// `error`, `warning` or `known`.
pub(crate) fn standing(problem: &Problem) -> &'static str {
    if problem.known { "known" } else { severity(problem.kind.severity) }
}

/// As `--auth` names it: `header:X-Key`.
pub(crate) fn key_place(place: &KeyPlace) -> String {
    format!("{}:{}", place.location.name(), place.name)
}

/// `500 Internal Server Error`, or why there was no reply.
pub(crate) fn outcome(interaction: &InteractionRecord) -> String {
    let outcome = &interaction.outcome;
    match outcome.status {
        Some(status) => format!("{status} {}", outcome.status_text.as_deref().unwrap_or_default()).trim().to_owned(),
        None => format!("no reply: {}", outcome.reason.as_deref().unwrap_or_default()),
    }
}

pub(crate) fn reply_text<'a>(interaction: &'a InteractionRecord) -> &'a str {
    interaction.outcome.body.as_ref().and_then(|body| body.text.as_deref()).unwrap_or_default()
}

/// As [`standing`].
pub(crate) fn standing_of(cause: &Cause) -> &'static str {
    if cause.known { "known" } else { severity(cause.severity) }
}

pub(crate) fn harm(harm: Harm) -> &'static str {
    match harm {
        Harm::OtherUsersData => "Another user's data",
        Harm::WrongData => "Lost or wrong data",
        Harm::Crash => "Crashes on ordinary requests",
        Harm::CrashOnOddInput => "Crashes on odd input",
        Harm::StaleDocument => "Differences from the document or from HTTP",
        Harm::Environment => "Caused by the run's load or by the network",
    }
}

/// Its one operation, or how many it has.
pub(crate) fn extent(cause: &Cause) -> String {
    match cause.operations.as_slice() {
        [only] => only.clone(),
        several => counted(several.len(), "operation"),
    }
}

/// The id to ask about: a cause of one problem goes by that problem's.
pub(crate) fn handle(cause: &Cause) -> &str {
    match cause.problems.as_slice() {
        [only] => only,
        _ => &cause.id,
    }
}

/// `F100 Server error`.
pub(crate) fn kind(problem: &Problem) -> String {
    format!("F{} {}", problem.kind.code, problem.kind.title)
}

/// The summary, the details, and what confirming and shrinking showed.
pub(crate) fn description(problem: &Problem, most_details: usize) -> Vec<String> {
    let details = problem.details.iter().take(most_details).chain(&problem.graded_because).cloned();
    let trigger = trigger(problem).map(|trigger| format!("Set off by {trigger}"));
    let doubt = (problem.reproduced == Some(false)).then(|| "It did not come back when sent again".to_owned());
    let state = problem.needs_other_state.then(|| "Its steps alone did not bring it back".to_owned());
    [problem.summary.clone()].into_iter().chain(details).chain(trigger).chain(doubt).chain(state).collect()
}

pub(crate) fn reproduction(problem: &Problem) -> &'static str {
    match problem.reproduced {
        Some(true) if problem.needs_other_state => "it came back, but not on things made anew",
        Some(true) if problem.replay_tries.is_some() => "it came back, from these steps alone",
        Some(true) => "it came back; the run did not get to try these steps from nothing",
        Some(false) => "it did not come back",
        None => "not tried",
    }
}

/// The description and the steps, for formats that have room for one text.
pub(crate) fn account(problem: &Problem) -> String {
    let heading = format!("{} {} ({})", standing(problem), problem.id, kind(problem));
    let steps = problem.steps.unpack().into_iter().map(|step| step.curl);
    let reply =
        format!("{} {}", outcome(&problem.interaction.unpack()), brief(reply_text(&problem.interaction.unpack()), 500));
    let lines = [heading].into_iter().chain(description(problem, usize::MAX)).chain(steps).chain([reply]);
    lines.map(|line| plain(&line).into_owned()).collect::<Vec<_>>().join("\n")
}

/// What to put for a masked key, if the steps have one.
pub(crate) fn key_advice(problem: &Problem) -> Option<String> {
    let advice = format!(
        "{MASK} and $KEY stand for the key that the run was given, without any word that the command has before it, \
         such as Bearer. replay needs the run's --auth or --auth-file."
    );
    problem.steps.mentions(MASK).then_some(advice)
}

/// `404: no such pet`.
pub(crate) fn refusal(refusal: &Refusal) -> String {
    let status = refusal.status.map_or_else(|| "no reply".to_owned(), |status| status.to_string());
    format!("{status}: {}", refusal.message).trim_end_matches([':', ' ']).to_owned()
}

pub(crate) fn state(state: OperationState) -> &'static str {
    match state {
        OperationState::Tested => "tested",
        OperationState::NotReached => "not reached",
        OperationState::CouldNotBeTested => "could not be tested",
        OperationState::HeldBack => "held back",
        OperationState::LeftAloneByThePlan => "left alone by the plan",
    }
}

pub(crate) fn shell_word(word: &str) -> String {
    shlex::try_quote(&plain(word)).unwrap_or_default().into_owned()
}

/// `body.name = ""`, for the value that sets a problem off.
fn trigger(problem: &Problem) -> Option<String> {
    let class = problem.set_off_by.as_ref().map(|trigger| trigger.class.to_string());
    let Some(place) = problem.trigger.as_ref() else { return class };
    let value = match problem.steps.unpack().last()?.test_case.value_at(place) {
        Some(value) => format!("{} = {}", place.dotted(), brief(&value.to_string().replace("  ", "␣␣"), 80)),
        None => format!("{} left out", place.dotted()),
    };
    Some(class.map_or_else(|| value.clone(), |class| format!("{class}: {value}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spells_out_what_could_steer_a_terminal() {
        assert_eq!(plain("a\u{1b}[2J\r\n\u{9b}\u{202e}é"), r"a\u{1b}[2J\r\n\u{9b}\u{202e}é");
    }

    #[test]
    fn writes_numbers_and_times_for_people() {
        assert_eq!([number(0), number(1_234_567), counted(2, "reply")], ["0", "1,234,567", "2 replies"]);
        let times = [3, 250, 10_000, 10_440, 60_000, 70_000, 5_400_000].map(|ms| time(Duration::from_millis(ms)));
        assert_eq!(times, ["3.0ms", "250ms", "10s", "10.4s", "1m", "1m 10s", "1h 30m"]);
    }

    #[test]
    fn shortens_to_one_line() {
        assert_eq!([brief(" a\n b ", 3), brief("ééééé", 3)], ["a b", "éé…"]);
        assert_eq!(some_of(["a", "b", "c"], 2), "a, b and 1 more");
    }
}
