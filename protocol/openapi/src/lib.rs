//! Internal to restest, with no stable interface: API documents in one model.
