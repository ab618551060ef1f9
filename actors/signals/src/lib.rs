//! Internal to restest, with no stable interface: the actor that turns signals into a stop.
