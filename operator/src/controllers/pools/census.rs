//! What a set or a deployment needs to know of its Machines.

use serde_json::Value;

use super::report::Reason;
use super::{DELETE_FIRST, LEAVING, READY};
use crate::controllers::status;
use crate::object::{links, meta};
use crate::seam::Key;

/// In the order in which a set gives Machines up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Failed,
    NoHost,
    /// It waits for something that a person must see to.
    Held,
    New,
    Busy,
    Running,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub standing: Standing,
    pub is_deleted: bool,
    pub is_marked: bool,
    pub leaving: Option<i64>,
    /// The number that its name ends in.
    pub serial: u32,
    is_bound: bool,
}

impl Member {
    pub fn of(machine: &Value) -> Self {
        let reason = status::condition(machine, READY)["reason"].as_str();
        let reason = reason.and_then(|reason| reason.parse::<Reason>().ok());
        let number = |text: &str| text.rsplit('-').next()?.parse().ok();
        Self {
            standing: reason.map_or(Standing::New, Reason::standing),
            is_deleted: meta::is_terminating(machine),
            is_marked: meta::annotation(machine, DELETE_FIRST).is_some(),
            leaving: meta::annotation(machine, LEAVING).and_then(|it| it.parse().ok()),
            serial: number(&Key::of(machine).name).unwrap_or(0),
            is_bound: links::bound_host(machine).is_some(),
        }
    }

    pub fn wants_host(&self) -> bool {
        !self.is_deleted
            && !self.is_bound
            && matches!(self.standing, Standing::New | Standing::NoHost)
    }

    pub fn is_ready(&self) -> bool {
        self.standing == Standing::Running && !self.is_deleted
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Census {
    /// With those that are being deleted, since they still have a host.
    pub present: usize,
    /// Not deleted. The rest are parts of this.
    pub alive: usize,
    pub ready: usize,
    pub marked: usize,
    pub ready_unmarked: usize,
}

impl Census {
    pub fn of<'a>(members: impl Iterator<Item = (&'a Key, &'a Member)>) -> Self {
        let mut census = Self::default();
        for (_, member) in members {
            census.present += 1;
            census.alive += usize::from(!member.is_deleted);
            census.ready += usize::from(member.is_ready());
            census.marked += usize::from(!member.is_deleted && member.is_marked);
            census.ready_unmarked += usize::from(member.is_ready() && !member.is_marked);
        }
        census
    }
}
