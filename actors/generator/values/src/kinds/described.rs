//! Values that a description lists in place of an `enum`, or shows in place of an `example`.

/// After these, bare words count as well as quoted ones.
const LISTING_CUES: &[&str] = &[
    "one of",
    "values are",
    "values:",
    "values include",
    "options are",
    "options:",
    "choices are",
    "types are",
    "either",
];
const QUOTING_CUES: &[&str] = &[
    "can be",
    "must be",
    "may be",
    "should be",
    "valid",
    "supported",
    "allowed",
    "accepted",
    "possible",
    "e.g",
    "example",
    "such as",
    "default",
    "set to",
];
/// After these, any quoted text counts, and so does one bare word that is not prose.
const SAMPLE_CUES: &[&str] =
    &["e.g.", "eg.", "eg:", "for example", "for instance", "example:", "such as", "looks like"];
const QUOTES: [(char, char); 5] = [('`', '`'), ('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];
const LONGEST_SAMPLE: usize = 120;
const MOST_CHOICES: usize = 24;
const LONGEST_CHOICE: usize = 40;

pub(super) fn choices(description: &str) -> Vec<String> {
    let lower = description.to_ascii_lowercase();
    let after = |cues: &[&str]| {
        let start = cues.iter().filter_map(|cue| lower.find(cue).map(|start| start + cue.len())).min()?;
        description.get(start..)
    };
    let listed = after(LISTING_CUES);
    let mut found = listed.or_else(|| after(QUOTING_CUES)).map(quoted).unwrap_or_default();
    if found.is_empty() {
        found = listed.map(bare).unwrap_or_default();
    }
    found.extend(after(SAMPLE_CUES).and_then(sample).filter(|sample| !found.contains(sample)));
    found.into_iter().take(MOST_CHOICES).map(str::to_owned).collect()
}

/// Without dots, colons or `@`, so never an address.
fn is_choice(text: &str) -> bool {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "_-+/".contains(character);
    (1..=LONGEST_CHOICE).contains(&text.len()) && text.chars().all(is_plain)
}

fn quoted(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut rest = text;
    while let Some((inside, closing)) = rest.find(QUOTES.map(|(opening, _)| opening)).and_then(|at| opened(&rest[at..]))
    {
        rest = match inside.split_once(closing) {
            Some((choice, after)) if is_choice(choice) => {
                found.push(choice);
                after
            }
            _ => inside,
        };
    }
    found
}

/// What follows the quotation mark that `text` starts with, and the mark that closes it.
fn opened(text: &str) -> Option<(&str, char)> {
    QUOTES.iter().find_map(|(opening, closing)| Some((text.strip_prefix(*opening)?, *closing)))
}

/// The value at the start of `text`.
fn sample(text: &str) -> Option<&str> {
    let text = text.trim_start_matches([' ', ':', ',', '\n']);
    let sample = match opened(text) {
        Some((inside, closing)) => inside.split_once(closing)?.0,
        None => {
            let word = text.split(|it: char| it.is_whitespace() || ",;)".contains(it)).next()?.trim_end_matches('.');
            Some(word).filter(|word| word.contains(|it: char| !it.is_alphabetic()))?
        }
    };
    // It may stand anywhere in the text, and only a whole address is known for one.
    let hides_an_address = super::samples::kind_of(sample).is_none() && (sample.contains("//") || sample.contains('@'));
    ((1..=LONGEST_SAMPLE).contains(&sample.len()) && !hides_an_address).then_some(sample)
}

/// A list such as `red, green or blue`, up to the end of its sentence.
fn bare(text: &str) -> Vec<&str> {
    let sentence = text.trim_start_matches([':', ' ', '[', '(']).split(['.', '\n', ';', ')', ']', '(']).next();
    let parts = sentence.unwrap_or_default().split([',', '|']).flat_map(|part| part.split(" or "));
    let words = parts.flat_map(|part| part.split(" and ")).map(str::trim).filter(|word| !word.is_empty());
    let found: Vec<_> = words.take_while(|word| is_choice(word)).collect();
    if found.len() > 1 { found } else { Vec::new() }
}
