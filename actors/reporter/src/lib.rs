//! Internal to restest, with no stable interface: the actor that counts, prints and writes reports.
