//! Internal to restest, with no stable interface: the report's data model.
