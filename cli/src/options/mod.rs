//! Options that mean the same in every command that has them.

mod auth;
mod hooks;
mod overlays;
mod plan;
mod settings;

pub use auth::AuthOptions;
pub use hooks::HookOptions;
pub use overlays::OverlayOptions;
pub use plan::PlanOptions;
pub use settings::{PROTECTION, SettingsOptions};
