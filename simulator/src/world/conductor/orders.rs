//! Accepting or refusing a verb that the node's state allows.

use http::StatusCode;
use pyrite_api_spec::fields::NodeField as F;
use pyrite_api_spec::{ProvisionState, Trigger, Verb};
use serde_json::Value;

use super::cleaning::AUTOMATED_CLEANING;
use super::enrolment::{ADOPTION, VERIFICATION};
use super::operation;
use super::plan::{Flow, Op, Plan};
use super::tasks::Task;
use crate::refusal::{Refusable, Refusal};
use crate::resource::Id;
use crate::world::World;

/// A well-formed provision-state request.
pub struct Order {
    /// In its canonical spelling, and allowed in the node's state.
    pub verb: Verb,
    /// A list, or null.
    pub steps: Value,
    pub config_drive: Option<Value>,
    pub disable_ramdisk: Option<bool>,
    pub rescue_password: String,
}

impl World {
    pub fn order(&mut self, id: Id, order: Order) -> Refusable {
        self.check_capacity(order.verb)?;
        self.lock_briefly(id)?;
        self.load_driver(id)?;
        self.check_standing(id, order.verb)?;
        let (uuid, verb) = (self.nodes[id].uuid, order.verb);
        self.check_needs(id, &order).map_err(|reason| {
            Refusal::invalid(format!("Failed to validate node {uuid} for {verb}: {reason}."))
        })?;
        let started = if verb == Verb::Abort { self.abort(id) } else { self.start(id, order) };
        started.map_err(Refusal::invalid)
    }

    fn start(&mut self, id: Id, order: Order) -> Result<(), String> {
        self.abandon_work(id);
        self.fire(id, Trigger::Ask(order.verb))?;
        let Some(flow) = Flow::of(self.nodes[id].state()) else {
            self.watch_power(id);
            return Ok(());
        };
        self.nodes[id].record.clear(F::LastError);
        let plan = self.plan(id, flow, order);
        self.begin(operation(id), plan);
        Ok(())
    }

    fn plan(&mut self, id: Id, flow: Flow, order: Order) -> Plan {
        let Order { verb, steps, config_drive, disable_ramdisk, .. } = order;
        match flow {
            // Ironic goes on without leaving the wait state.
            _ if verb == Verb::Unhold => vec![Op::Do(Task::NextStep)],
            Flow::Verify => VERIFICATION.into(),
            Flow::Inspect => self.inspection(id),
            Flow::Clean if verb == Verb::Provide => AUTOMATED_CLEANING.into(),
            Flow::Clean => self.clean_manually(id, steps, disable_ramdisk == Some(true)),
            Flow::Deploy => self.deploy(id, steps, config_drive),
            Flow::Undeploy => self.undeploy(id),
            Flow::Adopt => ADOPTION.into(),
            Flow::Rescue => self.rescue(id),
            Flow::Unrescue => self.unrescue(id),
            Flow::Service => self.service(id, steps, disable_ramdisk),
        }
    }

    /// Refuses a verb while too many nodes are at that kind of work.
    fn check_capacity(&self, verb: Verb) -> Refusable {
        use ProvisionState::{CleanWait, Cleaning, Deleting, DeployWait, Deploying};
        let (limit, states): (_, &[_]) = match verb {
            Verb::Active | Verb::Rebuild => {
                (self.settings.max_concurrent_deploy, &[Deploying, DeployWait])
            }
            Verb::Clean | Verb::Deleted => {
                (self.settings.max_concurrent_clean, &[Deleting, Cleaning, CleanWait])
            }
            _ => return Ok(()),
        };
        let busy = self.nodes.rows().values().filter(|node| states.contains(&node.state()));
        if limit == 0 || busy.count() < limit as usize {
            return Ok(());
        }
        let sentence = format!("Already {limit} nodes are at such work; send {verb} again later.");
        Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, sentence))
    }

    /// Refuses a verb for a node that is in maintenance, protected or retired.
    fn check_standing(&self, id: Id, verb: Verb) -> Refusable {
        use Verb::{Abort, Active, Clean, Deleted, Provide, Rebuild, Rescue, Service, Unrescue};
        let node = &self.nodes[id];
        let (status, problem) = match verb {
            Active | Rebuild | Clean | Service | Rescue | Unrescue if node.in_maintenance() => {
                (StatusCode::BAD_REQUEST, "is in maintenance mode")
            }
            Abort if node.state() == ProvisionState::ServiceFailed && node.in_maintenance() => {
                (StatusCode::CONFLICT, "is in maintenance mode")
            }
            Deleted | Rebuild if node.record.flag(F::Protected) => {
                (StatusCode::FORBIDDEN, "is protected")
            }
            Provide if node.record.flag(F::Retired) => (StatusCode::BAD_REQUEST, "is retired"),
            _ => return Ok(()),
        };
        Err(Refusal::new(status, format!("Node {} {problem}, which rules out {verb}.", node.uuid)))
    }

    /// Whether the node has what the verb needs.
    fn check_needs(&mut self, id: Id, order: &Order) -> Result<(), String> {
        let interfaces: &[F] = match order.verb {
            Verb::Active | Verb::Rebuild => {
                return self.check_deployment(id, order.verb, &order.steps);
            }
            Verb::Rescue => return self.check_rescue(id, &order.rescue_password),
            Verb::Inspect => &[F::PowerInterface, F::InspectInterface],
            Verb::Clean | Verb::Deleted | Verb::Service | Verb::Unrescue => &[F::PowerInterface],
            _ => &[],
        };
        interfaces.iter().try_for_each(|&interface| self.validate(id, interface))
    }
}
