use restest_openapi::{Api, Fetch, Fetched, Limits, LoadError, OperationId, Source, load};
use restest_schema::{Direction, JsonType, SchemaId};
use serde_json::json;

use crate::{locations, openapi};

/// Files in memory, and the names that were asked for.
struct Shelf<'a> {
    files: &'a [(&'a str, &'a str)],
    asked: Vec<String>,
}

impl Fetch for Shelf<'_> {
    fn fetch(&mut self, source: &Source, _: usize) -> Result<Fetched, String> {
        self.asked.push(source.to_string());
        let (_, text) = self.files.iter().find(|(name, _)| Source::named(name) == *source).ok_or("no such file")?;
        match text.strip_prefix("moved to ") {
            Some(to) => Ok(Fetched { address: to.parse().ok(), ..self.fetch(&Source::named(to), 0)? }),
            None => Ok(Fetched { bytes: Vec::from(*text), address: None }),
        }
    }
}

fn load_first(files: &[(&str, &str)], limits: Limits) -> (Result<Api, LoadError>, Vec<String>) {
    let mut shelf = Shelf { files, asked: Vec::new() };
    (load(&Source::named(files[0].0), &mut shelf, limits), shelf.asked)
}

fn posting(reference: &str) -> String {
    let operation = json!({"requestBody": {"content": {"application/json": {"schema": {"$ref": reference}}}}});
    format!("paths: {{/a: {{post: {operation}}}}}\n")
}

fn body_schema(api: &Api) -> SchemaId {
    api.operations[0].body.as_ref().unwrap().contents[0].schema.unwrap()
}

#[test]
fn a_reference_is_resolved_against_the_file_that_it_is_written_in() {
    let item = "X: {type: integer}\npost: {requestBody: {content: {application/json: {schema: {$ref: c%20d.yaml}}}}}";
    let files = [
        ("api/a.yaml", "paths: {/a: {$ref: ./sub/b.yaml}}\nX: {type: boolean}"),
        ("api/sub/b.yaml", item),
        ("api/sub/c d.yaml", "properties: {n: {$ref: '../sub/b.yaml#/X'}, own: {$ref: '#'}, gone: {$ref: '#/X'}}"),
    ];
    let (api, asked) = load_first(&files, Limits::default());
    let api = api.unwrap();
    let shape = api.schemas.shape(body_schema(&api));
    assert_eq!(api.schemas.shape(shape.properties["n"]).types, [JsonType::Integer]);
    assert_eq!((shape.properties["own"], shape.properties["gone"]), (body_schema(&api), SchemaId::ANY));
    assert_eq!(locations(&api), ["api/sub/c d.yaml#/properties/gone"]);
    assert_eq!(asked, files.map(|(name, _)| name));
    assert_eq!(api.line_of(OperationId(0)).map(|at| (at.file, at.line)), Some(("api/sub/b.yaml".to_owned(), 2)));
}

#[test]
fn a_fetched_document_refers_only_to_its_own_origin() {
    let entry = "http://h.test/docs/api.yaml?key=secret";
    for reference in ["file:///tmp/x.yaml", "http://other.test/x.yaml", "//h.test:81/x.yaml", "https://h.test/x.yaml"] {
        let (api, asked) =
            load_first(&[(entry, &posting(reference))], Limits { fetch_references: true, ..Limits::default() });
        let issue = &api.unwrap().issues[0];
        assert!(issue.message.contains("own origin") && issue.location.starts_with("http://h.test/docs/api.yaml#/"));
        assert_eq!(asked.len(), 1);
    }
    let files = [(entry, &*posting("/x.yaml")), ("http://h.test/x.yaml", "type: string")];
    assert_eq!(load_first(&files, Limits::default()).0.unwrap().issues, []);
}

#[test]
fn a_file_refers_to_an_address_only_when_allowed() {
    let files = [("a.yaml", &*posting("http://h.test/x.yaml")), ("http://h.test/x.yaml", "type: string")];
    let (api, asked) = load_first(&files, Limits::default());
    assert!(api.unwrap().issues[0].message.contains("document.fetchReferences") && asked.len() == 1);
    assert_eq!(load_first(&files, Limits { fetch_references: true, ..Limits::default() }).0.unwrap().issues, []);
}

#[test]
fn the_size_limit_covers_all_files() {
    let (entry, large) = (posting("b.yaml"), format!("description: {}", "x".repeat(150)));
    let limits = |most_bytes| Limits { most_bytes, ..Limits::default() };
    let files = [("a.yaml", entry.as_str()), ("b.yaml", large.as_str())];
    assert!(matches!(load_first(&files, limits(10)).0, Err(LoadError::TooLong { most_bytes: 10, .. })));
    assert!(load_first(&files, limits(200)).0.unwrap().issues[0].message.contains("too long"));
}

#[test]
fn references_as_they_are_really_written() {
    let schemas = "
components:
  schemas:
    'Page«A B»': {type: string}
    a/b: {type: string}
    Alone: {$defs: {Word: {type: string}}, properties: {p: {definitions: {Inner: {type: string}}}}}
    Alias: {$ref: '#/components/schemas/Holder'}
    Holder: {properties: {p: {type: string, $anchor: here}, q: {type: string, $id: 'urn:q'}}}";
    let references = [
        "#/components/schemas/Page%C2%ABA%20B%C2%BB",
        "#/components/schemas/Page«A B»",
        "#/components/schemas/a~1b",
        "#components/schemas/a~1b",
        "#/definitions/a/b",
        "Page«A B»",
        "#/components/schemas/Alias/properties/p",
        "#here",
        "#/$defs/Word",
        "#/definitions/Inner",
        "urn:q",
    ];
    for reference in references {
        let api = openapi(&(posting(reference) + schemas));
        assert_eq!(api.schemas.shape(body_schema(&api)).types, [JsonType::String], "{reference}: {:?}", api.issues);
    }
}

#[test]
fn a_dangling_or_circular_reference_accepts_anything_and_is_reported() {
    for rest in ["", "x: {$ref: '#/y'}\ny: {$ref: '#/x'}", "x: {$ref: '#/x/x/x'}"] {
        let api = openapi(&(posting("#/x") + rest));
        assert_eq!(api.schemas.is_valid(body_schema(&api), &json!([1]), Direction::Request), Ok(true));
        assert_eq!(api.issues.len(), 1);
    }
}

#[test]
fn a_long_chain_of_schemas_needs_no_deep_stack() {
    let link = |number| format!("s{number}: {{properties: {{next: {{$ref: '#/s{}'}}}}}}\n", (number + 1) % 5000);
    let api = openapi(&(posting("#/s0") + &(0..5000).map(link).collect::<String>()));
    assert_eq!(api.schemas.is_valid(body_schema(&api), &json!({"next": {}}), Direction::Reply), Ok(true));
    let excerpt: serde_json::Value = api.excerpt(&[OperationId(0)]).parse().unwrap();
    assert_eq!(excerpt["components"]["schemas"].as_object().unwrap().len(), 5000);
}

#[test]
fn a_label_that_different_schemas_carry_leads_to_none() {
    let defining = |kind| json!({"$defs": {"Id": {"type": kind}}});
    let issues =
        |other| openapi(&format!("{}x: [{}, {}]", posting("#/$defs/Id"), defining("string"), defining(other))).issues;
    assert_eq!((issues("string").len(), issues("integer").len()), (0, 1));
}

#[test]
fn another_file_may_refer_to_the_entry_files_components_and_extend_them() {
    let entry = posting("#/components/schemas/Pet")
        + "components: {schemas: {Pet: {discriminator: {propertyName: kind}}, Cat: {$ref: 'file:///api/cat.yaml'}}}";
    let files = [("/api/a.yaml", entry.as_str()), ("/api/cat.yaml", "allOf: [{$ref: '#/components/schemas/Pet'}]")];
    let api = load_first(&files, Limits::default()).0.unwrap();
    assert_eq!(api.issues, []);
    assert_eq!(api.schemas.shape(body_schema(&api)).alternatives[0].tag, Some(("kind".to_owned(), json!("Cat"))));
}

#[test]
fn a_redirected_document_starts_from_its_last_address_and_keeps_the_api_on_the_named_host() {
    let entry = posting("word.yaml") + "servers: [{url: ../live}]";
    for (host, api_address) in [("h.test", "http://h.test/v9/live"), ("bucket.test", "http://h.test/live")] {
        let [last, word] = ["api", "word"].map(|name| format!("http://{host}/v9/doc/{name}.yaml"));
        let files = [("http://h.test/api", &*format!("moved to {last}")), (&last, &entry), (&word, "type: string")];
        let api = load_first(&files, Limits::default()).0.unwrap();
        assert_eq!((&api.issues, restest_openapi::base_url(&api, None).unwrap().as_str()), (&vec![], api_address));
    }
}

#[test]
fn a_reference_starts_from_the_nearest_identifier() {
    let schemas = "
openapi: 3.2.0
$self: https://zoo.test/api/main
components:
  schemas:
    Word: {type: string}
    Cage: {$id: parts/cage, $ref: label}
    Label: {$id: 'https://zoo.test/api/parts/label', type: string}
    Pen: {$id: 'urn:pen', $ref: '#/$defs/Own', $defs: {Own: {$anchor: own, type: string}}}
    Tank: {$id: 'urn:tank', $defs: {Own: {$anchor: own, type: integer}}}
    Lax: {$id: lax, $ref: '#/components/schemas/Word'}
    Near: {$id: far/away, $ref: word.yaml}";
    let own_name = ["https://zoo.test/api/main#/components/schemas/Word", "/api/main#/components/schemas/Word"];
    for reference in own_name.into_iter().chain(["parts/cage", "urn:pen", "urn:pen#own", "lax", "far/away"]) {
        let files = [("a.yaml", &*(posting(reference) + schemas)), ("word.yaml", "type: string")];
        let api = load_first(&files, Limits::default()).0.unwrap();
        assert_eq!(api.schemas.shape(body_schema(&api)).types, [JsonType::String], "{reference}: {:?}", api.issues);
    }
}

#[test]
fn each_use_of_a_generic_schema_binds_its_dynamic_anchor() {
    let schemas = "
openapi: 3.1.0
components:
  schemas:
    Both: {properties: {bare: {$ref: '#/components/schemas/Page'}, words: {$ref: '#/components/schemas/Words'},
                        counts: {$ref: '#/components/schemas/Counts'}}}
    Page: {ID page, properties: {next: {$ref: '#/components/schemas/Page'}, first: {$dynamicRef: '#T'}},
           $defs: {T: {$dynamicAnchor: T}}}
    Words: {ID words, $ref: '#/components/schemas/Page', $defs: {T: {$dynamicAnchor: T, type: string}}}
    Counts: {ID counts, $ref: '#/components/schemas/Page', $defs: {T: {$dynamicAnchor: T, type: integer}}}";
    for keyword in ["$id:", "title:"] {
        let text = posting("#/components/schemas/Both") + &schemas.replace("ID", keyword);
        let api = restest_openapi::from_text(&text).unwrap();
        let fits = |value| api.schemas.is_valid(body_schema(&api), &value, Direction::Reply).unwrap();
        assert!(fits(json!({"bare": {"first": true}, "words": {"first": "a"}, "counts": {"next": {"first": 1}}})));
        assert!(!fits(json!({"words": {"first": 1}})) && !fits(json!({"counts": {"next": {"first": "a"}}})));
        assert_eq!(api.issues, []);
    }
}
