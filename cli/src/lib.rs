//! A REST API tester: give it an OpenAPI document and an address.

mod arguments;
mod commands;
mod console;
mod context;
mod failure;
mod options;
mod out_dir;
mod process;
mod text_file;

#[doc(hidden)]
pub use process::main;
