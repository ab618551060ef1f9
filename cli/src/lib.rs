//! A REST API tester: give it an OpenAPI document and an address.
