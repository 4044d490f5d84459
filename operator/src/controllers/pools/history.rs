//! A deployment's sets: one for each template, in the order of their revisions.
//!
//! Several can have the same template in other spellings, since earlier operators took those for
//! new ones. A set's template can also be edited.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::{Value, json};

use super::census::Census;
use super::rollout::Share;
use super::template::Template;
use super::{DEPLOYMENT_LABEL, REVISION, child_of};
use crate::controllers::View;
use crate::crd::{MachineDeployment, MachineSet};
use crate::object::meta;
use crate::object::stored::Stored;
use crate::seam::{Key, Kind};

pub struct History<'a> {
    deployment: &'a Stored<'a, MachineDeployment>,
    pub sets: Vec<Stored<'a, MachineSet>>,
}

fn size(set: &Stored<MachineSet>) -> usize {
    set.spec().replicas.unwrap_or(0) as usize
}

fn revision(set: &Value) -> u64 {
    meta::annotation(set, REVISION).and_then(|text| text.parse::<u32>().ok()).unwrap_or(0).into()
}

impl<'a> History<'a> {
    pub fn of(view: &View<'a>, deployment: &'a Stored<MachineDeployment>) -> Self {
        let namespace = deployment.key().namespace;
        let mut sets: Vec<_> = (view.cache.list(Kind::MACHINE_SET, Some(&namespace)))
            .filter_map(|(key, _)| view.stored::<MachineSet>(key))
            .filter(|set| meta::is_owned_by(set, deployment) && !meta::is_terminating(set))
            .collect();
        sets.sort_by_key(|set| revision(set));
        Self { deployment, sets }
    }

    /// Whether the set makes the Machines that the deployment asks for.
    pub fn is_updated(&self, set: &Stored<MachineSet>) -> bool {
        let namespace = self.deployment.key().namespace;
        Template::of(set).is_equivalent(Template::of(self.deployment), &namespace)
    }

    /// Of the sets with the deployment's template, the one that leaves fewest Machines to replace.
    pub fn best_updated(&self) -> Option<&Stored<'a, MachineSet>> {
        self.sets.iter().filter(|set| self.is_updated(set)).max_by_key(|set| size(set))
    }

    /// The Machines that have the deployment's template.
    pub fn updated_census(&self, view: &View) -> Census {
        let members = |set: &Stored<MachineSet>| view.cache.pools.members(meta::uid(set));
        let sets = self.sets.iter().filter(|set| members(set).next().is_some());
        Census::of(sets.filter(|set| self.is_updated(set)).flat_map(members))
    }

    pub fn next_revision(&self) -> u64 {
        self.sets.last().map_or(0, |set| revision(set)) + 1
    }

    pub fn shares(&self, view: &View) -> Vec<Share> {
        let share = |set: &Stored<MachineSet>| Share {
            replicas: size(set),
            census: Census::of(view.cache.pools.members(meta::uid(set))),
        };
        self.sets.iter().map(share).collect()
    }

    /// It starts empty, so it does no harm however long the watch takes to show it. Its name depends
    /// only on what the watch has shown, so that a second try is refused.
    pub fn new_set(&self, view: &View) -> Value {
        let (Key { namespace, name }, revision) = (self.deployment.key(), self.next_revision());
        let mut names =
            (revision..).map(|number| Key::new(&namespace, format!("{name}-r{number}")));
        let unused = names.find(|key| view.cache.get(Kind::MACHINE_SET, key).is_none());
        let metadata = ObjectMeta {
            name: unused.map(|key| key.name),
            labels: Some([(DEPLOYMENT_LABEL.into(), name)].into()),
            annotations: Some([(REVISION.into(), revision.to_string())].into()),
            ..ObjectMeta::default()
        };
        let spec = json!({"replicas": 0, "template": Template::of(self.deployment)});
        child_of(self.deployment, Kind::MACHINE_SET, metadata, &spec)
    }
}
