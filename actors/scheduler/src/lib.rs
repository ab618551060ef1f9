//! Internal to restest, with no stable interface: the actor that decides when to send, and when to stop.
