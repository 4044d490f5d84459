//! Reading the bodies of requests for Ironic, within a budget that all clients share.

use axum::body::Body;
use futures::StreamExt;
use http::StatusCode;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::refusal::{Origin, Refusable, Refusal};

/// Config drives run to megabytes.
pub const LARGEST: usize = 64 << 20;
/// This much of each body is outside the budget, so that no client can shut out ordinary ones.
const ORDINARY: usize = 64 << 10;
const BUDGET_MIB: usize = 256;

/// Bytes count as they arrive, so a client takes no room by announcing them.
pub struct Budget(Semaphore);

pub struct Received<'a> {
    pub bytes: Vec<u8>,
    _room: Vec<SemaphorePermit<'a>>,
}

impl Default for Budget {
    fn default() -> Self {
        Self(Semaphore::new(BUDGET_MIB << 20))
    }
}

impl Budget {
    pub async fn read(&self, body: Body, most: usize) -> Refusable<Received<'_>> {
        let refusal = |status, sentence| Refusal { status, sentence, origin: Origin::Gate };
        let unread = || {
            let sentence = format!("The body is cut short, or larger than {} MiB.", most >> 20);
            refusal(StatusCode::PAYLOAD_TOO_LARGE, sentence)
        };
        let crowded = || {
            let sentence =
                format!("Other bodies fill the simulator's {BUDGET_MIB} MiB; try again.");
            refusal(StatusCode::SERVICE_UNAVAILABLE, sentence)
        };
        let (mut chunks, mut bytes, mut room) = (body.into_data_stream(), Vec::new(), Vec::new());
        while let Some(chunk) = chunks.next().await {
            let chunk =
                chunk.ok().filter(|it| bytes.len() + it.len() <= most).ok_or_else(unread)?;
            bytes.extend_from_slice(&chunk);
            while bytes.len() > (room.len() + 1) * ORDINARY {
                room.push(self.0.try_acquire_many(ORDINARY as u32).map_err(|_| crowded())?);
            }
        }
        Ok(Received { bytes, _room: room })
    }
}

/// What a handler leaves unread of a body. The connection would be closed over it, under the
/// client's next request.
pub struct Rest(
    std::sync::Arc<parking_lot::Mutex<futures::stream::Fuse<axum::body::BodyDataStream>>>,
);

impl Rest {
    const MOST_BYTES: usize = 2 << 20;

    pub fn of(request: &mut axum::extract::Request) -> Option<Self> {
        if axum::body::HttpBody::is_end_stream(request.body()) {
            return None;
        }
        let chunks = std::mem::take(request.body_mut()).into_data_stream().fuse();
        let rest = Self(std::sync::Arc::new(chunks.into()));
        *request.body_mut() = Body::from_stream(Self(rest.0.clone()).chunks());
        Some(rest)
    }

    fn chunks(self) -> impl futures::Stream<Item = Result<axum::body::Bytes, axum::Error>> {
        futures::stream::poll_fn(move |context| self.0.lock().poll_next_unpin(context))
    }

    pub async fn discard(self) {
        drop(axum::body::to_bytes(Body::from_stream(self.chunks()), Self::MOST_BYTES).await);
    }
}
