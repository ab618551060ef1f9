use restest_openapi::{Api, Effect, Location, Operation, OperationId, SchemeKind, StatusRange, Style};
use serde_json::json;

use crate::{locations, openapi, swagger};

fn parameter_names(operation: &Operation) -> Vec<String> {
    operation.parameters.iter().map(|parameter| format!("{} {}", parameter.location.name(), parameter.name)).collect()
}

fn media_types(api: &Api, index: usize) -> Vec<&str> {
    api.operations[index]
        .body
        .iter()
        .flat_map(|body| &body.contents)
        .map(|content| content.media_type.as_str())
        .collect()
}

#[test]
fn a_path_items_parameters_reach_every_method_unless_replaced() {
    let api = openapi(
        "
paths:
  x-note: {get: {}}
  /a:
    summary: no operation
    x-foo: {}
    parameters: [{$ref: '#/components/parameters/Key'}, {name: q, in: query}]
    get: {}
    PUT: {parameters: [{name: x-key, in: header, required: true}]}
components: {parameters: {Key: {name: X-Key, in: header}}}",
    );
    assert_eq!(Vec::from_iter(api.operations.iter().map(|operation| &operation.name)), ["GET /a", "PUT /a"]);
    assert_eq!(parameter_names(&api.operations[0]), ["header X-Key", "query q"]);
    assert_eq!(parameter_names(&api.operations[1]), ["header x-key", "query q"]);
}

#[test]
fn a_taken_name_gives_way_to_method_and_path() {
    let api = openapi("paths: {/a: {get: {operationId: x}, put: {operationId: x}}}");
    assert_eq!((api.operations[1].name.as_str(), api.issues[0].effect), ("PUT /a", Effect::Renamed));
}

#[test]
fn path_parameters_are_made_to_agree_with_the_path() {
    let api = openapi(
        r"
paths:
  '/a/{id}/{petId}/:kind/{name=books/*}/{n:\d{2}}?view={v}&fixed=1':
    get:
      parameters:
        - {name: petid, in: path}
        - {name: kind, in: path, required: true}
        - {name: v, in: path, required: true}
        - {name: fixed, in: query}
        - {name: stray, in: path, required: true}",
    );
    let operation = &api.operations[0];
    assert_eq!(parameter_names(operation), ["path petId", "path kind", "query view", "path id", "path name", "path n"]);
    assert!(operation.parameters.iter().all(|parameter| parameter.required));
    assert_eq!(api.issues.len(), 5, "{:?}", api.issues);
}

#[test]
fn headers_that_are_not_a_parameters_to_set_are_left_out() {
    let names = ["Accept", "content-type", "Authorization", "Host", "Content-Length", "a b", "X-Kept"];
    let parameters = json!(names.map(|name| json!({"name": name, "in": "header"})));
    let api = openapi(&format!("paths: {{/a: {{get: {{parameters: {parameters}}}}}}}"));
    assert_eq!(parameter_names(&api.operations[0]), ["header X-Kept"]);
}

#[test]
fn a_bad_part_is_reported_with_its_place_and_costs_nothing_else() {
    let api = openapi(
        "
paths:
  /a:
    post:
      operationId: add
      parameters: [{name: q, in: query, schema: {pattern: '('}}]
      requestBody: {content: {application.json: {schema: {type: object}}}}
      responses: {ok: {}, 2xx: {}}
    connect: {}
    put: 5",
    );
    let place = |rest| format!("document#/paths/~1a/{rest}");
    let expected =
        ["post/parameters/0/schema", "post/responses/ok", "post/requestBody/content/application.json", "put"];
    assert_eq!(locations(&api), expected.map(place));
    assert_eq!(api.issues[0].operation.as_deref(), Some("add"));
    assert_eq!((media_types(&api, 0), &api.operations[0].untestable), (vec!["application/json"], &None));
    assert!(api.operations[0].response_for(204).is_some() && api.operations[1].untestable.is_some());
}

#[test]
fn request_media_types_are_concrete_and_ranked() {
    let api = openapi(
        "
paths:
  /a:
    get: {requestBody: {content: {text/xml: {schema: {}}, application/*+json: {schema: {}}, image/*: {schema: {}}}}}
    put: {requestBody: {content: {'*/*': {schema: {type: string, format: binary}}}}}",
    );
    assert_eq!(media_types(&api, 0), ["application/json", "text/xml", "image/png"]);
    assert_eq!(media_types(&api, 1), ["application/octet-stream"]);
}

#[test]
fn swagger_parameters_make_up_the_body() {
    let api = swagger(
        "
produces: [text/xml, application/json]
paths:
  /a:
    post:
      parameters:
        - {name: photo, in: formData, type: file, required: true}
        - {name: tags, in: formData, type: array, items: {type: string}, collectionFormat: pipes}
        - {name: ids, in: query, type: array, items: {type: integer}}
      responses: {200: {schema: {type: string}}, 404: {description: none}}
    put:
      produces: [text/plain]
      parameters: [{name: principal, in: body, schema: {}}, {name: pet, in: body, required: true, schema: {}}]
      responses: {200: {description: fine}}",
    );
    let (post, put) = (&api.operations[0], &api.operations[1]);
    let form = &post.body.as_ref().unwrap().contents[0];
    assert_eq!((media_types(&api, 0), media_types(&api, 1)), (vec!["multipart/form-data"], vec!["application/json"]));
    assert_eq!(api.schemas.shape(form.schema.unwrap()).required, ["photo"]);
    assert_eq!(form.encodings.by_name[1].1.style.as_ref().unwrap().style, Style::PipeDelimited);
    assert!(!post.parameters[0].serialization.explode && put.body.as_ref().unwrap().required);
    assert_eq!(post.accept.as_ref().unwrap(), "application/json, text/xml");
    assert_eq!(put.accept.as_ref().unwrap(), "text/plain");
    assert!(post.response_for(404).unwrap().contents.is_empty());
}

#[test]
fn references_stand_for_examples_headers_links_and_schemes() {
    let api = openapi(
        "
security: [{key: []}]
paths:
  /a:
    get:
      security: [{}, {key: []}]
      parameters: [{name: q, in: query, example: 1, examples: {a: {$ref: '#/x/example'}, b: {externalValue: b.json}}}]
      responses:
        default:
          headers: {X-Rate: {$ref: '#/x/header'}}
          links: {next: {operationRef: '#/paths/~1a/put', parameters: {id: '$response.body#/id'}}}
    put: {}
components: {securitySchemes: {key: {$ref: '#/x/key'}}}
x: {example: {summary: two, value: 2}, header: {required: true}, key: {type: apiKey, in: query, name: k}}",
    );
    let (get, response) = (&api.operations[0], &api.operations[0].responses[0]);
    assert_eq!(get.parameters[0].examples, [1, 2]);
    assert!(response.status == StatusRange::Default && response.headers[0].required);
    assert_eq!(response.links[0].target, OperationId(1));
    assert_eq!(api.security_schemes[0].kind, SchemeKind::ApiKey { location: Location::Query, name: "k".to_owned() });
    assert!(!get.needs_a_key() && api.operations[1].needs_a_key());
}

#[test]
fn openapi_3_2_adds_methods_and_a_whole_query() {
    let api = openapi(
        "
paths:
  /a:
    query: {parameters: [{name: all, in: querystring, content: {application/json: {schema: {}}}}]}
    additionalOperations: {COPY: {requestBody: {content: {application/jsonl: {itemSchema: {type: object}}}}}}",
    );
    assert_eq!(Vec::from_iter(api.operations.iter().map(|operation| operation.method.as_str())), ["QUERY", "COPY"]);
    assert_eq!(api.operations[0].parameters[0].serialization.style, Style::WholeQuery);
    assert!(api.schemas.shape(api.operations[1].body.as_ref().unwrap().contents[0].schema.unwrap()).items.is_some());
}

#[test]
fn an_operations_own_server_gives_it_a_directory() {
    let api = openapi(
        "
servers: [{url: 'http://a.example/v1'}]
paths:
  /a: {servers: [{url: 'http://b.example/v2/'}], get: {}, put: {servers: [{url: /v1}]}, post: {servers: [{url: /}]}}",
    );
    assert_eq!(
        Vec::from_iter(api.operations.iter().map(|one| one.directory.as_deref())),
        [Some("/v2"), None, Some("")]
    );
}

#[test]
fn an_operation_knows_its_line() {
    let yaml = openapi("paths:\n  /a/b:\n    get: {summary: 'put: no'}\n  '/a':\n    get: {}\n    put: {}");
    assert_eq!([0, 1, 2].map(|id| yaml.line_of(OperationId(id)).unwrap().line), [4, 6, 7]);
    let json = restest_openapi::from_text(&format!("{:#}", json!({"paths": {"/a": {"get": {}}}}))).unwrap();
    assert_eq!(json.line_of(OperationId(0)).unwrap().line, 4);
}

#[test]
fn a_bodys_example_may_be_text_or_a_reference() {
    let api = openapi(
        r##"
paths: {/a: {put: {requestBody: {content: {application/json: {example: {$ref: '#/x'}, examples: ['{"b": 2}']}}}}}}
x: {value: {a: 1}}"##,
    );
    let examples = &api.operations[0].body.as_ref().unwrap().contents[0].examples;
    assert_eq!(*examples, [json!({"b": 2}), json!({"a": 1}), json!(r#"{"b": 2}"#)]);
}

#[test]
fn stray_components_do_not_change_how_swagger_writes_a_list() {
    let api = swagger("components: {}\npaths: {/a: {get: {parameters: [{name: ids, in: query, type: array}]}}}");
    assert!(!api.operations[0].parameters[0].serialization.explode);
}

#[test]
fn a_schemes_name_stays_text_in_its_option() {
    let api = swagger(r#"securityDefinitions: {"it's $HOME": {type: apiKey, in: query, name: k}}"#);
    assert_eq!(api.security_schemes[0].option(), r"--auth 'it'\''s $HOME=<key>'");
}

#[test]
fn a_rival_has_text_where_the_operation_has_a_variable() {
    let paths = ["/a/{x}", "/a/me", "/{y}/all", "/b/me", "/a/me/more", "/{y}/{x}", "/a/{x}.json"];
    let api =
        openapi(&format!("paths: {}", serde_json::Value::from_iter(paths.map(|path| (path, json!({"get": {}}))))));
    let rivals = |index: usize| Vec::from_iter(api.rivals(&api.operations[index]).map(|rival| rival.path.as_str()));
    assert_eq!(rivals(0), ["/a/me", "/{y}/all", "/a/{x}.json"]);
    assert_eq!(rivals(5), ["/a/{x}", "/a/me", "/{y}/all", "/b/me", "/a/{x}.json"]);
    assert!(rivals(1).is_empty());
}

#[test]
fn a_servers_variable_does_not_double_a_slash() {
    let api = openapi(
        "servers: [{url: '{scheme}://h.test/{base}/v1', variables: {scheme: {default: http}, base: {default: /api/}}}]",
    );
    assert_eq!(api.servers, ["http://h.test/api/v1"]);
}

#[test]
fn issues_past_the_limit_are_counted() {
    let api = openapi(&format!("paths: {{/a: {{get: {{parameters: [{}]}}}}}}", "{in: query},".repeat(1007)));
    assert_eq!(api.issues.len(), 1001);
    assert!(api.issues[1000].message.ends_with("not 7 more"), "{:?}", api.issues[1000]);
}
