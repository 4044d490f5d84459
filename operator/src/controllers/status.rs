//! Drawing up an object's next status, and storing it if it differs.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};

use super::{Flow, Step, View};
use crate::crd::{self, ConditionType};
use crate::object::stored::{Stored, Typed};
use crate::object::{Event, conditions, meta};
use crate::seam::Request;

/// Far below what a condition can store.
const LONGEST_MESSAGE: usize = 2000;

/// A kind whose status has conditions.
pub trait Reported: Typed {
    type Reason: Copy + Into<&'static str>;

    fn conditions(status: &Self::Status) -> &[Condition];
    fn conditions_mut(status: &mut Self::Status) -> &mut Vec<Condition>;
}

macro_rules! reported {
    ($($name:ident: $reason:ident;)*) => {$(
        impl Reported for crd::$name {
            type Reason = crd::$reason;

            fn conditions(status: &Self::Status) -> &[Condition] {
                &status.conditions
            }

            fn conditions_mut(status: &mut Self::Status) -> &mut Vec<Condition> {
                &mut status.conditions
            }
        }
    )*};
}

reported! {
    BareMetalSwitch: SwitchReason;
    HostClaim: ClaimReason;
    Machine: MachineReason;
    MachineDeployment: DeploymentReason;
    MachineSet: SetReason;
}

/// A condition's status.
#[derive(Clone, Copy, strum::IntoStaticStr)]
pub enum Truth {
    True,
    False,
    Unknown,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }
}

pub struct Status<'a, K: Reported> {
    object: &'a Stored<'a, K>,
    now: Time,
    next: K::Status,
    event: Option<Event>,
}

impl<'a, K: Reported> Status<'a, K> {
    pub fn of(object: &'a Stored<'a, K>, view: &View) -> Self {
        Self { object, now: Time(view.now), next: object.status().clone(), event: None }
    }

    pub fn edit(mut self, change: impl FnOnce(&mut K::Status)) -> Self {
        change(&mut self.next);
        self
    }

    pub fn condition(
        mut self,
        name: ConditionType,
        truth: impl Into<Truth>,
        reason: K::Reason,
        message: &str,
    ) -> Self {
        let verdict = (truth.into().into(), reason.into());
        let condition = (name.into(), verdict, format!("{message:.LONGEST_MESSAGE$}"));
        let generation = meta::generation(self.object);
        conditions::set(K::conditions_mut(&mut self.next), condition, generation, &self.now);
        self
    }

    /// Publishes the event with this status, unless that condition had its reason before.
    pub fn announcing(self, name: ConditionType, event: Event) -> Self {
        let is_news = condition(self.object, name).is_none_or(|it| it.reason != event.reason);
        Self { event: is_news.then_some(event), ..self }
    }

    /// Goes on once the stored status is this one.
    pub fn store(self) -> Flow<()> {
        if self.next == *self.object.status() {
            return Ok(());
        }
        let request = Request::UpdateStatus(K::KIND, self.object.with_status(&self.next));
        let event = self.event.map(|event| event.request(self.object, self.now.0));
        Err(Step::Write(request.into(), Vec::from_iter(event)))
    }
}

pub fn condition<'a, K: Reported>(
    object: &'a Stored<K>,
    name: ConditionType,
) -> Option<&'a Condition> {
    conditions::find(K::conditions(object.status()), name.into())
}

pub fn is_true<K: Reported>(object: &Stored<K>, name: ConditionType) -> bool {
    condition(object, name).is_some_and(|it| it.status == <&str>::from(Truth::True))
}

pub fn has_reason<K: Reported>(object: &Stored<K>, name: ConditionType, reason: K::Reason) -> bool {
    condition(object, name).is_some_and(|it| it.reason == reason.into())
}
