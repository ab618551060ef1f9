//! Whatever stands in place of one part of a document, the rest still works.

use restest_case::{ParameterValue, Place, TestCase};
use restest_openapi::{Api, Operation, decode, from_text};
use restest_wire::{breaks_the_document, encode};
use serde_json::{Value, json};

use crate::{BASE, request, with_body};

const SOUND: &str = "
servers: [{url: '/{v}', variables: {v: {default: v1}}}]
security: [{key: []}]
paths:
  /a/{id}:
    parameters: [{name: id, in: path, style: label, schema: {type: integer, minimum: 1, multipleOf: 2}}]
    post:
      parameters: [{name: q, in: query, examples: {a: {value: 1}}, content: {application/json: {schema: {enum: [1]}}}}]
      requestBody:
        content:
          multipart/form-data: {schema: {$ref: '#/components/schemas/A'}, encoding: {a: {contentType: image/png}}}
          text/xml: {schema: {$ref: '#/components/schemas/A'}}
      responses: {200: {headers: {h: {schema: {}}}, links: {l: {operationId: sound, parameters: {a: b}}}}}
components:
  securitySchemes: {key: {type: apiKey, in: query, name: k}}
  schemas:
    A:
      xml: {name: a}
      required: [a]
      discriminator: {propertyName: a, mapping: {b: B}}
      properties: {a: {pattern: a, items: {$ref: '#/components/schemas/A'}}}
      oneOf: [{not: {type: [string]}}, {if: {}, then: {maxItems: 1}}]
    B: {allOf: [{$ref: '#/components/schemas/A'}]}";

fn pointers(value: &Value, pointer: &str) -> Vec<String> {
    let members = value.as_object().into_iter().flatten().map(|(key, member)| (key.replace('/', "~1"), member));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
    let below =
        |(key, child)| [vec![format!("{pointer}/{key}")], pointers(child, &format!("{pointer}/{key}"))].concat();
    members.chain(items).flat_map(below).collect()
}

fn exercise(api: &Api, operation: &Operation) {
    let value = json!({"a": [{"a": "x"}]});
    for content in operation.body.iter().flat_map(|body| &body.contents) {
        let mut case = TestCase { operation: operation.id, ..with_body(&content.media_type, value.clone()) };
        for declared in &operation.parameters {
            let (name, location, origin) = (declared.name.clone(), declared.location, restest_case::Origin::RANDOM);
            case.parameters.push(ParameterValue { name: name.into(), location, value: json!(2), origin });
            breaks_the_document(api, &case, &Place::parameter(location, &declared.name));
        }
        breaks_the_document(api, &case, &Place::in_body(""));
        assert!(encode(api, BASE, &case).map_or(true, |sent| sent.url.starts_with(BASE)));
    }
}

#[test]
fn damage_to_any_part_costs_no_other_operation() {
    let sound = decode(SOUND.as_bytes()).unwrap();
    let junk = [json!(null), json!(-1), json!("é{"), json!([[]]), json!({"$ref": "#"})];
    for (pointer, junk) in pointers(&sound, "").iter().flat_map(|pointer| junk.iter().map(move |junk| (pointer, junk)))
    {
        let mut document = sound.clone();
        *document.pointer_mut(pointer).unwrap() = junk.clone();
        if pointer == "/paths" {
            continue;
        }
        document["paths"]["/sound"] = json!({"get": {"operationId": "sound"}});
        let api = from_text(&document.to_string()).unwrap();
        api.operations.iter().for_each(|operation| exercise(&api, operation));
        let case = TestCase { operation: api.operation_named("sound").unwrap().id, ..TestCase::default() };
        assert_eq!(request(&api, &case).url, "http://h/api/sound", "{junk} at {pointer}");
        let all: Vec<_> = api.operations.iter().map(|operation| operation.id).collect();
        assert_eq!(from_text(&api.excerpt(&all)).unwrap().operations.len(), all.len(), "{junk} at {pointer}");
    }
}
