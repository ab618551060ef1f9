//! Internal to restest, with no stable interface: settings, plans and dictionaries.

#[derive(Debug, Default)]
pub struct Settings;
#[derive(Debug, Default)]
pub struct Plan;
#[derive(Debug, Default)]
pub struct Dictionaries;
