//! XML bodies, following a schema's `xml` hints.

use std::borrow::Cow;

use restest_schema::{Schemas, Shape};
use serde_json::Value;

use crate::Unsendable;
use crate::members::{item_schema, property_schema};
use crate::text::text_of;

pub(super) fn encode(schemas: &Schemas, shape: &Shape, value: &Value) -> Result<String, Unsendable> {
    if let Some(markup) = value.as_str().filter(|text| text.trim_start().starts_with('<')) {
        return Ok(markup.to_owned());
    }
    let mut writer = Writer { schemas, out: r#"<?xml version="1.0" encoding="UTF-8"?>"#.to_owned() };
    writer.element(shape.name.as_deref().filter(|name| is_name(name)).unwrap_or("root"), shape, value)?;
    Ok(writer.out)
}

struct Writer<'s> {
    schemas: &'s Schemas,
    out: String,
}

impl<'s> Writer<'s> {
    /// `name` applies unless the shape gives another.
    fn element(&mut self, name: &str, shape: &Shape, value: &Value) -> Result<(), Unsendable> {
        let tag = qualified(name, shape)?;
        self.out.extend(["<", &tag]);
        let mut declared = Vec::new();
        self.declare_namespace(shape, &mut declared)?;
        let mut children = Vec::new();
        for (name, member) in value.as_object().into_iter().flatten().filter(|(_, member)| !member.is_null()) {
            let member_shape = self.schemas.shape(property_schema(self.schemas, shape, name));
            match member_shape.xml.as_deref().filter(|hints| hints.attribute) {
                Some(hints) => {
                    if hints.prefix.is_some() {
                        self.declare_namespace(member_shape, &mut declared)?;
                    }
                    self.attribute(&qualified(name, member_shape)?, &text_of(member))?;
                }
                None => children.push((name, member_shape, member)),
            }
        }
        self.out.push('>');
        match value {
            Value::Null => {}
            Value::Object(_) => {
                children.into_iter().try_for_each(|(name, shape, member)| self.member(name, shape, member))?
            }
            Value::Array(items) => self.items(own_name(shape).unwrap_or(name), shape, items)?,
            scalar => self.text(&text_of(scalar))?,
        }
        self.out.extend(["</", &tag, ">"]);
        Ok(())
    }

    /// The items of a list stand side by side unless it is wrapped.
    fn member(&mut self, name: &str, shape: &Shape, value: &Value) -> Result<(), Unsendable> {
        match value {
            Value::Array(items) if !shape.xml.as_ref().is_some_and(|hints| hints.wrapped) => {
                self.items(name, shape, items)
            }
            _ => self.element(name, shape, value),
        }
    }

    fn items(&mut self, name: &str, list: &Shape, items: &[Value]) -> Result<(), Unsendable> {
        let schemas: &'s Schemas = self.schemas;
        items
            .iter()
            .enumerate()
            .try_for_each(|(index, item)| self.element(name, schemas.shape(item_schema(list, index)), item))
    }

    fn declare_namespace(&mut self, shape: &Shape, declared: &mut Vec<String>) -> Result<(), Unsendable> {
        let Some((hints, namespace)) = shape.xml.as_ref().and_then(|hints| Some((hints, hints.namespace.as_ref()?)))
        else {
            return Ok(());
        };
        let name = hints.prefix.as_ref().map_or_else(|| "xmlns".to_owned(), |prefix| format!("xmlns:{prefix}"));
        if !declared.contains(&name) {
            self.attribute(&name, namespace)?;
            declared.push(name);
        }
        Ok(())
    }

    fn attribute(&mut self, name: &str, text: &str) -> Result<(), Unsendable> {
        self.out.extend([" ", name, "=\""]);
        self.text(text)?;
        self.out.push('"');
        Ok(())
    }

    fn text(&mut self, text: &str) -> Result<(), Unsendable> {
        if text.contains(|character| character < ' ' && !matches!(character, '\t' | '\n' | '\r')) {
            return Err(Unsendable("XML cannot hold a control character".to_owned()));
        }
        self.out.push_str(&quick_xml::escape::escape(text));
        Ok(())
    }
}

fn own_name(shape: &Shape) -> Option<&str> {
    shape.xml.as_ref()?.name.as_deref()
}

fn qualified<'a>(name: &'a str, shape: &'a Shape) -> Result<Cow<'a, str>, Unsendable> {
    let name = own_name(shape).unwrap_or(name);
    let qualified = match shape.xml.as_ref().and_then(|hints| hints.prefix.as_ref()) {
        Some(prefix) => Cow::Owned(format!("{prefix}:{name}")),
        None => Cow::Borrowed(name),
    };
    if is_name(&qualified) { Ok(qualified) } else { Err(Unsendable(format!("`{qualified}` cannot be a name in XML"))) }
}

fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(|character| character.is_alphanumeric() || "_-.:".contains(character))
}
