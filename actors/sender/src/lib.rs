//! Internal to restest, with no stable interface: the actor that sends requests and holds the keys.
//!
//! [`Credentials`] go into a [`Client`], which fetches documents and opens a [`Session`] with one API.
//! A session sends single requests, or becomes the run's pool through [`start`].

mod client;
mod credentials;
mod fetch;
mod keys;
mod login;
mod masking;
mod pool;
mod rate;
mod session;
mod small_file;
mod transport;

pub use client::Client;
pub use credentials::Credentials;
pub use fetch::FetchError;
pub use keys::KeyError;
pub use login::LoginError;
pub use masking::Masker;
pub use pool::{Neighbours, start};
pub use session::{Mirror, NotSent, Sending, Session};
pub use transport::{SetupError, SimulatedNetwork};
