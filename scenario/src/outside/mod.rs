//! A program that runs as a process of its own, on a real API server.
//!
//! The runner is that of a run in process. A proxy hands it the program's requests, so it lands
//! them one at a time, and the embedded cluster mirrors the real one for the judge.

mod activity;
mod api_server;
mod nudges;
mod program;
mod proxy;
mod route;
mod watches;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use pyrite_simulator::process::TlsFiles;
use tokio::runtime::Runtime;

pub(crate) use self::api_server::ApiServer;
pub(crate) use self::nudges::{Nudges, Round};
pub(crate) use self::program::Program;
pub(crate) use self::proxy::Make;
pub(crate) use self::route::{Route, status};
use crate::kubernetes::Kubernetes;

/// What the program under test is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It manages hosts.
    Operator,
    /// It works on top of hosts, with pyrite's operator below it.
    Controller,
}

/// What a run adds to the program's command.
pub struct Launch {
    pub variables: Vec<(&'static str, String)>,
    pub flags: Vec<String>,
    /// The file to append its output to.
    pub log: PathBuf,
}

/// Dropping it kills the program, and returns once that is gone.
pub trait Running {
    /// The process, or one above it.
    fn id(&self) -> u32;
    fn has_ended(&mut self) -> bool;
}

pub type Launcher = Box<dyn Fn(&Launch) -> Result<Box<dyn Running>, String> + Send + Sync>;

pub struct Setup {
    pub role: Role,
    pub launcher: Launcher,
    /// The API server, with the CRDs and without hosts.
    pub cluster: kube::Config,
    /// A private folder, for the program's kubeconfig and its log.
    pub folder: PathBuf,
    /// The proxy's certificate, and the file of the authority that has signed it.
    pub tls: TlsFiles,
    pub authority: PathBuf,
    pub nudge: bool,
    /// How long a wait goes on with nothing new.
    pub timeout: Option<Duration>,
    /// Take it for another operator, even if it is pyrite's.
    pub is_foreign: bool,
    /// Once it is set, the present run ends and clears up.
    pub interrupted: Arc<AtomicBool>,
}

/// What outlasts a run.
pub(crate) struct Rig {
    pub setup: Setup,
    cluster: Kubernetes,
    runtime: Runtime,
}

/// How the program's time is dealt with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pace {
    /// Ironic's clock jumps, and nudges stand in for the program's timers.
    Nudged,
    /// Ironic's clock jumps, and the program's timers are waited for.
    Patient,
    RealTime,
}

impl Rig {
    pub fn new(setup: Setup) -> Result<Self, String> {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.map_err(|error| error.to_string())?;
        let cluster = runtime.block_on(async { Kubernetes::new(setup.cluster.clone()) })?;
        Ok(Self { setup, cluster, runtime })
    }
}
