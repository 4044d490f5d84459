//! A deployment's status: its counts, and what it waits for.

use super::census::Census;
use super::history::History;
use super::rollout::Share;
use super::{DEPLOYMENT_LABEL, choice, machines};
use crate::controllers::status::{self, Status};
use crate::controllers::{Flow, View};
use crate::crd::ConditionType::{Available, Progressing, Ready};
use crate::crd::{DeploymentReason as Reason, Machine, MachineDeployment};
use crate::object::member::{Member, Standing};
use crate::object::stored::Stored;
use crate::object::{Event, meta};
use crate::seam::{Key, Kind};
use crate::validate::Goal;

enum Progress {
    Moving(Reason),
    Resting(Reason),
    Stuck(Reason),
}

struct Pool<'a> {
    view: &'a View<'a>,
    goal: &'a Goal,
    history: &'a History<'a>,
    present: usize,
    ready: usize,
    updated: Census,
}

/// `is_at_rest` says that the deployment has no change to make, and its sets none to take in.
pub fn report(
    view: &View,
    deployment: &Stored<MachineDeployment>,
    goal: &Result<Goal, String>,
    history: &History,
    shares: &[Share],
    is_at_rest: bool,
) -> Flow<()> {
    let present: usize = shares.iter().map(|share| share.census.present).sum();
    let ready: usize = shares.iter().map(|share| share.census.ready).sum();
    let updated = history.updated_census(view);
    let status = Status::of(deployment, view).edit(|status| {
        status.observed_generation = meta::generation(deployment);
        status.replicas = Some(present);
        status.ready_replicas = Some(ready);
        status.updated_replicas = Some(updated.present);
        status.selector = format!("{DEPLOYMENT_LABEL}={}", deployment.key().name);
    });
    let goal = match goal {
        Ok(goal) => goal,
        Err(faults) => {
            return status
                .condition(Ready, false, Reason::InvalidSpec, faults)
                .condition(Progressing, false, Reason::InvalidSpec, faults)
                .announcing(Progressing, Event::warning(Reason::InvalidSpec.into(), faults))
                .store();
        }
    };

    let is_full = shares.iter().all(|share| share.census.present >= share.replicas);
    let pool = Pool { view, goal, history, present, ready, updated };
    let (progress, message) = pool.progress(is_at_rest && is_full);
    let (Progress::Moving(reason) | Progress::Resting(reason) | Progress::Stuck(reason)) = progress;
    let is_available = ready >= goal.floor();
    let availability = if is_available { Reason::EnoughRunning } else { Reason::TooFewRunning };
    let is_complete = is_at_rest && pool.is_complete();
    let status = status.condition(Available, is_available, availability, "").condition(
        Ready,
        is_complete,
        if is_complete { Reason::Complete } else { reason },
        "",
    );
    match progress {
        Progress::Moving(_) => status.condition(Progressing, true, reason, &message),
        Progress::Resting(_) => status
            .condition(Progressing, false, reason, &message)
            .announcing(Progressing, Event::new(reason.into(), &message)),
        Progress::Stuck(_) => status
            .condition(Progressing, false, reason, &message)
            .announcing(Progressing, Event::warning(reason.into(), &message)),
    }
    .store()
}

impl<'a> Pool<'a> {
    fn is_complete(&self) -> bool {
        [self.present, self.updated.ready] == [self.goal.replicas; 2]
    }

    fn progress(&self, is_at_rest: bool) -> (Progress, String) {
        let old = self.present - self.updated.present;
        let running = format!(
            "{} of {} running on the present template",
            self.updated.ready,
            machines(self.goal.replicas)
        );
        if self.goal.is_paused {
            return (
                Progress::Resting(Reason::Paused),
                format!("spec.paused is set, with {running}"),
            );
        }
        if !is_at_rest || self.members().any(|(key, member)| self.is_moving(key, member)) {
            return (
                Progress::Moving(if old > 0 { Reason::RollingOut } else { Reason::Scaling }),
                running,
            );
        }
        match self.members().min_by_key(|(_, member)| member.standing) {
            Some((key, Member { standing: Standing::Failed, .. })) => {
                (Progress::Stuck(Reason::MachineFailed), self.trouble_of(key))
            }
            Some((key, Member { standing: Standing::Held, .. })) => {
                (Progress::Stuck(Reason::MachineHeld), self.trouble_of(key))
            }
            Some((_, Member { standing: Standing::NoHost, .. })) => {
                (Progress::Stuck(Reason::NoFreeHost), self.lack_of_hosts())
            }
            _ if old > 0 => {
                let what = format!("Delete {} of an earlier template to go on", machines(old));
                (Progress::Resting(Reason::WaitingForDeletion), what)
            }
            _ => (Progress::Resting(Reason::Complete), running),
        }
    }

    fn members(&self) -> impl Iterator<Item = (&'a Key, &'a Member)> {
        self.history.sets.iter().flat_map(|set| self.view.cache.pools.members(meta::uid(set)))
    }

    fn is_moving(&self, key: &Key, member: &Member) -> bool {
        match member.standing {
            Standing::Held => false,
            _ if member.is_deleted => true,
            Standing::New | Standing::Busy => true,
            Standing::Failed | Standing::Running => false,
            // It may have a host by now, or be about to.
            Standing::NoHost => {
                self.view.cache.pools.hosts_of(key).next().is_some()
                    || choice::free_hosts(self.view, &self.goal.selector, &key.namespace)
                        .next()
                        .is_some()
            }
        }
    }

    fn trouble_of(&self, key: &Key) -> String {
        let machine = self.view.cache.get(Kind::MACHINE, key).map(|it| Stored::<Machine>::of(it));
        let ready = machine.as_ref().and_then(|machine| status::condition(machine, Ready));
        format!("{}: {}", key.name, ready.map_or("", |it| &it.message))
    }

    fn lack_of_hosts(&self) -> String {
        let hostless = self.members().filter(|(_, it)| it.standing == Standing::NoHost).count();
        let lack = format!("No free host matches for {}", machines(hostless));
        if !self.goal.is_rolling() || self.ready == self.updated.ready {
            return format!("{lack}. Add hosts, or lower spec.replicas");
        }
        let needed = (self.goal.replicas.saturating_sub(self.ready)).max(self.goal.unavailable) + 1;
        format!(
            "{lack}, so the rollout cannot go on. Add a host, or let an old Machine go first: \
            set spec.strategy.rollingUpdate.maxUnavailable to {needed} or more"
        )
    }
}
