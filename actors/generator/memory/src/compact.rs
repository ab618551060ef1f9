//! A remembered value, in a third of the room of a [`Value`]. Nearly all are numbers and texts.

use restest_case::Text;
use serde_json::{Number, Value};

#[derive(Clone, Debug)]
pub enum Compact {
    Number(Number),
    Text(Text),
    Other(Box<Value>),
}

impl Compact {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Number(number) => Self::Number(number.clone()),
            Value::String(text) => Self::Text(text.as_str().into()),
            other => Self::Other(Box::new(other.clone())),
        }
    }

    pub fn to_value(&self) -> Value {
        match self {
            Self::Number(number) => Value::Number(number.clone()),
            Self::Text(text) => Value::from(&**text),
            Self::Other(other) => Value::clone(other),
        }
    }
}
