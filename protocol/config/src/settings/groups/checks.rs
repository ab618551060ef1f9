use super::*;

group! {
    /// What counts as a fault, and what fails a run.
    checks: CheckSettings {
        /// A 500 is an error.
        internal_server_error: bool = true;
        /// A 5xx other than 500 and 501 is an error.
        other_server_error: bool = true;
        /// A body that is not of the declared shape is a warning.
        reply_off_schema: bool = true;
        /// A 501 from a declared operation is a warning.
        not_implemented: bool = true;
        /// A 2xx to a request that the document forbids is an error.
        invalid_data_accepted: bool = true;
        /// A connection without a reply in time is an error.
        no_reply_in_time: bool = true;
        /// A status below 500 that is not declared is a warning.
        undeclared_status_code: bool = true;
        /// A body in a media type that is not declared is a warning.
        undeclared_content_type: bool = true;
        /// A connection that is closed without a reply is a warning.
        connection_dropped: bool = true;
        /// A status that HTTP rules out for the request, such as 201 for a GET, is a warning.
        forbidden_status: bool = true;
        /// A reply without a header that is declared as required is a warning.
        missing_reply_header: bool = true;
        /// A reply's header that does not fit its declared schema is a warning.
        header_off_schema: bool = true;
        /// A reply that shows the value of a `writeOnly` property is a warning.
        write_only_shown: bool = true;
        /// A stack trace in an error reply is a warning.
        stack_trace: bool = true;
        /// A 404 for a thing that was just created is a warning.
        created_not_found: bool = true;
        /// A 404 at the `Location` of a creation is a warning.
        location_leads_nowhere: bool = true;
        /// A thing that can be read, unchanged, after its deletion is a warning.
        deleted_still_there: bool = true;
        /// A 2xx to a write below a deleted thing is a warning.
        written_under_deleted: bool = true;
        /// A PUT that changes a thing again when it is repeated is a warning.
        put_not_idempotent: bool = true;
        /// A thing that changes by being read is a warning.
        read_changes_state: bool = true;
        /// A write that is refused and still takes effect is a warning.
        refused_write_applied: bool = true;
        /// A patch that clears what it does not mention is a warning.
        patch_changes_more: bool = true;
        /// A 2xx without the key that the document demands is a warning, and with `--auth-file` an error.
        key_not_enforced: bool = true;
        /// A change to another user's unreadable thing is a warning, and with `--auth-file` an error.
        other_users_thing: bool = true;
        /// A value that a write accepted and a read does not show is an error or a warning.
        write_not_kept: bool = true;
        /// A read-only field that a client can set is an error.
        read_only_taken: bool = true;
        /// A list that contradicts the things, or its own filter, sort, pages, limit or total, is an error or a warning.
        list_disagrees: bool = true;
        /// A child that can be read, changed or deleted through another parent is an error.
        other_parents_child: bool = true;
        /// What a user is refused in one place and gets in another is a warning, and with `--auth-file` may be an error.
        shown_to_other_user: bool = true;
        /// A write that succeeds with an old `If-Match` is an error.
        stale_condition_accepted: bool = true;
        /// Two simultaneous creations of a unique value that both succeed are an error.
        unique_value_twice: bool = true;
        /// A patch that a simultaneous patch of another field undoes is an error.
        lost_update: bool = true;
        /// A failed check of `--hooks` is an error.
        user_check: bool = true;
        /// How long a store may take to show a write. A repeat waits this long before it calls something missing.
        patience: Duration = seconds(2);
        /// Warnings give exit code 1, as errors do.
        fail_on_warnings: bool = false;
        /// Exit with 3 when a smaller share of the allowed operations answered 2xx.
        least_share_reached: f64 = 0.0, in CHANCE;
    }
}
