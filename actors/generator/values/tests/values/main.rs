#![allow(clippy::unwrap_used, clippy::panic)]

mod building;
mod mutating;
mod pushing;
mod support;
mod walking;
