//! Internal to restest, with no stable interface: the actor that turns turns into requests.
