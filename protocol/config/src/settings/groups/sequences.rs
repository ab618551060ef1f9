use super::*;

group! {
    /// Series of requests on a thing that the run has just created.
    sequences: SequenceSettings {
        /// Delete it and read it: it must be gone.
        read_after_delete: bool = true;
        /// Delete it twice: no server error.
        delete_twice: bool = true;
        /// Delete it and write below it: the write must be refused.
        write_under_deleted: bool = true;
        /// Put the same body twice: the second must change nothing.
        put_twice: bool = true;
        /// Read it before and after other reads: reading must change nothing.
        safe_get: bool = true;
        /// Create it again: no server error.
        create_twice: bool = true;
        /// Name it with characters that are special in patterns, and work below it: no server error. It needs one of the above.
        odd_parent_name: bool = true;
    }
}

impl SequenceSettings {
    pub fn any_is_on(&self) -> bool {
        self.read_after_delete
            || self.delete_twice
            || self.write_under_deleted
            || self.put_twice
            || self.safe_get
            || self.create_twice
    }
}
