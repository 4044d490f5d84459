//! Leader election on a Lease, by client-go's rules, so that pyrite and the Go operator exclude
//! each other.
//!
//! No two clocks are ever compared. A candidate counts from when it saw the record change, and the
//! leader from before it sent that change, so the leader's time always runs out first.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::api::{Api, PostParams};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::Unusable;
use crate::Settings;
use crate::seam::{Clock, Key, SystemClock};

/// A renewal that was cut short may land between the read and the write of a release.
const RELEASE_ATTEMPTS: usize = 2;

/// In seconds.
#[derive(Clone, Copy, Debug)]
pub struct LeaseTimes {
    duration: u16,
    renew_deadline: u16,
    retry_period: u16,
}

impl LeaseTimes {
    pub fn new(duration: u16, renew_deadline: u16, retry_period: u16) -> Result<Self, Unusable> {
        if !(0 < retry_period && retry_period < renew_deadline && renew_deadline < duration) {
            return Err(Unusable(format!(
                "the retry period ({retry_period} s) must be above 0 and below the renew deadline \
                 ({renew_deadline} s), and that below the lease duration ({duration} s)"
            )));
        }
        Ok(Self { duration, renew_deadline, retry_period })
    }
}

#[derive(Debug, thiserror::Error)]
#[error("stopped, because the lease {0}")]
pub struct LeaseLost(String);

/// One process's part in the election.
pub struct Election {
    leases: Api<Lease>,
    pub(super) lease: String,
    identity: String,
    times: LeaseTimes,
    seen: Option<Lookup>,
}

/// A record, and since when it has been unchanged.
struct Lookup {
    record: LeaseSpec,
    since: Instant,
}

/// Until when the leader may act.
pub(super) struct Term(Instant);

enum Backoff {
    HeldBy(String),
    Failed(String),
}

impl Election {
    /// The leases that an operator with these settings must hold, in the order in which to win them.
    pub fn leases_for(settings: &Settings) -> Vec<String> {
        let Some(shard) = &settings.shard else { return vec!["baremetal-operator".into()] };
        // These choose among the hosts of all shards, so only one shard may run them.
        let shared =
            [(settings.host_claims, "pyrite-hostclaims"), (settings.machines, "pyrite-machines")];
        let shared = shared.into_iter().filter(|(is_on, _)| *is_on).map(|(_, name)| name.into());
        std::iter::once(format!("baremetal-operator-{}", shard.name())).chain(shared).collect()
    }

    /// `name` tells people which process this is. A random suffix tells it from an earlier one.
    pub fn new(
        client: kube::Client,
        lease: Key,
        name: &str,
        times: LeaseTimes,
    ) -> Result<Self, Unusable> {
        let mut bytes = [0; 16];
        let random = rustls::crypto::aws_lc_rs::default_provider().secure_random;
        random.fill(&mut bytes).map_err(|_| Unusable("the system has no random numbers".into()))?;
        let identity = format!("{name}_{}", uuid::Builder::from_random_bytes(bytes).into_uuid());
        Ok(Self {
            leases: Api::namespaced(client, &lease.namespace),
            lease: lease.name,
            identity,
            times,
            seen: None,
        })
    }

    pub(super) async fn win(&mut self) -> Term {
        let mut said = String::new();
        loop {
            let news = match self.claim().await {
                Ok(term) => {
                    tracing::info!("leading as {}", self.identity);
                    return term;
                }
                Err(Backoff::HeldBy(holder)) => format!("it is held by {holder}"),
                Err(Backoff::Failed(why)) => why,
            };
            if news != said {
                tracing::info!("waiting for the lease {}: {news}", self.lease);
                said = news;
            }
            sleep(seconds(self.times.retry_period)).await;
        }
    }

    /// Does `work` while renewing the lease. The work is dropped the moment that the term ends.
    pub(super) async fn lead<T>(
        &mut self,
        term: Term,
        work: impl Future<Output = T>,
    ) -> Result<T, LeaseLost> {
        let (end, allowed) = (Mutex::new(term.0), self.times.renew_deadline);
        let renew = async {
            loop {
                sleep(seconds(self.times.retry_period)).await;
                match self.claim().await {
                    Ok(Term(later)) => *end.lock() = later,
                    Err(Backoff::HeldBy(holder)) => return format!("has gone to {holder}"),
                    Err(Backoff::Failed(why)) => tracing::warn!("cannot renew the lease: {why}"),
                }
            }
        };
        tokio::select! {
            biased;
            done = until(&end, work) => {
                done.ok_or_else(|| LeaseLost(format!("was not renewed within {allowed} s")))
            }
            why = renew => Err(LeaseLost(why)),
        }
    }

    /// Lets the next leader start at once. Nothing may be done as the leader afterwards.
    pub(super) async fn release(&self) {
        for _ in 0..RELEASE_ATTEMPTS {
            match self.vacate().await {
                Ok(()) => return,
                Err(error) => tracing::warn!("cannot release the lease: {error}"),
            }
        }
    }

    async fn vacate(&self) -> kube::Result<()> {
        let Some(mut lease) = self.leases.get_opt(&self.lease).await? else { return Ok(()) };
        if let Some(record) = lease.spec.as_mut().filter(|it| holder(it) == self.identity) {
            record.holder_identity = Some(String::new());
            record.lease_duration_seconds = Some(1);
            record.renew_time = Some(MicroTime(SystemClock.now()));
            self.leases.replace(&self.lease, &PostParams::default(), &lease).await?;
            tracing::info!("released the lease");
        }
        Ok(())
    }

    async fn claim(&mut self) -> Result<Term, Backoff> {
        let allowed = seconds(self.times.renew_deadline);
        // One request that hangs must leave time for another.
        let attempt = timeout(allowed / 2, self.read_and_write()).await;
        let sent = attempt.map_err(|_| Backoff::Failed("the API server is too slow".into()))??;
        Ok(Term(sent + allowed))
    }

    /// Gives the time just before the write.
    async fn read_and_write(&mut self) -> Result<Instant, Backoff> {
        let failed = |error: kube::Error| Backoff::Failed(error.to_string());
        let found = self.leases.get_opt(&self.lease).await.map_err(failed)?;
        let now = Instant::now();
        // A lease that was deleted still counts until it would have run out.
        if let Some(record) = found.as_ref().map(|lease| lease.spec.clone().unwrap_or_default())
            && self.seen.as_ref().is_none_or(|seen| seen.record != record)
        {
            self.seen = Some(Lookup { record, since: now });
        }
        if let Some(rival) = self.seen.as_ref().and_then(|seen| seen.rival(&self.identity, now)) {
            return Err(Backoff::HeldBy(rival.to_owned()));
        }
        let mut lease = found.clone().unwrap_or_default();
        lease.metadata.name = Some(self.lease.clone());
        let stamp = MicroTime(SystemClock.now());
        lease.spec = Some(claimed(lease.spec.take(), &self.identity, self.times.duration, stamp));
        let params = PostParams::default();
        match found {
            Some(_) => self.leases.replace(&self.lease, &params, &lease).await.map_err(failed)?,
            None => self.leases.create(&params, &lease).await.map_err(failed)?,
        };
        self.seen = None;
        Ok(now)
    }
}

impl Lookup {
    /// Who else may still be acting on this record.
    fn rival(&self, identity: &str, now: Instant) -> Option<&str> {
        let lasts = self.record.lease_duration_seconds.and_then(|it| u64::try_from(it).ok());
        let valid = now.duration_since(self.since) < Duration::from_secs(lasts.unwrap_or(0));
        Some(holder(&self.record)).filter(|it| valid && !it.is_empty() && *it != identity)
    }
}

fn claimed(old: Option<LeaseSpec>, identity: &str, duration: u16, now: MicroTime) -> LeaseSpec {
    let handed_over = i32::from(old.is_some());
    let mut record = old.unwrap_or_default();
    if holder(&record) != identity {
        record.holder_identity = Some(identity.to_owned());
        record.acquire_time = Some(now.clone());
        let transitions = record.lease_transitions.unwrap_or(0);
        record.lease_transitions = Some(transitions.saturating_add(handed_over));
    }
    record.lease_duration_seconds = Some(duration.into());
    record.renew_time = Some(now);
    record
}

fn holder(record: &LeaseSpec) -> &str {
    record.holder_identity.as_deref().unwrap_or_default()
}

fn seconds(count: u16) -> Duration {
    Duration::from_secs(count.into())
}

/// Polls `work` only before `end`. It reads the clock itself, because in a process that was frozen
/// a reply can wake the work before the timer has fired.
async fn until<T>(end: &Mutex<Instant>, work: impl Future<Output = T>) -> Option<T> {
    let first = *end.lock();
    let (mut work, mut alarm) = (pin!(work), pin!(sleep_until(first)));
    poll_fn(|context| {
        let end = *end.lock();
        if alarm.deadline() != end {
            alarm.as_mut().reset(end);
        }
        if Instant::now() >= end || alarm.as_mut().poll(context).is_ready() {
            return Poll::Ready(None);
        }
        work.as_mut().poll(context).map(Some)
    })
    .await
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;

    fn at(second: i64) -> MicroTime {
        MicroTime(Timestamp::from_second(second).unwrap())
    }

    #[test]
    fn a_lease_lasts_for_its_holders_duration_from_when_it_was_seen_whatever_its_dates() {
        let since = Instant::now();
        let mut seen = Lookup { record: claimed(None, "other", 15, at(0)), since };
        assert_eq!(seen.rival("me", since + seconds(14)), Some("other"));
        assert_eq!(seen.rival("me", since + seconds(15)), None);
        assert_eq!(seen.rival("other", since), None);
        seen.record.holder_identity = Some(String::new());
        assert_eq!(seen.rival("me", since), None);
    }

    #[test]
    fn only_a_new_holder_counts_as_a_transition() {
        let first = claimed(None, "a", 15, at(1));
        let renewed = claimed(Some(first.clone()), "a", 15, at(2));
        let taken = claimed(Some(renewed.clone()), "b", 15, at(3));
        let facts = [first, renewed, taken].map(|it| (it.lease_transitions, it.acquire_time));
        assert_eq!(facts, [(Some(0), Some(at(1))), (Some(0), Some(at(1))), (Some(1), Some(at(3)))]);
    }

    #[tokio::test]
    async fn work_that_is_ready_is_not_polled_once_the_term_has_ended() {
        let end = Mutex::new(Instant::now() + seconds(3600));
        assert_eq!(until(&end, async { "done" }).await, Some("done"));
        let frozen = async {
            *end.lock() = Instant::now();
            tokio::task::yield_now().await;
            "done"
        };
        assert_eq!(until(&end, frozen).await, None);
    }
}
