//! `${NAME}` stands for a variable of the environment, and `$${` for `${`.

/// `text` with each variable replaced by what `value_of` makes of its name.
pub(super) fn expand(text: &str, mut value_of: impl FnMut(&str) -> Result<String, String>) -> Result<String, String> {
    let mut expanded = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("${") {
        expanded.push_str(before);
        rest = after;
        if before.ends_with('$') {
            expanded.push('{');
        } else if let Some((name, after)) = after.split_once('}').filter(|(name, _)| is_a_name(name)) {
            expanded.push_str(&value_of(name)?);
            rest = after;
        } else {
            expanded.push_str("${");
        }
    }
    Ok(expanded + rest)
}

fn is_a_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
