//! What `pyrite sim` has around a simulator: its files, TLS, and an orderly end.

mod connections;
mod state_file;
mod tls;

use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::ServiceExt;
use axum::serve::Listener;
use futures::FutureExt;
use futures::future::{BoxFuture, OptionFuture};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::TcpListener;
use tokio::runtime::{Handle, RuntimeFlavor};
use tokio_rustls::TlsAcceptor;

pub use crate::config_file::{LABS, load_given_keys};
pub use crate::secrets::redact;
pub use crate::shell::Service;
pub use crate::shell::relay::Upstream;
pub use crate::text_file::read as read_text;
pub use crate::world::MODELS;
pub use crate::world::drivers::nearest as nearest_driver;
pub use connections::listen;
pub use pyrite_lab_file::yaml_options;
pub use tls::TlsFiles;

pub(crate) use self::connections::Room;
use self::state_file::StateFile;
use crate::shell::{self, Access, Logins, Site, Token};
use crate::{Error, Simulator, text_file};

/// How long replies that are under way may take at the end.
const DRAIN: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Security {
    pub tls: Option<TlsFiles>,
    pub htpasswd: Option<PathBuf>,
    pub admin_token_file: Option<PathBuf>,
    /// An admin API without a token is meant, wherever it listens.
    pub insecure_admin: bool,
    pub allowed_hosts: Vec<String>,
}

impl Security {
    /// Refuses to open the admin API to other machines by accident.
    pub fn check_addresses(&self, addresses: &[SocketAddr]) -> Result<(), Error> {
        let is_meant = self.admin_token_file.is_some() || self.insecure_admin;
        match addresses.iter().find(|address| !address.ip().to_canonical().is_loopback()) {
            Some(address) if !is_meant => Err(Error::Invalid(format!(
                "anyone who can reach {address} could use the admin API; give --admin-token-file, \
                 or --insecure-admin if that is meant"
            ))),
            _ => Ok(()),
        }
    }
}

pub struct Process {
    site: Arc<Site>,
    access: Access,
    tls: Option<TlsAcceptor>,
    state_file: Option<Arc<StateFile>>,
}

fn read<T>(
    path: Option<&Path>,
    parse: impl Fn(&str) -> Result<T, Error>,
) -> Result<Option<T>, Error> {
    let read =
        |path| text_file::read(path).and_then(|it| parse(&it)).map_err(|it| it.in_file(path));
    path.map(read).transpose()
}

impl Process {
    pub fn new(simulator: &Simulator, security: &Security) -> Result<Self, Error> {
        let mut access = simulator.local_access(&security.allowed_hosts);
        access.token = read(security.admin_token_file.as_deref(), Token::new)?;
        access.logins = read(security.htpasswd.as_deref(), Logins::parse)?;
        let site = simulator.site.clone();
        if access.logins.is_some() && site.main.config().keystone {
            let sentence = "--htpasswd does not go with Keystone: Ironic has one kind of login";
            return Err(Error::Invalid(sentence.to_owned()));
        }
        let tls = security.tls.as_ref().map(TlsFiles::acceptor).transpose()?;
        access.is_secured = tls.is_some();
        Ok(Self { site, access, tls, state_file: None })
    }

    pub fn scheme(&self) -> &'static str {
        if self.tls.is_some() { "https" } else { "http" }
    }

    /// Goes on from the file if it exists, and keeps it up to date while running.
    pub fn keep_state_in(&mut self, path: &Path) -> Result<(), Error> {
        let file = StateFile::open(path, self.site.clone()).map_err(|error| error.in_file(path))?;
        self.state_file = Some(Arc::new(file));
        Ok(())
    }

    /// Serves until `stop`. Whatever a client was told by then is in the state file afterwards.
    ///
    /// Boxed, so that the server is compiled here, and not in the crate that polls it.
    pub fn run(
        self,
        listener: TcpListener,
        bmc_listener: Option<TcpListener>,
        stop: BoxFuture<'static, ()>,
    ) -> BoxFuture<'static, io::Result<()>> {
        self.serve_all(listener, bmc_listener, stop).boxed()
    }

    async fn serve_all(
        self,
        listener: TcpListener,
        bmc_listener: Option<TcpListener>,
        stop: BoxFuture<'static, ()>,
    ) -> io::Result<()> {
        let Self { site, access, tls, state_file } = self;
        let has_workers = Handle::current().runtime_flavor() == RuntimeFlavor::MultiThread;
        site.owner.has_workers.store(has_workers, Ordering::Relaxed);
        let closing = site.clone();
        // Paused requests and streams would never end by themselves.
        let stop = stop.map(move |()| closing.close()).shared();
        let service = shell::service(site.clone(), access);
        let most_files = getrlimit(Resource::Nofile).maximum;
        // Where the system refuses, there is room for fewer connections.
        let _ = setrlimit(Resource::Nofile, Rlimit { current: most_files, maximum: most_files });
        let room = Room::new();
        let listener = room.listener(listener);
        let main = match tls {
            Some(tls) => serve(tls::listener(listener, tls), service, stop.clone().boxed()).boxed(),
            None => serve(listener, service, stop.clone().boxed()).boxed(),
        };
        let bmc =
            |tcp| serve(room.listener(tcp), shell::bmc_service(site.clone()), stop.clone().boxed());
        let served = futures::future::join(main, OptionFuture::from(bmc_listener.map(bmc)));
        let saving = async {
            match &state_file {
                Some(file) => file.follow().await,
                None => std::future::pending().await,
            }
        };
        let served = tokio::select! {
            (main, bmc) = served => main.and(bmc.unwrap_or(Ok(()))),
            () = stop.clone().then(|()| tokio::time::sleep(DRAIN)) => Ok(()),
            never = site.keep_time() => never,
            never = saving => never,
        };
        if let Some(file) = state_file {
            file.save().await?;
        }
        served
    }
}

pub(crate) async fn serve(
    listener: impl Listener<Addr = SocketAddr>,
    service: shell::Service,
    stop: BoxFuture<'static, ()>,
) -> io::Result<()> {
    axum::serve(listener, service.into_make_service()).with_graceful_shutdown(stop).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_is_open_without_a_token_or_the_flag() {
        let with_token = Security { admin_token_file: Some("token".into()), ..Security::default() };
        let meant = Security { insecure_admin: true, ..Security::default() };
        for (address, is_local) in [
            ("127.0.0.1:1", true),
            ("127.8.0.1:1", true),
            ("[::1]:1", true),
            ("[::ffff:127.0.0.1]:1", true),
            ("0.0.0.0:1", false),
            ("[::]:1", false),
            ("192.0.2.1:1", false),
        ] {
            let addresses = ["127.0.0.1:1", address].map(|address| address.parse().unwrap());
            assert_eq!(Security::default().check_addresses(&addresses).is_ok(), is_local);
            assert_eq!(with_token.check_addresses(&addresses), Ok(()));
            assert_eq!(meant.check_addresses(&addresses), Ok(()));
        }
    }
}
