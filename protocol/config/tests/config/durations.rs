use std::time::Duration;

use proptest::prelude::*;
use restest_config::{DurationError, duration_text, parse_duration};

#[test]
fn every_spelling_is_read() {
    let spellings = [
        ("500ms", 500),
        ("30s", 30_000),
        ("30", 30_000),
        ("1.5", 1500),
        ("0.25s", 250),
        ("5m", 300_000),
        (" 2H ", 7_200_000),
        ("1h30m", 5_400_000),
        ("PT45S", 45_000),
        ("pt0.5s", 500),
        ("P1DT1S", 86_401_000),
        ("0", 0),
    ];
    for (text, millis) in spellings {
        assert_eq!(parse_duration(text), Ok(Duration::from_millis(millis)), "{text}");
    }
}

#[test]
fn what_could_not_be_printed_back_is_refused() {
    assert_eq!(parse_duration("PT0.0001S"), Err(DurationError::TooFine));
    assert_eq!(parse_duration("1.5ms"), Err(DurationError::TooFine));
    assert_eq!(parse_duration("-5s"), Err(DurationError::Negative));
    assert_eq!(parse_duration("9223372036854775807s"), Err(DurationError::TooLong));
    for text in ["", "soon", "1e400", "1e999999999s", "99999999999999999999999h", "P1M"] {
        assert_eq!(parse_duration(text), Err(DurationError::Unreadable), "{text}");
    }
}

proptest! {
    #[test]
    fn a_printed_duration_reads_back(millis in 0..=i64::MAX.cast_unsigned(), shift in 0..63) {
        let duration = Duration::from_millis(millis >> shift);
        prop_assert_eq!(parse_duration(&duration_text(duration)), Ok(duration));
    }
}
