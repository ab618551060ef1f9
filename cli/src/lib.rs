//! A REST API tester: give it an OpenAPI document and an address.
//!
//! [`run`] does what `restest run` does, inside another program.

mod against;
mod arguments;
mod commands;
mod console;
mod context;
mod document;
mod embedded;
mod failure;
mod learning;
mod options;
mod out_dir;
mod patience;
mod process;
mod simulated;
mod testing;
mod text_file;

pub use embedded::{Outcome, run};
#[doc(hidden)]
pub use process::main;
#[doc(hidden)]
pub use simulated::simulate;
