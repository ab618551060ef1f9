use super::*;

group! {
    /// What the run remembers and learns.
    memory: MemorySettings {
        /// Values kept under one name.
        most_values_under_one_name: usize = 20, in 0..=1_000_000;
        /// Names kept. The stalest makes room for a new one.
        most_names: usize = 2000, in 0..=10_000_000;
        /// A longer value is not remembered.
        longest_value_kept: usize = 10_000, in 0..=MANY;
        /// Nothing is remembered from a reply of more bytes than this.
        longest_reply_read: usize = 524_288, in 0..=MANY;
        /// Nothing is remembered from deeper in a reply than this.
        as_deep_as_a_reply_is_read: usize = 6, in 0..=128;
        /// Let `{petId}` take the `id` of a pet that the API returned.
        identifiers_by_resource: bool = true;
        /// Prefer that to a value that is named `petId`.
        identifiers_by_resource_first: bool = true;
        /// The same for `{ids}`. Needs `identifiersByResource`.
        plural_identifiers: bool = true;
        /// The same for `{productName}`. Needs `identifiersByResource`.
        names_by_resource: bool = true;
        /// Remember the values of requests that the API accepted.
        remember_accepted_requests: bool = true;
        /// Create what an operation needs before calling it.
        dependency_graph: bool = true, is ReplyDriven;
        /// Favour the sources of values that have worked.
        score_candidates: bool = true, is ReplyDriven;
        /// Read refusals, and repair the request by what they say.
        learn_from_errors: bool = true, is ReplyDriven;
        /// With a key, never delete, sign out or lock out the user that the run may be signed in as.
        protect_own_identity: bool = true;
        /// Change and delete only what this run created or you supplied. `--disposable` turns it off.
        change_only_what_the_run_made: bool = true;
    }
}
