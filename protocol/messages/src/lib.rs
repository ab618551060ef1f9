//! Internal to restest, with no stable interface: what the actors say to each other, and how.
