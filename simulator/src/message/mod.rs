//! Requests and replies as plain values, which the shell, the world and the API pass around.

mod gate;
mod reply;
mod request;

use http::StatusCode;
use uuid::Uuid;

pub use gate::{check_reserved, depth};
pub use reply::Reply;
pub use request::{Request, Secured, origin};

/// The node that a request or an entry concerns, as far as it is known.
#[derive(Clone, Default)]
pub struct Subject {
    pub name: Option<String>,
    pub uuid: Option<Uuid>,
}

/// What a rule makes of a request's reply.
#[derive(Clone, Copy)]
pub struct Spoil {
    /// `None` drops the connection.
    pub status: Option<StatusCode>,
    pub applied: bool,
}

/// What is to become of the reply to a request that a proxy passes on.
#[derive(Clone, Copy)]
pub struct Passage(pub Option<Spoil>);
