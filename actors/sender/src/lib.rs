//! Internal to restest, with no stable interface: the actor that sends requests and holds the keys.
