//! A deployment's sets: one for each template, in the order of their revisions.

use serde_json::{Value, json};

use super::census::Census;
use super::rollout::Share;
use super::{DEPLOYMENT_LABEL, REVISION, child_of};
use crate::controllers::View;
use crate::object::meta;
use crate::seam::{Key, Kind, Object};

pub struct History<'a> {
    deployment: &'a Value,
    pub sets: Vec<&'a Object>,
}

pub fn revision(set: &Value) -> u64 {
    meta::annotation(set, REVISION).and_then(|text| text.parse::<u32>().ok()).unwrap_or(0).into()
}

impl<'a> History<'a> {
    pub fn of(view: &View<'a>, deployment: &'a Value) -> Self {
        let namespace = deployment["metadata"]["namespace"].as_str();
        let mut sets: Vec<_> = (view.cache.list(Kind::MACHINE_SET, namespace))
            .filter_map(|(key, _)| view.get(Kind::MACHINE_SET, key))
            .filter(|set| meta::is_owned_by(set, deployment) && !meta::is_terminating(set))
            .collect();
        sets.sort_by_key(|set| revision(set));
        Self { deployment, sets }
    }

    /// The place of the set that has the deployment's template.
    pub fn updated(&self) -> Option<usize> {
        let template = &self.deployment["spec"]["template"];
        self.sets.iter().rposition(|set| set["spec"]["template"] == *template)
    }

    pub fn next_revision(&self) -> u64 {
        self.sets.last().map_or(0, |set| revision(set)) + 1
    }

    pub fn shares(&self, view: &View) -> Vec<Share> {
        let share = |set: &&Object| Share {
            replicas: set["spec"]["replicas"]
                .as_u64()
                .and_then(|it| it.try_into().ok())
                .unwrap_or(0),
            census: Census::of(view.cache.pools.members(meta::uid(set))),
        };
        self.sets.iter().map(share).collect()
    }

    /// It starts empty, so it does no harm however long the watch takes to show it. Its name depends
    /// only on what the watch has shown, so that a second try is refused.
    pub fn new_set(&self, view: &View) -> Value {
        let (Key { namespace, name }, revision) = (Key::of(self.deployment), self.next_revision());
        let mut names =
            (revision..).map(|number| Key::new(&namespace, format!("{name}-r{number}")));
        let unused = names.find(|key| view.cache.get(Kind::MACHINE_SET, key).is_none());
        let unused = unused.map(|key| key.name).unwrap_or_default();
        let mut set = child_of(self.deployment, Kind::MACHINE_SET, &unused);
        set["metadata"]["labels"] = json!({DEPLOYMENT_LABEL: name});
        set["metadata"]["annotations"] = json!({REVISION: revision.to_string()});
        set["spec"] = json!({"replicas": 0, "template": self.deployment["spec"]["template"]});
        set
    }
}
