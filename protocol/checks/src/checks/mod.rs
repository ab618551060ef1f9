//! The checks. To add one, write its file, name it below, and declare its switch among the `checks` settings.

use restest_messages::FaultKind;

use crate::check::Check;

mod connection_dropped;
mod created_not_found;
mod deleted_still_there;
mod forbidden_status;
mod header_off_schema;
mod internal_server_error;
mod invalid_data_accepted;
mod key_not_enforced;
mod list_disagrees;
mod location_leads_nowhere;
mod lost_update;
mod missing_reply_header;
mod no_reply_in_time;
mod not_implemented;
mod other_parents_child;
mod other_server_error;
mod other_users_thing;
mod patch_changes_more;
mod put_not_idempotent;
mod read_changes_state;
mod read_only_taken;
mod refused_write_applied;
mod reply_off_schema;
mod shown_to_other_user;
mod stack_trace;
mod stale_condition;
mod undeclared_content_type;
mod undeclared_status_code;
mod unique_value_twice;
mod user_check;
mod write_not_kept;
mod write_only_shown;
mod written_under_deleted;

/// In the order in which they run: a check keeps quiet about a cause that the one before it has found.
pub static CHECKS: &[&Check] = &[
    &internal_server_error::CHECK,
    &other_server_error::CHECK,
    &not_implemented::CHECK,
    &no_reply_in_time::CHECK,
    &connection_dropped::CHECK,
    &invalid_data_accepted::CHECK,
    &undeclared_status_code::CHECK,
    &forbidden_status::CHECK,
    &undeclared_content_type::CHECK,
    &reply_off_schema::CHECK,
    &write_only_shown::CHECK,
    &missing_reply_header::CHECK,
    &header_off_schema::CHECK,
    &stack_trace::CHECK,
    &created_not_found::CHECK,
    &location_leads_nowhere::CHECK,
    &deleted_still_there::CHECK,
    &written_under_deleted::CHECK,
    &put_not_idempotent::CHECK,
    &read_changes_state::CHECK,
    &refused_write_applied::CHECK,
    &patch_changes_more::CHECK,
    &key_not_enforced::CHECK,
    &other_users_thing::CHECK,
    &write_not_kept::CHECK,
    &read_only_taken::CHECK,
    &list_disagrees::CHECK,
    &other_parents_child::CHECK,
    &shown_to_other_user::CHECK,
    &stale_condition::CHECK,
    &unique_value_twice::CHECK,
    &lost_update::CHECK,
    &user_check::CHECK,
];

/// Every kind of fault that can be found.
pub fn kinds() -> impl Iterator<Item = &'static FaultKind> {
    CHECKS.iter().flat_map(|check| check.kinds)
}

/// By its switch.
pub fn check_named(name: &str) -> Option<&'static Check> {
    CHECKS.iter().copied().find(|check| check.name() == name)
}
