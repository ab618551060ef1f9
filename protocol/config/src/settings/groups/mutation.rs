use super::*;

group! {
    /// Requests that break exactly one rule of the document.
    mutation: MutationSettings {
        /// Send such requests. Off turns off every operator below, and the boundary walk's invalid values.
        violations: bool = true;
        /// Leave out a required parameter or property.
        drop_required: bool = true;
        /// Move a required parameter between query, header and cookie.
        wrong_location: bool = true;
        /// Send a value of another type.
        wrong_type: bool = true;
        /// Send null where it is not allowed.
        send_null: bool = true;
        /// Send an empty text, list or object where it is not allowed.
        send_empty: bool = true;
        /// Go one step past a limit.
        outside_a_bound: bool = true;
        /// Go far past a greatest length.
        oversize: bool = true;
        /// Go past what `int32`, `int64` or `float` holds.
        beyond_its_width: bool = true;
        /// Send a value that is not on the list.
        break_an_enumeration: bool = true;
        /// Send a text that the pattern refuses.
        break_a_pattern: bool = true;
        /// Send a near miss of a format, such as 30 February.
        break_a_format: bool = true;
        /// Send a number that is no multiple of `multipleOf`.
        break_a_multiple: bool = true;
        /// Send an item twice where items must be unique.
        repeat_an_item: bool = true;
        /// Send a list without the item that it must contain.
        drop_contained: bool = true;
        /// Go one item past `maxContains`.
        repeat_contained: bool = true;
        /// Add a property to an object that allows no others. Acceptance is a warning.
        add_a_property: bool = true;
        /// Add a property whose name is not allowed.
        break_a_name: bool = true;
        /// Send a property without one that it depends on.
        break_a_dependency: bool = true;
        /// Send a value that `not` rules out.
        send_ruled_out: bool = true;
        /// Send the body as another kind of thing.
        wrong_root: bool = true;
        /// Send a body of no bytes.
        empty_body: bool = true;
        /// Send broken JSON.
        not_json: bool = true;
        /// Send a media type that is not declared.
        wrong_content_type: bool = true;
        /// Accepted requests kept for each operation, to make mutations from.
        accepted_kept: usize = 16, in 1..=100_000;
        /// Characters in an oversized text or number.
        oversized_length: usize = 10_000, in 1..=10_000_000;
        /// Items in an oversized list.
        oversized_items: usize = 1000, in 1..=1_000_000;
        /// Also send wrong types that frameworks convert, such as `"5"` for 5. Acceptance is a warning.
        coercible_values: bool = true;
        /// Try each limit of each value once, from both sides.
        boundary_walk: bool = true, is ReplyDriven;
    }
}
