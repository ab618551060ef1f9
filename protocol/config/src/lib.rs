//! Internal to restest, with no stable interface: settings, plans and dictionaries.
