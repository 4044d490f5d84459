//! Accepting or refusing a verb.

use http::StatusCode;
use pyrite_api_spec::fields::NodeField as F;
use pyrite_api_spec::{ProvisionState, Trigger, Verb};
use serde_json::Value;

use super::plans::Flow;
use crate::refusal::{Refusable, Refusal};
use crate::resource::{Id, timestamp};
use crate::world::World;
use crate::world::agenda::{Job, Lane};
use crate::world::steps::Step;

/// A well-formed provision-state request.
pub struct Order {
    /// In its canonical spelling, and allowed in the node's state.
    pub verb: Verb,
    pub steps: Vec<Step>,
    pub config_drive: Option<Value>,
    pub disable_ramdisk: bool,
}

impl World {
    pub fn order(&mut self, id: Id, mut order: Order) -> Refusable {
        self.check_order(id, order.verb)?;
        if order.verb == Verb::Abort {
            self.abort(id);
            return Ok(());
        }
        self.abandon_work(id);
        self.fire(id, Trigger::Ask(order.verb));
        let (now, fast_track) = (self.now(), self.settings.fast_track);
        let node = &mut self.nodes[id];
        let Some(flow) = Flow::of(node.state()) else {
            self.watch_power(id);
            return Ok(());
        };
        // Ironic does not trust an agent that was there for an error.
        let failed = !node.record[F::LastError].take().is_null();
        if failed || !fast_track || !matches!(flow, Flow::Clean | Flow::Deploy) {
            node.agent = None;
        }
        if matches!(flow, Flow::Clean | Flow::Deploy | Flow::Adopt | Flow::Undeploy) {
            node.detect_deploy_interface();
        }
        match order.verb {
            Verb::Inspect => node.record.set(F::InspectionStartedAt, timestamp(now)),
            Verb::Clean => {
                node.record.set(F::TargetProvisionState, ProvisionState::Manageable.to_string());
            }
            Verb::Active | Verb::Rebuild => {
                if let Some(drive) = order.config_drive.take() {
                    node.record[F::InstanceInfo]["configdrive"] = drive;
                }
                self.servers[node.server].shown.iso = None;
            }
            _ => {}
        }
        self.show_step(id, None);
        let plan = self.plan(id, flow, order);
        self.begin(Job { node: id, lane: Lane::Provision }, plan);
        Ok(())
    }

    fn check_order(&self, id: Id, verb: Verb) -> Refusable {
        let node = &self.nodes[id];
        node.check_unlocked()?;
        let uuid = node.uuid;
        let needs: &[F] = match verb {
            Verb::Deleted | Verb::Rebuild if node.record.flag(F::Protected) => {
                let sentence = format!("Node {uuid} is protected and cannot be undeployed.");
                return Err(Refusal::new(StatusCode::FORBIDDEN, sentence));
            }
            Verb::Provide if node.record.flag(F::Retired) => {
                return Err(Refusal::conflict(format!("Node {uuid} is retired.")));
            }
            Verb::Abort
                if node.state() == ProvisionState::ServiceFailed && node.in_maintenance() =>
            {
                let sentence = format!("Take node {uuid} out of maintenance before the abort.");
                return Err(Refusal::conflict(sentence));
            }
            Verb::Active | Verb::Rebuild => &[F::PowerInterface, F::DeployInterface],
            Verb::Inspect => &[F::PowerInterface, F::InspectInterface],
            Verb::Rescue | Verb::Unrescue => &[F::PowerInterface, F::RescueInterface],
            Verb::Clean | Verb::Deleted | Verb::Service => &[F::PowerInterface],
            _ => &[],
        };
        needs.iter().try_for_each(|&interface| self.validate(id, interface)).map_err(|reason| {
            Refusal::invalid(format!("Failed to validate node {uuid} for {verb}: {reason}."))
        })
    }
}
