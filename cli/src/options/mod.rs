//! Options that mean the same in every command that has them.

mod auth;
mod plan;
mod settings;

pub use auth::AuthOptions;
pub use plan::PlanOptions;
pub use settings::{PROTECTION, SettingsOptions};
