use restest_openapi::{Api, OperationId, from_text};
use restest_schema::Direction;
use serde_json::json;

use crate::openapi;

const SHOP: &str = "
servers: [{url: /v1}]
paths:
  /unused: {get: {responses: {200: {content: {application/json: {schema: {title: Unused, maxLength: 77}}}}}}}
  /pets/{id}:
    put:
      operationId: putPet
      description: PROSE
      servers: [{url: /v2}]
      security: [{key: []}]
      parameters:
        - {name: id, in: path, required: true, style: matrix, example: PROSE, schema: {type: integer}}
        - {name: filter, in: query, content: {application/json: {schema: {type: object}}}}
      requestBody: {required: true, content: {'*/*': {schema: {$ref: '#/components/schemas/Pet'}}}}
      responses:
        2XX:
          headers: {X-Rate: {required: true, schema: {type: integer}}}
          content: {application/json: {schema: {$ref: '#/components/schemas/Pet'}}}
components:
  securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}
  schemas:
    Pet:
      description: PROSE
      required: [id, kind]
      discriminator: {propertyName: kind}
      properties:
        id: {type: integer, minimum: 0, exclusiveMinimum: true, readOnly: true}
        kind: {type: string}
        friend: {nullable: true, allOf: [{$ref: '#/components/schemas/Cat'}]}
    Cat: {type: object, allOf: [{$ref: '#/components/schemas/Pet'}], not: {required: [bark]}}";

fn read_back(api: &Api) -> Api {
    from_text(&api.excerpt(&[OperationId(1)])).unwrap()
}

#[test]
fn an_excerpt_holds_only_what_its_operations_need() {
    let text = openapi(SHOP).excerpt(&[OperationId(1)]);
    assert!(!text.contains("PROSE") && !text.contains("77"), "{text}");
}

#[test]
fn an_excerpt_reads_back_to_the_same_operation() {
    let api = openapi(SHOP);
    let back = read_back(&api);
    let (before, after) = (&api.operations[1], &back.operations[0]);
    assert_eq!((&back.issues, &back.servers, &back.security_schemes), (&vec![], &api.servers, &api.security_schemes));
    assert_eq!((&after.name, &after.method, &after.path), (&before.name, &before.method, &before.path));
    assert_eq!(
        (&after.directory, &after.security, after.waives_security, &after.accept),
        (&before.directory, &before.security, before.waives_security, &before.accept)
    );
    for (after, before) in after.parameters.iter().zip(&before.parameters) {
        assert_eq!(
            (&after.name, after.required, &after.serialization),
            (&before.name, before.required, &before.serialization)
        );
    }
    assert!(after.body.as_ref().unwrap().any_media_type && after.responses[0].headers[0].required);
}

#[test]
fn an_excerpt_gives_the_same_verdicts() {
    let api = openapi(SHOP);
    let verdicts = |api: &Api| {
        let schema = api.operation_named("putPet").unwrap().responses[0].contents[0].schema.unwrap();
        let values = [
            json!({"kind": "Cat"}),
            json!({"id": 0, "kind": "Cat"}),
            json!({"id": 1, "kind": "Cat", "friend": null}),
            json!({"id": 1, "kind": "Cat", "friend": {"bark": true}}),
        ];
        let of = |direction| values.each_ref().map(|value| api.schemas.violations(schema, value, direction, 9));
        let shape = api.schemas.shape(schema);
        (of(Direction::Request), of(Direction::Reply), shape.name.clone(), shape.alternatives[0].tag.clone())
    };
    assert_eq!(verdicts(&read_back(&api)), verdicts(&api));
}
