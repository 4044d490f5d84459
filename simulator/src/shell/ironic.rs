//! Carries requests for Ironic into a world, and its replies out.

use std::io;

use axum::body::{Body, Bytes};
use axum::response::Response;
use http::StatusCode;

use super::Hosted;
use super::bodies::{self, Budget};
use crate::message::{Reply, Request};
use crate::refusal::Refusal;

/// A body is read even without a login, so that the connection can go on.
const MAX_DENIED_BODY: usize = 1 << 20;

/// Among a response's extensions, it says that the client gets none.
#[derive(Clone, Copy)]
pub struct Dropped;

pub async fn serve(
    world: Hosted,
    budget: &Budget,
    request: axum::extract::Request,
    denial: Option<Refusal>,
) -> Response {
    let (head, body) = request.into_parts();
    let body = budget.read(body, if denial.is_some() { MAX_DENIED_BODY } else { bodies::LARGEST });
    let mut request = match body.await {
        Ok(received) => Request::new(&head, Ok(&received.bytes)),
        Err(refusal) => Request::new(&head, Err(refusal)),
    };
    request.denial = denial;
    let answer = world.answer(request).await;
    let status = answer.as_ref().map(|reply| reply.status.as_u16());
    tracing::debug!(method = %head.method, path = head.uri.path(), status);
    respond(answer)
}

pub fn respond(answer: Option<Reply>) -> Response {
    let Some(Reply { status, headers, body, .. }) = answer else { return hang_up() };
    let mut response = Response::new(Body::from(body));
    (*response.status_mut(), *response.headers_mut()) = (status, headers);
    response
}

/// A body that fails at once makes the server close the connection before it has sent anything.
fn hang_up() -> Response {
    let error = io::Error::new(io::ErrorKind::ConnectionReset, "the connection was dropped");
    let mut response =
        Response::new(Body::from_stream(futures::stream::iter([Err::<Bytes, _>(error)])));
    *response.status_mut() = StatusCode::BAD_GATEWAY;
    response.extensions_mut().insert(Dropped);
    response
}
