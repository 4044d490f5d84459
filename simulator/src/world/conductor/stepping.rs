//! Running the steps of a cleaning, a deployment or a servicing, one after the other.

use pyrite_api_spec::admin::{BootSource, Event};
use pyrite_api_spec::fields::NodeField as F;
use pyrite_api_spec::{ProvisionState, Trigger};
use serde_json::Value;

use super::agent::{START_ATTEMPTED, agent_boot};
use super::cleaning::DECLARATIVE;
use super::deployment::ASKED_STEPS;
use super::plan::{FAIL, Op, Plan, Planned, STEP_TIME, silence, waiting};
use super::power::PowerAction;
use super::step_lists::{RESERVED, Stepped, check_args, unsupported};
use super::tasks::Task;
use super::{Visit, operation};
use crate::resource::Id;
use crate::world::node::Node;
use crate::world::steps::{Effect, OTHER, Place, Step, identity};
use crate::world::{Severity, World};

const FINISH: Op = Op::Do(Task::FinishStep);

impl Node {
    pub(super) fn set_steps(&mut self, flow: Stepped, steps: Vec<Value>) {
        self.record.clear(flow.keys().step);
        self.note(flow.keys().list, steps);
        self.note(flow.keys().index, Value::Null);
    }

    /// The interface and name of the step that the node shows.
    pub(super) fn shown_step(&self, flow: Stepped) -> Option<(&str, &str)> {
        Some(identity(&self.record[flow.keys().step])).filter(|(_, name)| !name.is_empty())
    }

    pub(super) fn disables_ramdisk(&self, flow: Stepped) -> bool {
        *self.noted(flow.keys().disable_ramdisk) == true
    }

    /// Forgets that a step is waiting for the BMC.
    pub(super) fn forget_async_step(&mut self) {
        for keys in Stepped::ALL.map(Stepped::keys) {
            self.forget(&[keys.reboot, keys.polling, keys.skip]);
        }
    }

    /// What a failure leaves of a cleaning or a servicing: the list of steps stays.
    pub(super) fn leave_failed_step(&mut self, flow: Stepped) {
        self.record.clear(flow.keys().step);
        self.forget(&[flow.keys().index]);
        self.forget_async_step();
        self.forget_agent();
        self.restore_deploy_interface();
    }
}

impl World {
    fn stepped(&self, id: Id) -> Result<Stepped, String> {
        Stepped::of(self.nodes[id].state()).ok_or_else(|| "the node has no steps to run".into())
    }

    pub(super) fn current_step(&mut self, id: Id) -> Result<Step, String> {
        self.work(operation(id)).step.clone().ok_or_else(|| "the node is in no step".into())
    }

    /// Forgets an operation's steps, and the agent too unless it may stay.
    pub(super) fn forget_steps(&mut self, id: Id, flow: Stepped) {
        let keeps_agent = flow != Stepped::Service && self.may_fast_track(id);
        let (node, keys) = (&mut self.nodes[id], flow.keys());
        if !keeps_agent {
            node.forget_agent();
        }
        node.note(keys.list, Value::Null);
        node.forget(&[
            keys.cache,
            keys.index,
            keys.disable_ramdisk,
            "steps_validated",
            START_ATTEMPTED,
        ]);
        node.forget(match flow {
            Stepped::Clean => &[DECLARATIVE],
            Stepped::Deploy => &[ASKED_STEPS],
            Stepped::Service => &[],
        });
        node.forget_async_step();
    }

    /// Leaves the last step, and forgets them all.
    pub(super) fn end_steps(&mut self, id: Id, flow: Stepped) {
        self.nodes[id].record.clear(flow.keys().step);
        self.work(operation(id)).step = None;
        self.forget_steps(id, flow);
    }

    /// The history's name for the operation.
    fn flow_name(&self, id: Id, flow: Stepped) -> &'static str {
        match flow {
            Stepped::Clean if self.nodes[id].cleans_manually() => "manual_cleaning",
            Stepped::Clean => "automated_cleaning",
            Stepped::Deploy => "deployment",
            Stepped::Service => "servicing",
        }
    }

    pub(super) fn record_start(&mut self, id: Id, flow: Stepped) {
        let steps = self.nodes[id].noted(flow.keys().list).as_array().into_iter().flatten();
        let names: Vec<_> = steps.map(identity).map(|(i, name)| format!("{i}.{name}")).collect();
        let name = self.flow_name(id, flow);
        let event = format!("The {} began, with [{}]", name.replace('_', " "), names.join(", "));
        self.record_history(id, Severity::Info, &format!("{name}_start"), &event);
    }

    pub(super) fn record_end(&mut self, id: Id, flow: Stepped, failed: Option<&Step>) {
        let name = self.flow_name(id, flow);
        let (kind, name) = (format!("{name}_end"), name.replace('_', " "));
        match failed {
            Some(step) => {
                self.report(id, &kind, format!("The {name} ended at {}", step.full_name()))
            }
            None => {
                self.record_history(id, Severity::Info, &kind, &format!("The {name} succeeded"))
            }
        }
    }

    pub(super) fn first_step(&mut self, id: Id) -> Planned {
        self.run_step(id, Some(0))
    }

    /// Goes on after the step that the node shows, or performs the abort that waited for it.
    pub(super) fn next_step(&mut self, id: Id) -> Planned {
        let flow = self.stepped(id)?;
        let (node, keys) = (&self.nodes[id], flow.keys());
        if node.record[keys.step]["abort_after"] == true {
            let plan = [vec![FAIL], self.tidy_after_abort(id, flow)].concat();
            self.wind_up(id, plan);
            return Ok(Vec::new());
        }
        match node.shown_step(flow) {
            Some(_) => {
                let index = node.noted(keys.index).as_u64();
                self.run_step(id, index.map(|index| (index as usize).saturating_add(1)))
            }
            None => self.first_step(id),
        }
    }

    fn run_step(&mut self, id: Id, index: Option<usize>) -> Planned {
        let flow = self.stepped(id)?;
        let list = self.nodes[id].noted(flow.keys().list);
        let Some(listed) = index.and_then(|index| list.get(index)).cloned() else {
            return Ok(match flow {
                Stepped::Clean => self.finish_cleaning(id),
                Stepped::Deploy => self.finish_deployment(id),
                Stepped::Service => self.finish_servicing(id),
            });
        };
        let (spec, (interface, name)) = (self.runnable_step(id, flow, &listed), identity(&listed));
        let step = Step {
            interface: interface.to_owned(),
            name: name.to_owned(),
            args: listed["args"].clone(),
            spec: spec.unwrap_or(OTHER),
        };
        self.note(id, Event::Step { step: step.full_name() });
        let node = &mut self.nodes[id];
        node.awaits_heartbeat = false;
        node.record.set(flow.keys().step, listed.clone());
        node.note(flow.keys().index, index);
        let work = self.work(operation(id));
        work.leave(Visit::Step);
        work.step = Some(step.clone());

        let mut plan = match (name, spec) {
            _ if listed["execute_on_child_nodes"] == true => {
                self.run_on_children(id, flow, &listed)?
            }
            ("hold", _) => return Ok(vec![Op::Fire(Trigger::Hold)]),
            // With `seconds`, Ironic resumes and then forgets to go on.
            ("wait", _) if step.args.get("seconds").is_some() => {
                return Ok(vec![Op::Fire(Trigger::Wait), STEP_TIME, Op::Fire(Trigger::Resume)]);
            }
            ("wait", _) => waiting(silence()),
            _ if RESERVED.contains(&name) => vec![Op::Power(self.power_step(id, name))],
            (_, None) => return Err(unsupported(flow, &listed)),
            (_, Some(spec)) => {
                // Only a vendor's steps put up with arguments that they do not know.
                if interface != "vendor" {
                    check_args(&listed, spec)?;
                }
                self.plan_step(id, flow, &step)?
            }
        };
        plan.push(Op::Do(Task::NextStep));
        Ok(plan)
    }

    fn power_step(&self, id: Id, name: &str) -> PowerAction {
        let source = self.own_boot_source(self.nodes[id].server);
        match name {
            "power_on" => PowerAction::On(source),
            "power_off" => PowerAction::Off,
            _ => PowerAction::Reboot(source),
        }
    }

    fn run_on_children(&mut self, id: Id, flow: Stepped, listed: &Value) -> Planned {
        let limit = listed["limit_child_node_execution"].as_array().filter(|only| !only.is_empty());
        for child in self.children(id) {
            let (node, name) = (&self.nodes[child], identity(listed).1);
            if limit.is_some_and(|only| !only.iter().any(|uuid| uuid == node.record.uuid())) {
                continue;
            }
            node.check_unlocked().map_err(|refusal| refusal.sentence)?;
            if ["power_on", "power_off", "reboot"].contains(&name) {
                self.change_power_at_once(child, self.power_step(child, name))?;
                continue;
            }
            let spec = self.runnable_step(child, flow, listed);
            let spec = spec.ok_or_else(|| unsupported(flow, listed))?;
            check_args(listed, spec)?;
            let step = Step { spec, ..self.current_step(id)? };
            self.finish_effect(child, &step)?;
        }
        Ok(vec![STEP_TIME])
    }

    /// What happens between a step's beginning and the next step's.
    fn plan_step(&mut self, id: Id, flow: Stepped, step: &Step) -> Planned {
        self.check_effect(id, step)?;
        match step.spec.place {
            Place::Agent if !self.has_agent(id) => Err("the agent is not running".into()),
            Place::Agent => {
                self.start_effect(id, step);
                Ok(waiting(vec![STEP_TIME, FINISH]))
            }
            Place::Bmc if self.has_effect(id, step) => self.plan_bmc_step(id, flow, step),
            _ if step.spec.effect == Effect::Stall => Ok(waiting(silence())),
            _ => {
                self.start_effect(id, step);
                Ok(self.plan_deploy_step(id, step).unwrap_or_else(|| vec![STEP_TIME, FINISH]))
            }
        }
    }

    /// The BMC applies a change while the server boots, unless the change is to the BMC itself.
    fn plan_bmc_step(&mut self, id: Id, flow: Stepped, step: &Step) -> Planned {
        self.reach_bmc(id)?;
        let updates =
            step.args["settings"].as_array().filter(|_| step.spec.effect == Effect::UpdateFirmware);
        let reboots = updates.is_none_or(|all| all.iter().any(|part| part["component"] != "bmc"));
        let (node, keys) = (&mut self.nodes[id], flow.keys());
        // Only the BMC is asked about an update, so a cleaning can end before the agent is back.
        let last = node.noted(keys.list).as_array().and_then(|steps| steps.len().checked_sub(1));
        let ends_cleaning = flow == Stepped::Clean && *node.noted(keys.index) == Value::from(last);
        let with_agent = !(node.disables_ramdisk(flow) || (updates.is_some() && ends_cleaning));
        let is_bios = matches!(step.spec.effect, Effect::ApplyBios | Effect::ResetBios);
        node.note(keys.reboot, reboots);
        node.note(keys.polling, !(is_bios && with_agent));
        node.note(keys.skip, !is_bios);
        let work = vec![STEP_TIME, FINISH];
        let mut plan = match (reboots, with_agent) {
            (false, _) => waiting(work),
            (true, false) => {
                let source = self.own_boot_source(self.nodes[id].server);
                [vec![Op::Power(PowerAction::Reboot(source))], waiting(work)].concat()
            }
            (true, true) => {
                let reboot = Op::Power(PowerAction::Reboot(BootSource::Agent));
                let boot = vec![Op::Do(Task::PrepareAgentBoot), reboot];
                [boot, waiting([work, agent_boot()].concat())].concat()
            }
        };
        plan.push(Op::Do(Task::ForgetAsyncStep));
        plan.extend(
            (flow == Stepped::Deploy && reboots).then_some(Op::Do(Task::SettleDeploySteps)),
        );
        Ok(plan)
    }

    pub(super) fn finish_step(&mut self, id: Id) -> Planned {
        let step = self.current_step(id)?;
        if step.spec.place == Place::Agent {
            if !self.has_agent(id) {
                // Ironic takes an agent that has booted afresh for the end of the step.
                return Ok(if self.runs_agent(id) { agent_boot() } else { silence() });
            }
            self.heartbeat_arrives(id);
        }
        self.finish_effect(id, &step).map(|()| Plan::new())
    }

    /// Whether `abort` has to wait for the end of the step, which it then marks.
    pub(super) fn defer_abort(&mut self, id: Id) -> bool {
        let node = &mut self.nodes[id];
        let goes_on =
            !matches!(node.state(), ProvisionState::ServiceFailed | ProvisionState::DeployHold);
        let Some(flow) = Stepped::of(node.state()).filter(|_| goes_on) else { return false };
        let field: F = flow.keys().step;
        let defers = node.shown_step(flow).is_some() && node.record[field]["abortable"] != true;
        if defers {
            node.put(field, "abort_after", true);
        }
        defers
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use serde_json::json;

    use super::*;
    use crate::world::{Address, EPOCH, later};

    /// A snapshot may hold any index.
    #[test]
    fn the_largest_step_index_ends_the_steps() {
        let config = json!({"fleet": [{"name": "a", "state": "wait call-back"}]});
        let config = serde_json::from_value(config).unwrap();
        let mut world =
            World::new(crate::api::IRONIC, &config, Address::new(None, "").unwrap(), EPOCH)
                .unwrap();
        let id = world.find_node("a").unwrap();
        world.nodes[id].note(Stepped::Deploy.keys().index, u64::MAX);
        world.remove_rule("hold-a").unwrap();
        world.advance_to(later(EPOCH, Duration::from_secs(3600)));
        assert_eq!(world.nodes[id].state(), ProvisionState::Active);
        assert_eq!(world.servers[world.nodes[id].server].shown.counters.deploys, 0);
    }
}
