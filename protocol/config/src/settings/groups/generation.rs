use super::*;

group! {
    /// How values are invented.
    generation: GenerationSettings {
        /// Deeper than this, only required parts are built.
        optional_nesting_depth: usize = 4, in 0..=64;
        /// Nothing is built deeper than this.
        hard_nesting_depth: usize = 8, in 1..=64;
        /// The usual greatest length of a text.
        usual_longest_string: usize = 64, in 1..=10_000_000;
        /// A text that must be longer than this is not built.
        longest_string: usize = 10_000, in 1..=10_000_000;
        /// The usual greatest length of a list.
        usual_most_items: usize = 4, in 1..=100_000;
        /// A list that must be longer than this is not built.
        most_items: usize = 100, in 1..=100_000;
        /// How far `*` and `+` run in a pattern.
        usual_repetitions: usize = 8, in 1..=10_000;
        /// Where a number with no minimum starts.
        lowest_number: f64 = 0.0;
        /// How far above its start a number with no maximum goes.
        room_above_it: f64 = 1000.0, in 0.0..;
        /// Decimal places of a number that need not be whole.
        decimal_places: usize = 2, in 0..=100;
        /// The chance that an optional property is sent.
        optional_property_chance: f64 = 0.8, in CHANCE;
        /// The chance that an optional body is sent. GET and HEAD get none.
        optional_body_chance: f64 = 0.9, in CHANCE;
        /// Draw the number of optional parameters first, favouring few. Off: each by `optionalBodyChance`.
        optional_parameters_by_size: bool = true;
        /// The chance of one more optional parameter.
        optional_parameter_continue_chance: f64 = 0.5, in CHANCE;
        /// A value that may be null is null once in this many times. 0 is never.
        null_in_one_in: usize = 8, in 0..=MANY;
        /// Tries for an item that differs from the others of its list.
        unique_attempts: usize = 8, in 1..=10_000;
        /// Tries for a value that HTTP can carry.
        sendable_attempts: usize = 8, in 1..=10_000;
        /// Tries for a body that its media type can carry.
        writable_body_attempts: usize = 8, in 1..=10_000;
        /// Tries for a changed value in an object that the API returned.
        changed_value_attempts: usize = 4, in 1..=10_000;
        /// Give a name or description that implies a kind of value, such as an e-mail address, one of that kind.
        implied_formats: bool = true;
        /// The chance that it gets one.
        implied_format_chance: f64 = 0.5, in CHANCE;
        /// Never send `_links` or `_embedded`.
        omit_hal_properties: bool = true;
        /// Sometimes invent a POST body afresh, identifiers aside, to avoid "already exists".
        fresh_where_made: bool = true;
        /// The chance of that.
        fresh_where_made_chance: f64 = 0.3, in CHANCE;
    }
}
