//! Values that a description lists in place of an `enum`.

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
    while let Some(start) = rest.find(['`', '"', '\'']) {
        let (quote, inside) = rest[start..].split_at(1);
        rest = match inside.split_once(quote) {
            Some((choice, after)) if is_choice(choice) => {
                found.push(choice);
                after
            }
            _ => inside,
        };
    }
    found
}

/// A list such as `red, green or blue`, up to the end of its sentence.
fn bare(text: &str) -> Vec<&str> {
    let sentence = text.trim_start_matches([':', ' ', '[', '(']).split(['.', '\n', ';', ')', ']', '(']).next();
    let parts = sentence.unwrap_or_default().split([',', '|']).flat_map(|part| part.split(" or "));
    let words = parts.flat_map(|part| part.split(" and ")).map(str::trim).filter(|word| !word.is_empty());
    let found: Vec<_> = words.take_while(|word| is_choice(word)).collect();
    if found.len() > 1 { found } else { Vec::new() }
}
