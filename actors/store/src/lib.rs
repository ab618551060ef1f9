//! Internal to restest, with no stable interface: the actor that keeps every exchange in SQLite.
