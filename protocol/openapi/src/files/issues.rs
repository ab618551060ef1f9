//! Collecting document issues. Their places are worked out at the end, in one walk over each file.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use restest_schema::Located;
use serde_json::Value;

use super::{File, escaped_key};
use crate::{DocumentIssue, Effect};

/// Each holds its whole place and its operation's name, so together they could far outgrow the document.
const MOST_ISSUES: usize = 1_000;

#[derive(Default)]
pub(crate) struct Issues<'d> {
    found: RefCell<Vec<(Located<'d>, DocumentIssue)>>,
    seen: RefCell<HashSet<(*const Value, String)>>,
    operation: RefCell<Option<String>>,
}

impl<'d> Issues<'d> {
    /// Names the operation that further issues are met in.
    pub fn enter(&self, operation: Option<&str>) {
        self.operation.replace(operation.map(str::to_owned));
    }

    /// A part that many operations share is reported once.
    pub fn add(&self, at: Located<'d>, effect: Effect, message: String) {
        if self.seen.borrow_mut().insert((at.value, message.clone())) && self.found.borrow().len() < MOST_ISSUES {
            let operation = self.operation.borrow().clone();
            self.found.borrow_mut().push((at, DocumentIssue { location: String::new(), message, operation, effect }));
        }
    }

    pub fn places(&self) -> Vec<Located<'d>> {
        self.found.borrow().iter().map(|(at, _)| *at).collect()
    }

    /// `ways` holds the keys that lead to each of [`Self::places`].
    pub fn finish(&self, files: &boxcar::Vec<File>, ways: &HashMap<*const Value, Vec<String>>) -> Vec<DocumentIssue> {
        let repeated = files.iter().flat_map(|(_, file)| {
            let message = "the key is repeated, and only the last one counts";
            file.decoded.repeated_keys.iter().map(|pointer| about_a_file(file, pointer, message.to_owned()))
        });
        let placed = self.found.take().into_iter().map(|(at, issue)| {
            let keys = ways.get(&std::ptr::from_ref(at.value)).into_iter().flatten();
            let pointer: String = keys.map(|key| format!("/{}", escaped_key(key))).collect();
            DocumentIssue { location: format!("{}#{pointer}", files[at.file].source), ..issue }
        });
        let unlisted = self.seen.borrow().len().saturating_sub(MOST_ISSUES);
        let rest = (unlisted > 0).then(|| {
            about_a_file(
                &files[0],
                "",
                format!("only the first {MOST_ISSUES} issues are listed, and not {unlisted} more"),
            )
        });
        repeated.chain(placed).chain(rest).collect()
    }
}

fn about_a_file(file: &File, pointer: &str, message: String) -> DocumentIssue {
    DocumentIssue { location: format!("{}#{pointer}", file.source), message, operation: None, effect: Effect::Document }
}
