//! Carries requests for Ironic into a world, and its replies out.

use std::io;

use axum::body::{Body, Bytes};
use axum::response::Response;
use http::StatusCode;

use super::Hosted;
use crate::api::{Reply, Request};
use crate::refusal::{Origin, Refusal};

/// Config drives run to megabytes.
const MAX_BODY: usize = 64 << 20;

pub async fn serve(world: Hosted, request: axum::extract::Request) -> Response {
    let (head, body) = request.into_parts();
    let body = axum::body::to_bytes(body, MAX_BODY).await;
    let body = body.as_deref().map_err(|_| {
        let sentence = format!("The body is cut short, or larger than {} MiB.", MAX_BODY >> 20);
        Refusal { status: StatusCode::PAYLOAD_TOO_LARGE, sentence, origin: Origin::Gate }
    });
    let answer = world.answer(Request::new(&head, body)).await;
    let status = answer.as_ref().map(|reply| reply.status.as_u16());
    tracing::debug!(method = %head.method, path = head.uri.path(), status);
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
    response
}
