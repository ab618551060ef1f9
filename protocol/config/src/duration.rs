//! Durations as people write them.

use std::time::Duration;

use jiff::{SignedDuration, Span, SpanRelativeTo};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DurationError {
    #[error("must be a duration such as 500ms, 30s, 5m, 2h or PT45S, and short enough to count")]
    Unreadable,
    #[error("must not be negative")]
    Negative,
    #[error("must be a whole number of milliseconds")]
    TooFine,
    #[error("is too long to count")]
    TooLong,
}

/// Reads a number with a unit, a number of seconds, or an ISO 8601 duration.
pub fn parse_duration(text: &str) -> Result<Duration, DurationError> {
    let mut text = text.trim().to_ascii_lowercase();
    if text.chars().all(|character| character.is_ascii_digit() || matches!(character, '.' | '-')) {
        text.push('s');
    }
    let signed = text
        .parse::<SignedDuration>()
        .or_else(|_| text.parse::<Span>()?.to_duration(SpanRelativeTo::days_are_24_hours()))
        .map_err(|_| DurationError::Unreadable)?;
    let duration = Duration::try_from(signed).map_err(|_| DurationError::Negative)?;
    if !duration.subsec_nanos().is_multiple_of(1_000_000) {
        return Err(DurationError::TooFine);
    }
    i64::try_from(duration.as_millis()).map(|_| duration).map_err(|_| DurationError::TooLong)
}

/// The duration in the largest unit that holds it exactly, such as `90s`.
pub fn duration_text(duration: Duration) -> String {
    let millis = duration.as_millis();
    let units = [("h", 3_600_000), ("m", 60_000), ("s", 1000)];
    match units.into_iter().find(|(_, length)| millis.is_multiple_of(*length)) {
        _ if millis == 0 => "0s".to_owned(),
        Some((unit, length)) => format!("{}{unit}", millis / length),
        None => format!("{millis}ms"),
    }
}
