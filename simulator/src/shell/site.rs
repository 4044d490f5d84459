//! The independent worlds of one simulator: the main one, and its sandboxes.

use std::collections::BTreeMap;
use std::sync::Arc;

use dashmap::DashMap;
use parking_lot::Mutex;
use pyrite_api_spec::Gather;
use pyrite_api_spec::admin::Config;
use serde_json::{Map, Value, json};
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::Hosted;
use super::bodies::Budget;
use super::metrics::Metrics;
use super::owner::Owner;
use crate::Error;
use crate::world::Address;

pub const PREFIX: &str = "/sandboxes/";
const MOST_SANDBOXES: usize = 1000;
const LONGEST_NAME: usize = 63;
/// What a sandbox does not take over from the lab that the simulator started with.
const NOT_INHERITED: [&str; 5] = ["nodes", "fleet", "servers", "rules", "public_url"];

pub struct Site {
    pub main: Hosted,
    pub metrics: Metrics,
    pub bodies: Budget,
    sandboxes: DashMap<String, Hosted>,
    /// Held while a sandbox is added, so that the limit is exact.
    adding: Mutex<()>,
    /// Signals that a sandbox has come or gone.
    roster: watch::Sender<()>,
    pub owner: Arc<Owner>,
}

fn check_name(name: &str) -> Result<(), Error> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphanumeric());
    if starts_well && name.len() <= LONGEST_NAME && name.chars().all(is_plain) {
        return Ok(());
    }
    let problem = format!(
        "use 1 to {LONGEST_NAME} of a to z, A to Z, digits and -._, and begin with a letter or digit"
    );
    Err(Error::field("name", problem))
}

fn no_such_sandbox(name: &str) -> Error {
    Error::NotFound(format!("there is no sandbox {name:?}; PUT /admin/sandboxes/NAME makes one"))
}

impl Site {
    pub fn new(config: Config) -> Result<Self, Error> {
        let (roster, owner) = (watch::Sender::default(), Arc::<Owner>::default());
        let address = Address::new(config.public_url.as_deref(), "")?;
        let main = Hosted::new(config, address, owner.clone())?;
        let (sandboxes, adding) = (DashMap::with_shard_amount(16), Mutex::default());
        let (metrics, bodies) = Default::default();
        Ok(Self { main, metrics, bodies, sandboxes, adding, roster, owner })
    }

    pub fn sandbox(&self, name: &str) -> Result<Hosted, Error> {
        self.sandboxes.get(name).map(|world| world.clone()).ok_or_else(|| no_such_sandbox(name))
    }

    pub fn sandboxes(&self) -> BTreeMap<String, Hosted> {
        self.sandboxes.iter().map(|entry| (entry.key().clone(), entry.value().clone())).gather()
    }

    pub fn worlds(&self) -> impl Iterator<Item = Hosted> + use<> {
        std::iter::once(self.main.clone()).chain(self.sandboxes().into_values())
    }

    /// The lab of a new sandbox: the keys that are `given`, over the simulator's own settings.
    pub fn lab(&self, given: Map<String, Value>) -> Result<Config, Error> {
        let Value::Object(mut lab) = json!(self.main.config()) else {
            return Ok(Config::default());
        };
        lab.retain(|key, _| !NOT_INHERITED.contains(&key.as_str()));
        // A null is no setting, but an unknown key is a mistake whatever its value.
        for (key, value) in given {
            if !value.is_null() || !lab.contains_key(&key) {
                lab.insert(key, value);
            }
        }
        crate::json::from_value(&lab.into())
    }

    /// The sandbox of that name, and whether it is new.
    pub fn open(&self, name: &str, lab: Config) -> Result<(Hosted, bool), Error> {
        check_name(name)?;
        if let Ok(world) = self.sandbox(name) {
            return Ok((world, false));
        }
        let public_url = lab.public_url.as_deref().or(self.main.config().public_url.as_deref());
        let address = Address::new(public_url, &format!("{PREFIX}{name}"))?;
        // A large lab takes a while, and holds up no other sandbox meanwhile.
        let world = Hosted::new(lab, address, self.owner.clone())?;
        let _adding = self.adding.lock();
        if let Ok(world) = self.sandbox(name) {
            return Ok((world, false));
        }
        if self.sandboxes.len() >= MOST_SANDBOXES {
            let sentence = format!("there are already {MOST_SANDBOXES} sandboxes; delete some");
            return Err(Error::Conflict(sentence));
        }
        self.sandboxes.insert(name.to_owned(), world.clone());
        self.roster_changed();
        Ok((world, true))
    }

    pub fn delete(&self, name: &str) -> Result<(), Error> {
        let (_, world) = self.sandboxes.remove(name).ok_or_else(|| no_such_sandbox(name))?;
        world.close("the sandbox was deleted");
        self.roster_changed();
        Ok(())
    }

    fn roster_changed(&self) {
        self.roster.send_replace(());
        self.owner.note_change();
    }

    /// Ends every wait, stream and held request.
    pub fn close(&self) {
        self.worlds().for_each(|world| world.close("the simulator was stopped"));
    }

    /// Runs the clock of every world.
    pub async fn keep_time(&self) -> ! {
        let mut roster = self.roster.subscribe();
        loop {
            roster.mark_unchanged();
            // Each is a task, so that one world's work holds up no other's.
            let _clocks: JoinSet<()> =
                self.worlds().map(|world| async move { world.keep_time().await }).collect();
            // The sender lives as long as this.
            let _ = roster.changed().await;
        }
    }
}
