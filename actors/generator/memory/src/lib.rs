//! Internal to restest, with no stable interface: what a run has learned about an API.
