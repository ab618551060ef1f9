//! Writing schemas back as a document's components, without descriptions and examples.

use serde_json::{Map, Value, json};

use crate::node::Node;
use crate::store::{Parts, Store};
use crate::{SchemaId, XmlHints, XmlNode};

/// Holds a schema's name where its key among the components cannot.
pub(crate) const NAME_KEY: &str = "x-restest-name";

/// Schemas that read back, as OpenAPI 3.1, to the same verdicts.
/// A key does not depend on which others are written, so two exports of one document can be joined.
pub struct SchemaExport<'s> {
    store: &'s Store,
    used: Parts,
}

impl<'s> SchemaExport<'s> {
    pub(crate) fn new(store: &'s Store) -> Self {
        Self { store, used: Parts::default() }
    }

    /// What stands for the schema in the document.
    pub fn reference(&mut self, id: SchemaId) -> Value {
        let node = self.store.node(id);
        match id {
            SchemaId::ANY => Value::Bool(true),
            SchemaId::NOTHING => Value::Bool(false),
            _ if node.is_leaf() && node.own.name.is_none() => self.schema(node),
            _ => json!({"$ref": self.pointer(id)}),
        }
    }

    /// The content of `components.schemas`: all that the references lead to.
    pub fn components(mut self) -> impl Iterator<Item = (String, Value)> {
        (0..).map_while(move |position| {
            let id = *self.used.get_index(position)?;
            let node = self.store.node(id);
            let mut schema = self.schema(node);
            schema[NAME_KEY] = json!(node.own.name.as_deref().unwrap_or_default());
            Some((format!("s{}", id.0), schema))
        })
    }

    fn pointer(&mut self, id: SchemaId) -> String {
        self.used.insert(id);
        format!("#/components/schemas/s{}", id.0)
    }

    fn schema(&mut self, node: &Node) -> Value {
        let own = &node.own;
        let mut schema = Value::Object(node.keywords(&mut |id| self.reference(id)));
        for (key, set) in
            [("nullable", node.marked_nullable), ("readOnly", own.read_only), ("writeOnly", own.write_only)]
        {
            if set {
                schema[key] = json!(true);
            }
        }
        if let Some(media_type) = &own.content_media_type {
            schema["contentMediaType"] = json!(media_type);
        }
        if let Some(content) = own.content_schema {
            schema["contentSchema"] = self.reference(content);
        }
        if let Some(XmlHints { name, namespace, prefix, node }) = own.xml.as_deref() {
            let node_type = XmlNode::NAMES.iter().find(|(_, kind)| Some(*kind) == *node).map(|(name, _)| name);
            schema["xml"] = json!({"name": name, "namespace": namespace, "prefix": prefix, "nodeType": node_type});
        }
        self.add_applicators(node, &mut schema);
        schema
    }

    fn add_applicators(&mut self, node: &Node, schema: &mut Value) {
        let mut all_of: Vec<Value> = node.all_of.iter().map(|id| self.reference(*id)).collect();
        for choice in &node.choices {
            let key = if choice.exactly_one { "oneOf" } else { "anyOf" };
            let branches: Value = choice.branches.iter().map(|id| self.reference(*id)).collect();
            match schema.get(key) {
                Some(_) => all_of.push(json!({key: branches})),
                None => schema[key] = branches,
            }
        }
        if !all_of.is_empty() {
            schema["allOf"] = Value::Array(all_of);
        }
        if let Some(refused) = node.not {
            schema["not"] = self.reference(refused);
        }
        if let Some(discriminator) = &node.discriminator {
            let schemas = discriminator.mapping.iter().filter(|(_, id)| *id != SchemaId::NOTHING);
            let mapping: Map<String, Value> =
                schemas.map(|(tag, id)| (tag.clone(), json!(self.pointer(*id)))).collect();
            schema["discriminator"] = json!({"propertyName": discriminator.property, "mapping": mapping});
        }
    }
}
