//! All that a run has seen of its own hosts, from watches and from the simulator's journal.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures::stream::{BoxStream, SelectAll};
use futures::{FutureExt, StreamExt};
use pyrite_api_spec::admin::{Entry, Event, Wait};
use pyrite_operator::seam::{
    Clock, Cluster, Key, Kind, Object, Selection, SystemClock, WatchEvent,
};
use serde_json::Value;

use super::System;
use super::plan::Plan;
use crate::check::Answered;
use crate::names::{node_name, subject_of};
use crate::promises::Promise;
use crate::promises::outside::{Guards, Reach};
use crate::timeline::{Lane, Timeline};

/// How far a watch may be behind the API server.
const WATCH_PATIENCE: Duration = Duration::from_secs(30);
/// How long an operator gets to remove a node that has turned up without its host.
const SWEEP_PATIENCE: Duration = Duration::from_secs(15);

pub struct Record<'a> {
    system: &'a System,
    plan: &'a Plan,
    watches: SelectAll<BoxStream<'static, (Kind, WatchEvent)>>,
    /// Only says that there is news; the entries are then read whole.
    journal_stream: reqwest::Response,
    /// The last entry that was read.
    read_to: u64,
    guards: Guards,
    /// The nodes of hosts that are gone, which have yet to be looked up.
    orphans: Vec<(Key, String)>,
    /// The hosts that have gone. A node that one never knew of may still be swept.
    strays: Vec<Key>,
    /// The UIDs of the events that were noted, or that are older than the run.
    known_events: BTreeSet<String>,

    hosts: BTreeMap<Key, Vec<Version>>,
    pub events: Vec<Object>,
    /// The entries about the run's nodes, or about none, each with its host.
    pub entries: Vec<(Option<Key>, Entry)>,
    /// The simulator would also count the requests of other runs.
    pub answered: Answered,
    pub breach: Option<(Promise, String)>,
    pub timeline: Timeline,
}

#[derive(Clone)]
pub struct Version {
    number: u128,
    /// `None` while there is no such host.
    pub object: Option<Object>,
}

const NOT_YET_CREATED: &[Version] = &[Version { number: 0, object: None }];

fn number(object: &Value) -> u128 {
    object["metadata"]["resourceVersion"].as_str().and_then(|it| it.parse().ok()).unwrap_or(0)
}

fn uid(object: &Value) -> String {
    object["metadata"]["uid"].as_str().unwrap_or_default().into()
}

impl<'a> Record<'a> {
    /// Returns once every watch is in place, so that no later change is missed.
    pub async fn start(system: &'a System, plan: &'a Plan) -> Result<Self, String> {
        let (mut watches, mut known_events) = (SelectAll::new(), BTreeSet::new());
        for (kind, namespace) in plan.watched() {
            let mut selection = Selection::all(kind);
            selection.namespace = Some(namespace.clone()).filter(|it| !it.is_empty());
            let mut watch = system.cluster.seam.watch(selection);
            let first = tokio::time::timeout(WATCH_PATIENCE, watch.next()).await;
            let Ok(Some(WatchEvent::Listed(older))) = first else {
                return Err(format!(
                    "cannot watch {} in {namespace}; check your role",
                    kind.plural
                ));
            };
            known_events.extend(older.iter().map(|object| uid(object)));
            watches.push(watch.map(move |event| (kind, event)).boxed());
        }
        let read_to = system.simulator.newest().await?;
        Ok(Self {
            system,
            plan,
            watches,
            journal_stream: system.simulator.journal_stream(read_to).await?,
            read_to,
            guards: Guards::new(plan.reach),
            orphans: Vec::new(),
            strays: Vec::new(),
            known_events,
            hosts: BTreeMap::new(),
            events: Vec::new(),
            entries: Vec::new(),
            answered: Answered::default(),
            breach: None,
            timeline: Timeline::new(SystemClock.now()),
        })
    }

    /// Every version that the host has had, oldest first. There is at least one.
    pub fn versions(&self, host: &Key) -> &[Version] {
        self.hosts.get(host).map_or(NOT_YET_CREATED, Vec::as_slice)
    }

    pub fn latest(&self, host: &Key) -> Option<&Object> {
        self.versions(host).last()?.object.as_ref()
    }

    pub fn note(&mut self, host: Option<&Key>, text: String) {
        let host = host.map(|key| self.plan.scope.name_of(key));
        self.timeline.push(SystemClock.now(), Lane::Step, host, text);
    }

    /// Ends when something may have changed. It can be dropped without losing anything.
    pub async fn news(&mut self) -> Result<(), String> {
        tokio::select! {
            Some(event) = self.watches.next() => self.take(event),
            chunk = self.journal_stream.chunk() => match chunk {
                Ok(Some(_)) => Ok(()),
                _ => Err("the simulator has gone away".into()),
            },
        }
    }

    /// Takes in what the watches have delivered, and the journal up to this moment.
    pub async fn refresh(&mut self) -> Result<(), String> {
        while let Some(Some(event)) = self.watches.next().now_or_never() {
            self.take(event)?;
        }
        while let Some(Ok(Some(_))) = self.journal_stream.chunk().now_or_never() {}
        for entry in self.system.simulator.journal_after(self.read_to).await? {
            self.read_to = entry.seq;
            self.take_entry(entry);
        }
        self.guards.arm();
        for (host, id) in std::mem::take(&mut self.orphans) {
            if !id.is_empty() {
                self.check_gone(&host, &id).await?;
            }
            self.strays.push(host);
        }
        Ok(())
    }

    async fn check_gone(&mut self, host: &Key, node: &str) -> Result<(), String> {
        if let Some(node) = self.system.simulator.node(node).await? {
            let seen =
                format!("{} is gone, but its node is {}", host.name, node["provision_state"]);
            self.breach.get_or_insert((Promise::P4, seen));
        }
        Ok(())
    }

    /// At the end no host that has gone may have a node, or the clean-up would hide it.
    pub async fn check_strays(&mut self) -> Result<(), String> {
        for host in std::mem::take(&mut self.strays) {
            if self.latest(&host).is_none() {
                let node = node_name(&host);
                let gone = Wait { node: Some(node.clone()), gone: Some(true), ..Wait::default() };
                self.system.simulator.wait(&gone, SWEEP_PATIENCE).await?;
                self.check_gone(&host, &node).await?;
            }
        }
        Ok(())
    }

    /// Follows the watch up to `reply`, a read or a write of the host, and gives the place of that
    /// version. `None` stands for a reply that showed no host.
    pub async fn catch_up(&mut self, host: &Key, reply: Option<&Value>) -> Result<usize, String> {
        loop {
            let versions = self.versions(host);
            let place = match reply {
                Some(reply) => versions.iter().position(|it| it.number >= number(reply)),
                None => self.latest(host).is_none().then(|| versions.len() - 1),
            };
            if let Some(place) = place {
                return Ok(place);
            }
            let event = tokio::time::timeout(WATCH_PATIENCE, self.watches.next()).await;
            self.take(event.ok().flatten().ok_or("the watch of hosts has stalled")?)?;
        }
    }

    /// Reads the host, and the events about it, rather than trust a watch that may be behind.
    pub async fn read_afresh(&mut self, host: &Key) -> Result<usize, String> {
        let current = self.system.cluster.get(Kind::HOST, host).await;
        let current = current.map_err(|error| error.to_string())?;
        self.read_events(&host.namespace).await?;
        if !self.plan.has_host(host) {
            return Ok(0);
        }
        self.catch_up(host, current.as_deref()).await
    }

    pub async fn read_events(&mut self, namespace: &str) -> Result<(), String> {
        let events = self.system.cluster.list(Kind::EVENT, namespace).await;
        let mut events = events.map_err(|error| error.to_string())?;
        events.sort_by_key(|event| number(event));
        events.into_iter().for_each(|event| self.take_event(event));
        Ok(())
    }

    fn take(&mut self, (kind, event): (Kind, WatchEvent)) -> Result<(), String> {
        match (kind, event) {
            (Kind::HOST, WatchEvent::Applied(host)) => self.take_host(&host, Some(host.clone())),
            (Kind::HOST, WatchEvent::Deleted(host)) => self.take_host(&host, None),
            (Kind::HOST, WatchEvent::Listed(_)) => {
                return Err("the watch of hosts lost its place, and with it some versions".into());
            }
            (Kind::EVENT, WatchEvent::Applied(event)) => self.take_event(event),
            (Kind::EVENT, WatchEvent::Listed(all)) => {
                all.into_iter().for_each(|it| self.take_event(it))
            }
            // Any other object is read when a check needs it.
            _ => {}
        }
        Ok(())
    }

    fn take_host(&mut self, seen: &Value, new: Option<Object>) {
        let key = Key::of(seen);
        if !self.plan.has_host(&key) {
            return;
        }
        let old = self.latest(&key).cloned();
        let name = self.plan.scope.name_of(&key);
        self.timeline.host(SystemClock.now(), name, old.as_deref(), new.as_deref());
        let id = seen["status"]["provisioning"]["ID"].as_str().unwrap_or_default();
        match &new {
            Some(new) => self.guards.see(old.as_deref(), new),
            None if self.plan.reach > Reach::Nothing => self.orphans.push((key.clone(), id.into())),
            None => {}
        }
        let versions = self.hosts.entry(key).or_insert_with(|| NOT_YET_CREATED.into());
        versions.push(Version { number: number(seen), object: new });
    }

    fn take_event(&mut self, event: Object) {
        let is_about_a_host = event["involvedObject"]["kind"] == Kind::HOST.name;
        let host = Some(subject_of(&event)).filter(|it| is_about_a_host && self.plan.has_host(it));
        if let Some(host) = host.filter(|_| self.known_events.insert(uid(&event))) {
            self.timeline.event(SystemClock.now(), self.plan.scope.name_of(&host), &event);
            self.events.push(event);
        }
    }

    fn take_entry(&mut self, mut entry: Entry) {
        match entry.node.as_deref().map(|node| self.plan.host_of_node(node)) {
            Some(Some(host)) => {
                self.breach = self.breach.take().or_else(|| self.guards.judge(&host, &entry));
                entry.node = Some(node_name(&self.plan.scope.name_of(&host).key()));
                self.timeline.journal(SystemClock.now(), &entry);
                self.keep(Some(host), entry);
            }
            None if entry.uuid.is_none() && matches!(entry.event, Event::Request(_)) => {
                self.keep(None, entry);
            }
            _ => {}
        }
    }

    fn keep(&mut self, host: Option<Key>, entry: Entry) {
        if let Event::Request(request) = &entry.event {
            self.answered.add(host.clone(), request.clone());
        }
        self.entries.push((host, entry));
    }
}
