use super::*;

group! {
    /// How the API's document is read.
    document: DocumentSettings {
        /// The longest time for fetching a document from an address.
        fetch_timeout: Duration = seconds(10), in WAIT;
        /// A longer document is refused.
        most_bytes_read: usize = 67_108_864, in 1..=MANY;
        /// Let a document that was read from a file refer to http(s) addresses.
        fetch_references: bool = false;
    }
}
