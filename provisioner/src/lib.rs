//! A typed Ironic client and idempotent host operations. It knows no Kubernetes.
//!
//! An operation in [`ops`] is a pure function from a node, as just read, to the [`Next`] thing to
//! do. The caller performs that one [`Call`] with a [`Client`], reads the node again, and asks
//! again. Nothing is remembered in between, so any step may be repeated or cut short.

mod bmc;
mod call;
mod client;
mod deployment;
mod error;
pub mod marks;
pub mod ops;
mod patch;
mod quote;
mod server;
mod tls;
mod transport;

pub use bmc::{Bmc, Credentials, InvalidBmcAddress};
pub use call::{Call, Reply};
pub use client::Client;
pub use deployment::{Checksum, Deployment, ImageSource, PersistentBoot};
pub use error::Error;
pub use ops::{Next, Waiting};
pub use quote::quote;
pub use server::Server;
#[doc(hidden)]
pub use tls::client_config;
pub use tls::{Identity, InvalidTls, Trust};
pub use transport::{Connection, InvalidConnection, Transport, http_transport, root_of};
