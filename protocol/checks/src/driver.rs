//! What the generator does for a script.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use restest_case::{Interaction, TestCase};
use restest_openapi::OperationId;
use restest_schema::SchemaId;
use serde_json::Value;

/// Nothing else in the run changes what a script's requests make.
pub trait Driver: Send + Sync {
    /// The request most likely to be accepted. A creation gets fresh names.
    fn best_guess(&self, operation: OperationId) -> Option<TestCase>;

    /// The best guess, aimed at the thing that `creation` made or at something below it.
    fn aimed_at(&self, operation: OperationId, creation: &Interaction) -> Option<TestCase>;

    /// A value that fits the schema of the field `name`.
    fn invent(&self, name: &str, schema: SchemaId) -> Option<Value>;

    /// Lower-case letters, drawn at random.
    fn word(&self, length: usize) -> String;

    /// The same request, with new values where they must be unique.
    fn renewed(&self, case: &TestCase) -> TestCase;

    /// Waits as long as a store may take to show a write.
    fn be_patient(&self) -> BoxFuture<'_, ()>;

    /// Sends them at the same moment. None if one may not or could not be sent.
    fn send(&self, cases: Vec<TestCase>) -> BoxFuture<'_, Option<Vec<Arc<Interaction>>>>;
}
