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
        /// Warnings give exit code 1, as errors do.
        fail_on_warnings: bool = false;
        /// Exit with 3 when a smaller share of the allowed operations answered 2xx.
        least_share_reached: f64 = 0.0, in CHANCE;
    }
}
