//! Internal to restest, with no stable interface: JSON Schema in one dialect.
