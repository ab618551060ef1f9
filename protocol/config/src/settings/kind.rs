//! The types that a setting can have. Every value travels as text, so no layer guesses a type.

use std::ops::{Bound, RangeBounds};
use std::time::Duration;

use crate::{duration_text, parse_duration};

/// How a value is written in a settings file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Switch,
    Number,
    Duration,
    Text,
    List,
}

pub(crate) trait Kind: Sized + PartialOrd {
    const FORM: Form;

    /// The error completes a sentence that starts with the key. It never repeats the text, which could be a secret.
    fn parse(text: &str) -> Result<Self, String>;

    fn text(&self) -> String;
}

impl Kind for bool {
    const FORM: Form = Form::Switch;

    fn parse(text: &str) -> Result<Self, String> {
        text.trim().to_ascii_lowercase().parse().map_err(|_| "must be true or false".to_owned())
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

impl Kind for usize {
    const FORM: Form = Form::Number;

    fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        text.strip_suffix(".0").unwrap_or(text).parse().map_err(|_| "must be a whole number".to_owned())
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

impl Kind for f64 {
    const FORM: Form = Form::Number;

    fn parse(text: &str) -> Result<Self, String> {
        let number = text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
        number.ok_or_else(|| "must be a finite number".to_owned())
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

impl Kind for Duration {
    const FORM: Form = Form::Duration;

    fn parse(text: &str) -> Result<Self, String> {
        parse_duration(text).map_err(|error| error.to_string())
    }

    fn text(&self) -> String {
        duration_text(*self)
    }
}

impl Kind for String {
    const FORM: Form = Form::Text;

    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.to_owned())
    }

    fn text(&self) -> String {
        self.clone()
    }
}

/// Empty text means none.
impl<T: Kind> Kind for Option<T> {
    const FORM: Form = Form::Text;

    fn parse(text: &str) -> Result<Self, String> {
        (!text.is_empty()).then(|| T::parse(text)).transpose()
    }

    fn text(&self) -> String {
        self.as_ref().map(T::text).unwrap_or_default()
    }
}

/// Words with commas between them.
impl Kind for Vec<String> {
    const FORM: Form = Form::List;

    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.split(',').map(str::trim).filter(|word| !word.is_empty()).map(str::to_owned).collect())
    }

    fn text(&self) -> String {
        self.join(",")
    }
}

pub(crate) fn parse_within<T: Kind>(text: &str, range: impl RangeBounds<T>) -> Result<T, String> {
    match (T::parse(text), range_text(&range)) {
        (Ok(value), Some(limits)) if !range.contains(&value) => Err(format!("must be {limits}")),
        (Err(complaint), Some(limits)) => Err(format!("{complaint} ({limits})")),
        (parsed, _) => parsed,
    }
}

pub(crate) fn range_text<T: Kind>(range: &impl RangeBounds<T>) -> Option<String> {
    let low = match range.start_bound() {
        Bound::Included(low) => Some(format!("at least {}", low.text())),
        Bound::Excluded(low) => Some(format!("above {}", low.text())),
        Bound::Unbounded => None,
    };
    let high = match (range.start_bound(), range.end_bound()) {
        (Bound::Included(low), Bound::Included(high)) => {
            return Some(format!("from {} to {}", low.text(), high.text()));
        }
        (_, Bound::Included(high)) => Some(format!("at most {}", high.text())),
        (_, Bound::Excluded(high)) => Some(format!("below {}", high.text())),
        (_, Bound::Unbounded) => None,
    };
    low.into_iter().chain(high).reduce(|low, high| format!("{low} and {high}"))
}
