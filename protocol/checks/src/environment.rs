//! Failures that the test's surroundings may have caused: its own load, or a server without a network.

use restest_case::Interaction;

use crate::signature::message_of;

const OF_NO_NETWORK: &[&str] = &[
    "no such host",
    "dial tcp: lookup",
    "name or service not known",
    "name resolution",
    "nodename nor servname",
    "resolve host",
    "getaddrinfo",
    "enotfound",
    "eai_again",
    "unknownhost",
    "network is unreachable",
    "no route to host",
];

const OF_LOAD: &[&str] = &[
    "is locked",
    "sqlite_busy",
    "too many connections",
    "too many clients",
    "too many open files",
    "connection pool",
    "queuepool",
    "connection is not available",
    "lock wait timeout",
    "deadline exceeded",
];

fn says_any(message: &str, phrases: &[&str]) -> bool {
    let message = message.to_ascii_lowercase();
    phrases.iter().any(|phrase| message.contains(phrase))
}

pub(crate) fn tells_of_no_network(message: &str) -> bool {
    says_any(message, OF_NO_NETWORK)
}

/// Whether a busy server fails like this. Only sending the request alone can tell.
pub fn may_be_of_load(exchange: &Interaction) -> bool {
    exchange.looks_away() || exchange.reply().is_some_and(|it| it.status == 500 && says_any(&message_of(it), OF_LOAD))
}
