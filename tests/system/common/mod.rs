//! Helpers that need no component, and so serve the tests with and without `components`.

mod authority;

use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufRead, AsyncBufReadExt};
use tokio::process::Child;

pub use self::authority::{Authority, Issued};

/// Lets in `zoë`, with `pässword`.
pub const HTPASSWD: &str = "zoë:$2y$04$WxpxO20skt.IRZhqeKcpQO.4oR5tV5enYXOZsy0efakcbXkAG9dZK";

/// How long a wait lasts before its test fails. It is generous, because no test is about speed.
/// Real Ironic works on ten deployments at once, so each takes a minute even on idle cores.
pub fn patience() -> Duration {
    Duration::from_secs(if std::env::var_os("PYRITE_TEST_IRONIC").is_some() { 360 } else { 120 })
}

/// Asks until there is an answer, for the few conditions that no watch covers.
pub async fn eventually<T>(what: &str, mut ask: impl AsyncFnMut() -> Option<T>) -> T {
    let mut turns = tokio::time::interval(Duration::from_millis(25));
    turns.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    let asking = async {
        loop {
            turns.tick().await;
            if let Some(answer) = ask().await {
                return answer;
            }
        }
    };
    tokio::time::timeout(patience(), asking).await.unwrap_or_else(|_| panic!("never saw {what}"))
}

pub async fn status(request: reqwest::RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

pub fn pid_of(child: &Child) -> Pid {
    let id = child.id().expect("the process is running");
    Pid::from_raw(id.try_into().unwrap()).unwrap()
}

pub fn send_signal(child: &Child, signal: Signal) {
    kill_process(pid_of(child), signal).unwrap();
}

/// The URL that a simulator prints first, once it is ready.
pub async fn listening_url(stdout: impl AsyncBufRead + Unpin) -> String {
    rest_of_line(stdout, "listening on ").await
}

/// Reads a simulator's next line, which must begin with `start`.
pub async fn rest_of_line(stdout: impl AsyncBufRead + Unpin, start: &str) -> String {
    let mut lines = stdout.lines();
    let line = tokio::time::timeout(patience(), lines.next_line()).await.unwrap().unwrap();
    let line = line.expect("the simulator ended before it was ready");
    line.strip_prefix(start).unwrap_or_else(|| panic!("{line:?} lacks {start:?}")).to_owned()
}
