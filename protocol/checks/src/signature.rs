//! Reduces an error reply to the words that stay the same whenever its cause does.

use std::borrow::Cow;

use restest_case::{Reply, TestCase};
use serde_json::Value;

use crate::sent::Sent;

const MOST_BYTES_READ: usize = 4096;
const MOST_MESSAGE_BYTES: usize = 1024;
const MOST_WORDS: usize = 20;
const SHORTEST_WORD: usize = 2;
const LONGEST_WORD: usize = 80;
const MOST_INPUTS: usize = 256;
const DEEPEST: usize = 3;
/// An input this long does not occur in a message by chance, so it counts inside a word too.
const DISTINCTIVE_LENGTH: usize = 8;

/// Properties whose names hold one of these say what went wrong.
const TELLING_NAMES: &[&str] =
    &["message", "msg", "err", "detail", "title", "exception", "reason", "cause", "description", "code", "type"];
/// Properties whose names end in one of these differ from one request to the next.
const VARYING_NAMES: &[&str] = &["id", "time", "timestamp", "date", "path", "url", "uri", "instance", "trace", "stack"];
const CALENDAR_WORDS: &[&str] = &[
    "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep",
    "Oct", "Nov", "Dec", "AM", "PM",
];
/// The words of messages that frameworks give for every crash.
const STOCK_WORDS: &str = "internal server error errors internalservererror something went wrong sorry but unexpected \
    unexpectedly unknown unhandled unspecified occurred occured happened has have had been was were the this that there and \
    please try again later contact support administrator admin owner application app service system site page request \
    your you our are with for while processing process handling complete completed unable could not can cannot failed \
    failure fatal exception problem issue oops whoops looks like encountered either overloaded check logs log see more \
    information details status code http developers informed programmatic notified team working persists message \
    available whitelabel explicit mapping seeing fallback type general generic condition prevented from fulfilling \
    got itself trouble crash crashed boom broken bad panic unavailable temporarily gateway timeout nginx";
/// After one of these words, quotes hold a name from the server's code or schema rather than somebody's data.
const NAMING_WORDS: &str = "column table relation constraint index field property attribute key keyerror method function \
    class type variable module parameter argument reading setting option template member symbol operator enum path";
const BANNERS: &[&str] = &["internal server error", "an error occurred"];
/// A word that ends so is a host name.
const DOMAINS: &[&str] = &[".com", ".org", ".net", ".test", ".invalid", ".example", ".local"];

/// Lines from one of these on list calls, which differ with the route to the same fault.
const TRACE_STARTS: &[&str] = &["\n\tat ", "\n    at ", "\n   at ", "\ngoroutine ", "\nStack trace:"];

/// What the reply says, without markup and without the properties that name the request.
pub fn message_of(reply: &Reply) -> String {
    let mut message = String::new();
    if let Some(json) = reply.json() {
        gather(json, DEEPEST, true, &mut message);
        if message.is_empty() {
            gather(json, DEEPEST, false, &mut message);
        }
    } else {
        let text = String::from_utf8_lossy(&reply.body[..reply.body.len().min(MOST_BYTES_READ)]);
        let text = if text.trim_start().starts_with('<') { Cow::Owned(without_markup(&text)) } else { text };
        append(&text, &mut message);
    }
    message
}

/// Whether there is anything to read in it. A version number or a request's id is no message.
pub(crate) fn has_words(message: &str) -> bool {
    message.split_whitespace().any(|word| word.contains(char::is_alphabetic) && !word.contains(char::is_numeric))
}

fn gather(value: &Value, depth: usize, only_telling: bool, message: &mut String) {
    match value {
        Value::String(text) => append(text, message),
        // Later items repeat the first for other parts of the input.
        Value::Array(items) => items.iter().take(1).for_each(|item| gather(item, depth, only_telling, message)),
        Value::Object(fields) if depth > 0 => {
            for (name, field) in fields {
                let name = name.to_ascii_lowercase();
                let tells = field.is_object() || TELLING_NAMES.iter().any(|part| name.contains(part));
                if (tells || !only_telling) && !VARYING_NAMES.iter().any(|end| name.ends_with(end)) {
                    gather(field, depth - 1, only_telling, message);
                }
            }
        }
        _ => {}
    }
}

fn append(text: &str, message: &mut String) {
    let text = if text.starts_with("Traceback (most") { text.trim_end().lines().last().unwrap_or(text) } else { text };
    let end = TRACE_STARTS.iter().filter_map(|start| text.find(start)).min().unwrap_or(text.len());
    let end = end.min(end_of_first_complaint(text));
    let room = MOST_MESSAGE_BYTES.saturating_sub(message.len());
    let text = text[..text.floor_char_boundary(end.min(room))].trim();
    if !text.is_empty() {
        message.push_str(if message.is_empty() { "" } else { " " });
        message.push_str(text);
    }
}

/// A list of complaints is known by its first, or each combination of them would be a problem of its own.
fn end_of_first_complaint(text: &str) -> usize {
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        end += line.len();
        let line = line.trim();
        // An item that ends in a colon only heads a list of its own.
        if (line.starts_with("* ") || line.starts_with("- ")) && !line.ends_with(':') {
            break;
        }
    }
    end
}

pub fn without_markup(page: &str) -> String {
    let pieces = page.split('<').filter_map(|piece| piece.split_once('>'));
    let shown = pieces.filter(|(tag, _)| !tag.starts_with("style") && !tag.starts_with("script"));
    let text = shown.map(|(_, text)| text.trim()).filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ");
    text.replace("&quot;", "\"").replace("&#34;", "\"").replace("&#39;", "'").replace("&#x27;", "'")
}

/// `message` with the request's own texts blanked out.
pub(crate) fn without_input(message: &str, case: &TestCase) -> String {
    let mut inputs = Vec::new();
    let values = case.parameters.iter().map(|parameter| &parameter.value);
    values.chain(case.body.iter().map(|body| &*body.value)).for_each(|value| collect_texts(value, &mut inputs));
    inputs.sort_by_key(|input| std::cmp::Reverse(input.len()));
    inputs.into_iter().fold(message.to_owned(), blank_out)
}

fn collect_texts<'a>(value: &'a Value, texts: &mut Vec<&'a str>) {
    match value {
        _ if texts.len() >= MOST_INPUTS => {}
        // Shorter words never reach a signature.
        Value::String(text) if text.trim().len() >= SHORTEST_WORD => texts.push(text.trim()),
        Value::Array(items) => items.iter().for_each(|item| collect_texts(item, texts)),
        Value::Object(fields) => fields.values().for_each(|field| collect_texts(field, texts)),
        _ => {}
    }
}

/// Blanks each echo of `input`, in any letter case. The echo of a long input may be cut short.
fn blank_out(mut message: String, input: &str) -> String {
    let start = input[..input.ceil_char_boundary(DISTINCTIVE_LENGTH * 2)].to_ascii_lowercase();
    let lower = message.to_ascii_lowercase();
    let mut blanked_until = 0;
    for (from, _) in lower.match_indices(&start) {
        let echoed =
            lower[from..].bytes().zip(input.bytes()).take_while(|(one, other)| one.eq_ignore_ascii_case(other));
        let to = lower.floor_char_boundary(from + echoed.count());
        let stands_alone =
            !lower[..from].ends_with(char::is_alphanumeric) && !lower[to..].starts_with(char::is_alphanumeric);
        if from >= blanked_until && (stands_alone || input.len() >= DISTINCTIVE_LENGTH) {
            // A digit spoils the word that it stands in, and the same length keeps the offsets true.
            message.replace_range(from..to, &"0".repeat(to - from));
            blanked_until = to;
        }
    }
    message
}

/// The first plain words of `message`, without quoted text, numbers, ids, times and addresses. The baselines of
/// release 0.1.0 hold ids that are made from these, so they must never change.
pub(crate) fn steady_words(message: &str) -> String {
    first_words(&without_quotes(message, |_, _| false), |_| true)
}

/// The same with the quoted names that were not `sent`, and without host names.
pub(crate) fn telling_words(message: &str, sent: &Sent) -> String {
    let is_a_host = |word: &str| {
        DOMAINS.iter().any(|it| word.ends_with(it)) || sent.hosts().any(|it| it.eq_ignore_ascii_case(word))
    };
    let unquoted = without_quotes(message, |before, quoted| is_a_name(before, quoted) && !sent.holds(quoted));
    first_words(&unquoted, |word| !is_a_host(word.trim_matches('"')))
}

fn first_words(unquoted: &str, is_wanted: impl Fn(&str) -> bool) -> String {
    let unquoted = unquoted.replace("://", "/").replace(" errors ", " error ");
    let is_separator = |letter: char| letter.is_whitespace() || ",;:=()[]{}<>".contains(letter);
    let words = unquoted.split(is_separator).map(|word| word.trim_end_matches(['.', '!', '?']));
    let words = words.filter(|word| (word.starts_with('"') || is_steady(word)) && is_wanted(word));
    words.take(MOST_WORDS).collect::<Vec<_>>().join(" ")
}

/// Other requests of the run have left random values on the server, so the words `before` it or its form must show
/// that `quoted` is a name.
fn is_a_name(before: &str, quoted: &str) -> bool {
    let is_naming = |word: &str| NAMING_WORDS.split_whitespace().any(|it| it.eq_ignore_ascii_case(word));
    let words = before.rsplit(|it: char| !it.is_alphabetic()).filter(|word| !word.is_empty());
    let is_snake_case = quoted.contains('_') && !quoted.contains(char::is_uppercase);
    (SHORTEST_WORD..=LONGEST_WORD).contains(&quoted.len())
        && quoted.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
        && quoted.bytes().all(|it| it.is_ascii_alphabetic() || b"_.".contains(&it))
        && (before.is_empty() || is_snake_case || words.take(2).any(is_naming))
}

/// `text` without the banner that an error page puts before its message.
pub(crate) fn without_banner(text: &str) -> &str {
    let lower = text.to_ascii_lowercase();
    let ends = BANNERS.iter().filter_map(|banner| Some(lower.rfind(banner)? + banner.len()));
    let rest = ends.max().map(|end| text[end..].trim_start_matches([':', '.', '-', ' ']));
    rest.filter(|rest| !is_vague(rest)).unwrap_or(text)
}

/// Whether a signature could stand for any crash at all. One stranger among many stock words does not tell much.
pub(crate) fn is_vague(signature: &str) -> bool {
    let words: Vec<_> = signature.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() > 2).collect();
    let is_stock = |word: &str| STOCK_WORDS.split_whitespace().any(|stock| stock.eq_ignore_ascii_case(word));
    words.iter().filter(|word| !is_stock(word)).count() * 8 <= words.len()
}

fn is_steady(word: &str) -> bool {
    let is_hexadecimal = word.len() >= 6 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    (SHORTEST_WORD..=LONGEST_WORD).contains(&word.len())
        && word.starts_with(char::is_alphabetic)
        && word.chars().all(|letter| letter.is_alphabetic() || "._-'$".contains(letter))
        && !is_hexadecimal
        && !CALENDAR_WORDS.contains(&word)
}

/// A quote opens at the start of a word and closes at the end of one, so `can't` holds none. `stays` is given the
/// text before a quote, and what it holds.
fn without_quotes(message: &str, stays: impl Fn(&str, &str) -> bool) -> String {
    let (mut kept, mut quoted) = (String::with_capacity(message.len()), String::new());
    let (mut awaited, mut previous) = (None, ' ');
    let mut letters = message.chars().peekable();
    while let Some(letter) = letters.next() {
        let ends_a_word = letters.peek().is_none_or(|next| !next.is_alphanumeric() && *next != letter);
        // Some servers open with a backtick and close with an apostrophe.
        let closes = |closing| (letter == closing && previous != '\\') || (closing, letter) == ('`', '\'');
        match (awaited, letter) {
            (Some(closing), _) if closes(closing) && ends_a_word => {
                if stays(kept.trim(), &quoted) {
                    kept.extend(["\"", &quoted, "\" "]);
                }
                awaited = None;
                quoted.clear();
            }
            (Some(_), _) => quoted.push(letter),
            (None, '"' | '\'' | '`' | '“' | '‘' | '«') if !previous.is_alphanumeric() => {
                awaited = Some(closing_quote(letter));
                kept.push(' ');
            }
            (None, _) => kept.push(letter),
        }
        previous = letter;
    }
    kept
}

fn closing_quote(opening: char) -> char {
    match opening {
        '“' => '”',
        '‘' => '’',
        '«' => '»',
        other => other,
    }
}
