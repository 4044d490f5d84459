//! The benchmark's yardstick: `bare-axum PORT FILE` answers every read of a node with that file.

use std::net::Ipv4Addr;

use anyhow::bail;
use axum::body::Bytes;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use axum::serve::ListenerExt;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let [_, port, file] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("give a port and a file");
    };
    let reply = ([(CONTENT_TYPE, "application/json")], Bytes::from(std::fs::read(file)?));
    let router = axum::Router::new().route("/v1/nodes/{ident}", get(reply));
    let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port.parse()?)).await?;
    Ok(axum::serve(listener.tap_io(|it| drop(it.set_nodelay(true))), router).await?)
}
