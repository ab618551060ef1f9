#![allow(clippy::unwrap_used, clippy::panic)]

mod building;
mod mutating;
mod pushing;
mod resending;
mod support;
mod walking;
