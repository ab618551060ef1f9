//! Internal to restest, with no stable interface: the actor that checks replies.
