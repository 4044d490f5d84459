//! The course of an inspection, by the agent or by the BMC.

use std::collections::BTreeSet;
use std::net::IpAddr;

use jiff::SignedDuration;
use jiff::tz::Offset;
use pyrite_api_spec::admin::BootSource;
use pyrite_api_spec::fields::NodeField as F;
use pyrite_api_spec::{Gather, Trigger, Verb};
use serde_json::Value;

use super::operation;
use super::plan::{DONE, FAIL, Op, Plan, Planned, Spending, THINK, silence, waiting};
use super::power::PowerAction;
use super::tasks::Task;
use crate::refusal::{Refusable, Refusal};
use crate::resource::Id;
use crate::world::World;
use crate::world::inspection::Findings;
use crate::world::node::Node;
use crate::world::settings::Phase;

const EVENT_TYPE: &str = "introspection";
const MANAGES_BOOT: &str = "inspector_manage_boot";
const BMC_ADDRESSES: &str = "lookup_bmc_addresses";
/// How long after a heartbeat Ironic takes an agent to be running.
const ALIVE_FOR: SignedDuration = SignedDuration::from_mins(5);

const COLLECT: Op = Op::Spend(Spending::On(Phase::Inspect));
/// What follows once the agent's findings are in.
const CONCLUSION: [Op; 4] = [
    Op::Do(Task::RunAgentHooks),
    Op::Do(Task::DismissInspector),
    Op::Do(Task::ConcludeInspection),
    DONE,
];

impl Node {
    /// Whether an inventory with this BMC address may be the node's.
    pub fn answers_to_bmc(&self, address: &str) -> bool {
        self.noted(BMC_ADDRESSES).as_array().is_some_and(|own| own.iter().any(|own| own == address))
    }

    /// Ironic adds what host names resolve to; here no name does.
    fn note_bmc_addresses(&mut self) {
        let info = self.record[F::DriverInfo].as_object().into_iter().flatten();
        let addresses =
            info.filter(|(key, _)| key.ends_with("_address")).filter_map(|(_, given)| {
                let given = given.as_str()?;
                let url = given.contains("//").then(|| url::Url::parse(given).ok()).flatten();
                let host = url.as_ref().and_then(url::Url::host_str).unwrap_or(given);
                host.trim_matches(['[', ']']).parse().ok().filter(|ip: &IpAddr| !ip.is_loopback())
            });
        let addresses: BTreeSet<_> = addresses.map(|ip| ip.to_string()).gather();
        self.forget(&[BMC_ADDRESSES]);
        if !addresses.is_empty() {
            self.note(BMC_ADDRESSES, Value::from_iter(addresses));
        }
    }
}

impl World {
    pub(super) fn inspection(&mut self, id: Id) -> Plan {
        let node = &mut self.nodes[id];
        node.forget_agent();
        match node.interface(F::InspectInterface) {
            "fake" => vec![COLLECT, DONE],
            // Fake hardware has no wait states, so its agent reports at once.
            "agent" if node.is_fake() => [vec![COLLECT], CONCLUSION.into()].concat(),
            "agent" => vec![THINK, Op::Do(Task::StartInspector)],
            _ => vec![COLLECT, Op::Do(Task::InspectByBmc), DONE],
        }
    }

    pub(super) fn inspect_by_bmc(&mut self, id: Id) -> Planned {
        self.reach_bmc(id)?;
        self.inspect_out_of_band(id).map(|()| Vec::new())
    }

    pub(super) fn start_inspector(&mut self, id: Id) -> Planned {
        if self.nodes[id].interface(F::ManagementInterface).ends_with("redfish") {
            self.reach_bmc(id)?;
            self.add_ports_known_to_bmc(id);
        }
        let node = &mut self.nodes[id];
        node.note(MANAGES_BOOT, true);
        node.note_bmc_addresses();
        let boot = vec![Op::Do(Task::PrepareRamdisk), node.power_on(BootSource::Agent)];
        let report = vec![
            Op::Spend(Spending::On(Phase::AgentBoot)),
            Op::Do(Task::NeedInspector),
            COLLECT,
            Op::Do(Task::NeedInspector),
        ];
        let token = vec![Op::Do(Task::GiveToken)];
        Ok([node.power_off(), boot, waiting(report), token, CONCLUSION.into()].concat())
    }

    pub(super) fn need_inspector(&mut self, id: Id) -> Planned {
        Ok(if self.runs_agent(id) && self.recognises_agent(id) { Vec::new() } else { silence() })
    }

    /// Ends `inspect wait` with a client's findings, in place of the simulated agent's.
    pub fn take_findings(&mut self, id: Id, findings: Findings) -> Refusable {
        self.lock_briefly(id)?;
        self.abandon_work(id);
        self.fire(id, Trigger::Resume).map_err(Refusal::conflict)?;
        self.begin(operation(id), [vec![THINK], CONCLUSION.into()].concat());
        self.work(operation(id)).findings = Some(Box::new(findings));
        Ok(())
    }

    pub(super) fn run_agent_hooks(&mut self, id: Id) -> Planned {
        self.note_time(id, "agent_last_heartbeat");
        let node = &mut self.nodes[id];
        (node.agent, node.awaits_heartbeat) = (Some(self.servers[node.server].boots), true);
        let handed_in = self.work(operation(id)).findings.take();
        let report = handed_in.as_ref().map(|it| it.as_report());
        let mut findings = handed_in.unwrap_or_else(|| Box::new(self.agent_findings(id)));
        self.run_hooks(id, &mut findings)?;
        if let Some(report) = report {
            let machine = &mut self.servers[self.nodes[id].server];
            // What an agent says does not change what the BMC has told Ironic.
            let firmware = machine.shown.firmware.clone();
            machine.take_inventory(report);
            machine.shown.firmware = firmware;
        }
        self.work(operation(id)).findings = Some(findings);
        Ok(Vec::new())
    }

    pub(super) fn dismiss_inspector(&mut self, id: Id) -> Plan {
        let mut plan = Vec::new();
        if self.nodes[id].record.remove_entry(F::DriverInternalInfo, MANAGES_BOOT).is_none() {
            return plan;
        }
        let heard = self.nodes[id].noted("agent_last_heartbeat").as_str();
        let heard = heard.and_then(|time| Offset::UTC.to_timestamp(time.parse().ok()?).ok());
        let is_alive = heard.is_some_and(|at| self.now().duration_since(at) <= ALIVE_FOR);
        if !(is_alive && self.may_fast_track(id)) && self.nodes[id].uses_virtual_media() {
            plan = self.nodes[id].power_off();
        }
        // Metal3 has Ironic power off after an inspection just if fast track is off for all nodes.
        if !self.settings.fast_track && self.fast_track_is_on(id) != Ok(true) {
            let node = &self.nodes[id];
            plan.push(Op::Power(match node.record.flag(F::DisablePowerOff) {
                true => PowerAction::Reboot(self.own_boot_source(node.server)),
                false => PowerAction::Off,
            }));
        }
        plan
    }

    pub(super) fn conclude_inspection(&mut self, id: Id) -> Planned {
        let mut findings = self.work(operation(id)).findings.take().unwrap_or_default();
        self.apply_inspection_rules(id, &mut findings)?;
        findings.plugin_data.as_object_mut().map(|data| data.remove("logs"));
        self.nodes[id].inventory = Some(findings.packed()?);
        Ok(Vec::new())
    }

    /// What a failure and an abort both do.
    fn stop_inspector(&mut self, id: Id) -> Plan {
        self.nodes[id].forget(&[BMC_ADDRESSES]);
        let forget = Op::Do(Task::ForgetAgent);
        [self.dismiss_inspector(id), vec![forget]].concat()
    }

    pub(super) fn inspection_failure(&mut self, id: Id, error: String) -> Plan {
        [self.stop_inspector(id), vec![Op::report(EVENT_TYPE, error), FAIL]].concat()
    }

    pub(super) fn abort_inspection(&mut self, id: Id) -> Result<(), String> {
        let error = "Inspection was aborted by request".to_owned();
        // A change of power may clear the message.
        let plan = [self.stop_inspector(id), vec![Op::SetError(error.clone())]].concat();
        self.report(id, EVENT_TYPE, error);
        self.fire(id, Trigger::Ask(Verb::Abort))?;
        self.begin(operation(id), plan);
        self.work(operation(id)).winding_up = true;
        Ok(())
    }
}
