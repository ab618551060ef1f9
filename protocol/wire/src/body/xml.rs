//! XML bodies, following a schema's `xml` hints.

use std::borrow::Cow;

use restest_schema::{Schemas, Shape, XmlNode};
use serde_json::Value;

use crate::Unsendable;
use crate::members::{item_schema, property_schema};
use crate::text::text_of;

const NIL: &str = r#" xsi:nil="true" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance""#;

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
        let mut members = Vec::new();
        self.gather(shape, value, &mut members);
        let (attributes, children): (Vec<_>, Vec<_>) =
            members.into_iter().partition(|(_, shape, _)| node_of(shape) == Some(XmlNode::Attribute));
        for (name, shape, member) in attributes.into_iter().filter(|(.., member)| !member.is_null()) {
            if shape.xml.as_ref().is_some_and(|hints| hints.prefix.is_some()) {
                self.declare_namespace(shape, &mut declared)?;
            }
            self.attribute(&qualified(name, shape)?, &text_of(member))?;
        }
        self.out.push_str(if value.is_null() && shape.nullable { NIL } else { "" });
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

    /// The members of an object, and of those in it that have no node. A null is left out unless it is needed.
    fn gather<'v>(&self, shape: &Shape, value: &'v Value, members: &mut Vec<(&'v str, &'s Shape, &'v Value)>) {
        for (name, member) in value.as_object().into_iter().flatten() {
            let inner = self.schemas.shape(property_schema(self.schemas, shape, name));
            if member.is_object() && node_of(inner) == Some(XmlNode::None) {
                self.gather(inner, member, members);
            } else if !member.is_null() || (inner.nullable && shape.required.contains(name)) {
                members.push((name, inner, member));
            }
        }
    }

    /// The items of a list stand side by side unless it is an element.
    fn member(&mut self, name: &str, shape: &Shape, value: &Value) -> Result<(), Unsendable> {
        match value {
            Value::Array(items) if node_of(shape) != Some(XmlNode::Element) => self.items(name, shape, items),
            _ => self.node(name, shape, value),
        }
    }

    fn items(&mut self, name: &str, list: &Shape, items: &[Value]) -> Result<(), Unsendable> {
        let schemas: &'s Schemas = self.schemas;
        let mut numbered = items.iter().enumerate();
        numbered.try_for_each(|(index, item)| self.node(name, schemas.shape(item_schema(list, index)), item))
    }

    fn node(&mut self, name: &str, shape: &Shape, value: &Value) -> Result<(), Unsendable> {
        match node_of(shape) {
            Some(XmlNode::Text | XmlNode::Cdata) if value.is_null() => Ok(()),
            Some(XmlNode::Text) => self.text(&text_of(value)),
            Some(XmlNode::Cdata) => {
                let text = carriable(&text_of(value))?.replace("]]>", "]]]]><![CDATA[>");
                self.out.extend(["<![CDATA[", &text, "]]>"]);
                Ok(())
            }
            _ => self.element(name, shape, value),
        }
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
        self.out.push_str(&quick_xml::escape::escape(carriable(text)?));
        Ok(())
    }
}

fn carriable(text: &str) -> Result<&str, Unsendable> {
    if text.contains(|character| character < ' ' && !matches!(character, '\t' | '\n' | '\r')) {
        return Err(Unsendable("XML cannot hold a control character".to_owned()));
    }
    Ok(text)
}

fn node_of(shape: &Shape) -> Option<XmlNode> {
    shape.xml.as_ref()?.node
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
