//! The program under test, for the length of one run: starting it, hearing it, and killing it.

use std::io::{Read, Seek, SeekFrom};
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use axum::serve::ListenerExt;
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use pyrite_operator::seam::Kind;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::activity::is_computing;
use super::proxy::{Make, Proxy, Traffic};
use super::{Launch, Rig, Role, Running};
use crate::cluster::Embedded;
use crate::file::Scenario;
use crate::promises::terms::SHARD;
use crate::sent::Sent;

/// A program that has been silent for so long, and is not computing, is waiting for something.
const PAUSE: Duration = Duration::from_millis(4);
/// One that computes for so long without a word is not working towards one.
const LONGEST_THOUGHT: Duration = Duration::from_secs(2);
/// A new watch first gets what has happened since its list, and a nudge must not overtake that.
const WARM_UP: Duration = Duration::from_millis(30);
/// client-go looks only ten times a second whether a new watch has filled its cache.
const CACHE_FILLS_IN: Duration = Duration::from_millis(250);
/// Unless a time-out is given.
const MUST_WATCH_IN: Duration = Duration::from_secs(30);
const SOONEST_OVERDUE: Duration = Duration::from_secs(10);
/// How often a long wait looks whether the program still lives.
const CHECK_EVERY: Duration = Duration::from_millis(100);
const LOG_BYTES_KEPT: u64 = 64 << 10;

pub struct Program {
    rig: Arc<Rig>,
    proxy: Arc<Proxy>,
    launch: Launch,
    running: Option<Box<dyn Running>>,
    _listeners: JoinSet<std::io::Result<()>>,
    /// Since when it is expected to begin this many watches.
    awaited: Option<(Instant, usize)>,
    has_watched: bool,
    /// When it was last found idle.
    idle: Option<Instant>,
    /// How much of the cluster's history the watches know to expect.
    announced: usize,
    pub is_stalled: bool,
}

/// The scenario's settings, as baremetal-operator takes them.
fn configure(launch: &mut Launch, scenario: &Scenario, ironic: u16) {
    let (options, variables) = (&scenario.operator, &mut launch.variables);
    variables.push(("IRONIC_ENDPOINT", format!("http://127.0.0.1:{ironic}/v1/")));
    // It would win over the endpoint, and may lead to a real Ironic.
    variables.push(("IRONIC_NAME", String::new()));
    // With these the operator would build the agent's image itself.
    let has_images = options.agent_images || !options.build_preprov_image;
    for (name, end) in [
        ("DEPLOY_KERNEL_URL", "kernel"),
        ("DEPLOY_RAMDISK_URL", "initramfs"),
        ("DEPLOY_ISO_URL", "iso"),
    ] {
        let url = has_images.then(|| format!("http://images.test/agent.{end}"));
        variables.push((name, url.unwrap_or_default()));
    }
    variables.extend(options.provisioning_limit.map(|it| ("PROVISIONING_LIMIT", it.to_string())));
    if let Some(shard) = &options.shard {
        let selector = format!("{SHARD}={shard}");
        variables.extend([("PYRITE_SHARD", shard.clone()), ("PYRITE_HOST_SELECTOR", selector)]);
    }
    let switches = [
        (options.build_preprov_image, "--build-preprov-image"),
        (options.host_claims, "--hostclaims"),
        (scenario.has_pools(), "--enable-machines"),
    ];
    launch.flags.extend(switches.into_iter().filter(|it| it.0).map(|it| it.1.to_owned()));
    let retries = options.max_provisioning_retries;
    launch.flags.extend(retries.map(|it| format!("--max-provisioning-retries={it}")));
}

impl Program {
    pub fn start(rig: &Arc<Rig>, scenario: &Scenario) -> Result<Self, String> {
        let mut program = Self::prepare(rig, scenario)
            .map_err(|error| format!("cannot set up the program's proxy: {error}"))?;
        program.restart()?;
        Ok(program)
    }

    fn prepare(rig: &Arc<Rig>, scenario: &Scenario) -> Result<Self, tower::BoxError> {
        let (setup, _context) = (&rig.setup, rig.runtime.enter());
        let mut secret = [0; 24];
        aws_lc_rs::rand::fill(&mut secret)?;
        let token = BASE64_URL_SAFE_NO_PAD.encode(secret);
        let proxy = Proxy::new(rig.cluster.seam.client(), &token);
        let mut listeners = JoinSet::new();
        let bind = || {
            let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
            listener.set_nonblocking(true)?;
            std::io::Result::Ok((listener.local_addr()?.port(), TcpListener::from_std(listener)?))
        };

        let (port, listener) = bind()?;
        let listener = setup.tls.listener(listener)?;
        listeners.spawn(axum::serve(listener, proxy.kubernetes()).into_future());
        let authority = BASE64_STANDARD.encode(std::fs::read(&setup.authority)?);
        let server = format!("https://127.0.0.1:{port}");
        let cluster = json!({"server": server, "certificate-authority-data": authority});
        let kubeconfig = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "pyrite",
            "clusters": [{"name": "pyrite", "cluster": cluster}],
            "users": [{"name": "pyrite", "user": {"token": token}}],
            "contexts": [{"name": "pyrite", "context": {"cluster": "pyrite", "user": "pyrite"}}],
        });
        let (file, log) =
            (setup.folder.join("program.kubeconfig"), setup.folder.join("program.log"));
        std::fs::write(&file, kubeconfig.to_string())?;
        std::fs::write(&log, "")?;
        let variables = vec![("KUBECONFIG", file.display().to_string())];
        let mut launch = Launch { variables, flags: Vec::new(), log };

        if setup.role == Role::Operator {
            let (port, listener) = bind()?;
            let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
            listeners.spawn(axum::serve(listener, proxy.ironic()).into_future());
            configure(&mut launch, scenario, port);
        }
        let (running, awaited, has_watched, idle, announced, is_stalled) = Default::default();
        Ok(Self {
            rig: Arc::clone(rig),
            proxy,
            launch,
            running,
            _listeners: listeners,
            awaited,
            has_watched,
            idle,
            announced,
            is_stalled,
        })
    }

    pub fn role(&self) -> Role {
        self.rig.setup.role
    }

    pub fn make(&self) -> Make {
        self.proxy.traffic.lock().make
    }

    /// Gives the requests that it had sent.
    pub fn kill(&mut self) -> Vec<Sent> {
        self.running = None;
        self.let_proxy_work();
        let mut traffic = self.proxy.stir();
        traffic.watches.clear();
        std::mem::take(&mut traffic.sent)
    }

    pub fn restart(&mut self) -> Result<(), String> {
        self.running = Some((self.rig.setup.launcher)(&self.launch)?);
        self.awaited = Some((Instant::now(), 1));
        Ok(())
    }

    /// The flags of the scenario's settings, if it has ended without having watched.
    pub fn refused_flags(&self) -> Option<String> {
        let is_refused = !self.has_watched && self.running.is_none();
        Some(self.launch.flags.join(" ")).filter(|flags| is_refused && !flags.is_empty())
    }

    /// The end of all that it has printed in this run.
    pub fn log(&self) -> Vec<String> {
        let mut end = Vec::new();
        let start = std::fs::File::open(&self.launch.log).and_then(|mut file| {
            let start = file.metadata()?.len().saturating_sub(LOG_BYTES_KEPT);
            file.seek(SeekFrom::Start(start))?;
            file.read_to_end(&mut end).map(|_| start)
        });
        let cut_lines = usize::from(start.is_ok_and(|start| start > 0));
        String::from_utf8_lossy(&end).lines().skip(cut_lines).map(String::from).collect()
    }

    /// Lets the watches show all that has happened, and gives the requests that have come. So a
    /// cache is stale only when a scenario stalls it, and not by chance.
    pub fn exchange(&mut self, cluster: &Embedded) -> Vec<Sent> {
        let (history, mut traffic) = (cluster.history(), self.proxy.traffic.lock());
        traffic.watches.retain(|_, watch| !watch.is_closed());
        for change in &history[std::mem::replace(&mut self.announced, history.len())..] {
            traffic.watches.values_mut().for_each(|watch| watch.expect(change));
        }
        if !self.is_stalled {
            while traffic.watches.values().any(|watch| watch.lags()) {
                self.proxy.news.wait_for(&mut traffic, PAUSE);
            }
            if traffic.watches.values().any(|watch| watch.has_frames()) {
                traffic.stirred = Instant::now();
            }
            traffic.watches.values_mut().for_each(|watch| watch.deliver());
        }
        std::mem::take(&mut traffic.sent)
    }

    /// Returns once it has taken in all that has happened. What it sends meanwhile stays queued.
    pub fn catch_up(&mut self, cluster: &Embedded) -> Result<(), String> {
        // It has yet to list, so what a story does after a crash happens while it is down.
        if self.awaited.is_some() {
            return Ok(());
        }
        let (began, mut sent) = (Instant::now(), self.exchange(cluster));
        while self.listen(self.caches_filled().unwrap_or(began))?
            && began.elapsed() < LONGEST_THOUGHT
        {
            sent.extend(self.exchange(cluster));
        }
        self.proxy.traffic.lock().sent.splice(..0, sent);
        Ok(())
    }

    pub fn expire_watches(&mut self) {
        let mut watches = std::mem::take(&mut self.proxy.stir().watches);
        watches.values_mut().for_each(|watch| watch.expire());
        self.awaited = Some((Instant::now(), watches.len().max(1)));
    }

    pub fn nudge(
        &mut self,
        cluster: &Embedded,
        kind: Kind,
        is_due: impl Fn(&Value) -> bool,
    ) -> bool {
        let mut traffic = self.proxy.traffic.lock();
        let watches = traffic.watches.values_mut();
        let woken = watches.filter_map(|it| it.nudge(cluster, kind, &is_due).then_some(())).count();
        if woken > 0 {
            traffic.stirred = Instant::now();
        }
        woken > 0
    }

    /// When a new watch can no longer be what holds the program up.
    pub fn caches_filled(&self) -> Option<Instant> {
        self.proxy.traffic.lock().subscribed.map(|time| time + CACHE_FILLS_IN)
    }

    /// True as soon as there is something to [exchange](Self::exchange). False once the program is
    /// idle, and it is `until` or later.
    pub fn listen(&mut self, until: Instant) -> Result<bool, String> {
        let proxy = Arc::clone(&self.proxy);
        loop {
            let has_ended = self.running.as_mut().is_none_or(|it| it.has_ended());
            let mut traffic = proxy.traffic.lock();
            let has_frames = || traffic.watches.values().any(|watch| watch.has_frames());
            if self.rig.setup.interrupted.load(Relaxed) {
                return Err("interrupted".into());
            }
            if !traffic.sent.is_empty() || !self.is_stalled && has_frames() {
                return Ok(true);
            }
            if has_ended {
                self.running = None;
                return Err("the program has ended".into());
            }
            let (now, stirred) = (Instant::now(), traffic.stirred);
            let is_busy = !self.is_watching(&traffic)?
                || traffic.passing > 0
                || traffic.subscribed.is_some_and(|it| it.elapsed() < WARM_UP);
            let left = until.max(stirred + PAUSE).saturating_duration_since(now);
            if is_busy || !left.is_zero() {
                proxy
                    .news
                    .wait_for(&mut traffic, if is_busy { PAUSE } else { left.min(CHECK_EVERY) });
                continue;
            }
            drop(traffic);
            if self.idle == Some(stirred) {
                return Ok(false);
            }
            self.let_proxy_work();
            let is_thinking = |it: &dyn Running| is_computing(&it.id().to_string());
            if stirred.elapsed() < LONGEST_THOUGHT
                && self.running.as_deref().is_some_and(is_thinking)
            {
                proxy.news.wait_for(&mut proxy.traffic.lock(), PAUSE / 2);
            } else {
                // The next round shows whether anything has come meanwhile.
                self.let_proxy_work();
                self.idle = Some(stirred);
            }
        }
    }

    fn is_watching(&mut self, traffic: &Traffic) -> Result<bool, String> {
        let Some((since, count)) = self.awaited else { return Ok(true) };
        let is_operator = self.role() == Role::Operator;
        let watches = traffic.watches.values();
        let has_begun = watches.clone().any(|it| !is_operator || it.kind == Some(Kind::HOST));
        let limit = self.rig.setup.timeout.map_or(MUST_WATCH_IN, |it| it.max(SOONEST_OVERDUE));
        let is_overdue = since.elapsed() > limit;
        if has_begun && (watches.len() >= count || is_overdue) {
            (self.awaited, self.has_watched) = (None, true);
        } else if is_overdue {
            let what = if is_operator { "hosts" } else { "anything" };
            return Err(format!("the program has not watched {what} in {limit:?}"));
        }
        Ok(self.awaited.is_none())
    }

    /// Returns once the proxy's one thread has read and written what it could.
    fn let_proxy_work(&self) {
        let _ = self.rig.runtime.block_on(self.rig.runtime.spawn(tokio::task::yield_now()));
    }
}
