//! `journal --follow`

use std::io::{BufRead, ErrorKind, Write};
use std::os::fd::AsFd;

use anyhow::anyhow;
use reqwest::header::ACCEPT;
use serde_json::Value;
use tokio::io::Interest;
use tokio::net::unix::pipe;

use super::call::Call;
use super::client::Client;
use super::show;
use super::view::View;
use crate::{Failure, printable_json};

pub async fn journal(client: &Client, call: &Call, view: &View, json: bool) -> Result<(), Failure> {
    tokio::select! {
        ended = print_entries(client, call, view, json) => ended,
        () = reader_gone() => Ok(()),
    }
}

async fn print_entries(
    client: &Client,
    call: &Call,
    view: &View,
    json: bool,
) -> Result<(), Failure> {
    let request = client.request(call).map_err(Failure::Usage)?;
    let mut stream = client.send(request.header(ACCEPT, "text/event-stream")).await?;
    let mut unread = Vec::new();
    while let Ok(Some(chunk)) = stream.chunk().await {
        unread.extend_from_slice(&chunk);
        let whole = unread.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
        let mut text = String::new();
        // The simulator puts each entry on one `data` line.
        for line in unread.drain(..whole).as_slice().lines().map_while(Result::ok) {
            let Some(data) = line.strip_prefix("data:") else { continue };
            let entry: Value =
                serde_json::from_str(data).map_err(|_| client.stranger("with no JSON"))?;
            if view.admits_entry(&entry) {
                text += &if json { printable_json(data.trim()) } else { show::entry(&entry) };
                text.push('\n');
            }
        }
        match std::io::stdout().write_all(text.as_bytes()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(()),
            written => written.map_err(|error| Failure::Run(error.into()))?,
        }
    }
    let address = client.address();
    Err(Failure::Run(anyhow!("the journal has ended: {address} stopped, or removed the sandbox")))
}

/// Ends when the pipe's reader has left, so that `| grep -m1` need not wait for one more entry.
async fn reader_gone() {
    let output = std::io::stdout().as_fd().try_clone_to_owned();
    // The checked form would make the pipe non-blocking, for our own writes too.
    if let Ok(pipe) = output.and_then(pipe::Sender::from_owned_fd_unchecked)
        && pipe.ready(Interest::ERROR).await.is_ok()
    {
        return;
    }
    std::future::pending().await
}
