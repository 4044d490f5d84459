//! What the runner is handed, by an operator in process or by the proxy of a program.

use bytes::Bytes;
use futures::channel::oneshot;
use pyrite_operator::seam::{Failure, Object, Request};
use tower::BoxError;

pub type ClusterReply = Result<Object, Failure>;
pub type HttpReply = Result<http::Response<Bytes>, BoxError>;

/// A request that has left the operator, and where its reply goes.
pub enum Sent {
    Cluster(Request, oneshot::Sender<ClusterReply>),
    Ironic(Box<http::Request<Bytes>>, oneshot::Sender<HttpReply>),
    /// From a program outside to the API server.
    Api(Box<http::Request<Bytes>>, oneshot::Sender<HttpReply>),
}
