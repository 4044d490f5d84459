//! What must not happen once every host has got as far as it can.

use std::collections::BTreeMap;

use pyrite_api_spec::Gather;
use pyrite_operator::seam::{Key, Kind};

use crate::cluster::Embedded;
use crate::promises::Judge;
use crate::promises::Promise::P7;

/// One retry, with its calls, events and status writes, stays well below this.
const MOST_WRITES_OF_A_RETRY: u64 = 20;

/// The writes and errors of each host at the start of a time in which nothing should happen.
pub struct Rest(BTreeMap<Key, (u64, u64)>);

impl Rest {
    pub fn begin(judge: &Judge, cluster: &Embedded) -> Self {
        let hosts = judge.records.hosts.iter();
        Self(hosts.map(|(key, it)| (key.clone(), (it.writes, error_count(cluster, key)))).gather())
    }

    pub fn check(&self, judge: &Judge, cluster: &Embedded) {
        for (key, (writes, errors)) in Self::begin(judge, cluster).0 {
            let (writes_before, errors_before) = self.0.get(&key).copied().unwrap_or_default();
            let allowed = if errors_before > 0 { MOST_WRITES_OF_A_RETRY } else { 0 };
            let count = writes - writes_before;
            if count > allowed || errors > errors_before + 1 {
                judge.verdict().fail(
                    P7,
                    &key,
                    format_args!("it caused {count} writes in an hour of rest"),
                );
            }
        }
    }
}

/// The hosts that rest with an error. If a restart of the operator cures one, its cause was gone.
pub struct Errors(Vec<Key>);

impl Errors {
    pub fn of(cluster: &Embedded) -> Option<Self> {
        let failing =
            cluster.list(Kind::HOST).filter(|it| it["status"]["operationalStatus"] == "error");
        let hosts: Vec<_> = failing.map(|host| Key::of(host)).collect();
        (!hosts.is_empty()).then_some(Self(hosts))
    }

    pub fn check_remain(&self, judge: &Judge, cluster: &Embedded) {
        for host in self.0.iter().filter(|host| error_count(cluster, host) == 0) {
            judge.verdict().fail(P7, host, "it kept an error until the operator was restarted");
        }
    }
}

fn error_count(cluster: &Embedded, host: &Key) -> u64 {
    cluster
        .get(Kind::HOST, host)
        .and_then(|host| host["status"]["errorCount"].as_u64())
        .unwrap_or(0)
}
