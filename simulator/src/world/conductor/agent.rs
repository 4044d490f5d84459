//! The agent: booting it, hearing from it, and leaving it running on the fast track.

use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use pyrite_api_spec::admin::BootSource;
use pyrite_api_spec::fields::NodeField as F;
use serde_json::json;

use super::operation;
use super::plan::{Flow, Op, Plan, Planned, Spending, silence};
use super::power::PowerAction;
use super::step_lists::Stepped;
use super::tasks::Task;
use crate::resource::{Id, timestamp};
use crate::world::World;
use crate::world::agenda::Owner;
use crate::world::node::Node;
use crate::world::settings::Phase;

const AGENT_VERSION: &str = "13.0.0";
pub const TOKEN: &str = "agent_secret_token";
const TOKEN_ON_ISO: &str = "agent_secret_token_pregenerated";
pub const START_ATTEMPTED: &str = "agent_start_attempted";

/// From power on until the agent has called in.
pub fn agent_boot() -> Plan {
    vec![Op::Spend(Spending::On(Phase::AgentBoot)), Op::Do(Task::AgentCallsIn)]
}

impl Node {
    /// Leaves Ironic unable to call the agent.
    pub(super) fn forget_agent_url(&mut self) {
        self.agent = None;
        self.forget(&["agent_url"]);
    }

    /// Leaves the agent unable to call Ironic as well.
    pub(super) fn forget_agent(&mut self) {
        self.forget_agent_url();
        self.forget(&[TOKEN, TOKEN_ON_ISO, "agent_verify_ca"]);
    }

    /// Forgets what does not outlast a loss of power.
    pub(super) fn forget_boot(&mut self) {
        self.forget_agent_url();
        if self.noted(TOKEN_ON_ISO).is_null() {
            self.forget(&[TOKEN]);
        }
        let (clean, deploy) = (Stepped::Clean.keys(), Stepped::Deploy.keys());
        self.forget(&[clean.cache, deploy.cache, "agent_verify_ca", START_ATTEMPTED]);
    }
}

impl World {
    /// Whether the agent that Ironic knows is still running.
    pub(super) fn has_agent(&self, id: Id) -> bool {
        let node = &self.nodes[id];
        node.agent == Some(self.servers[node.server].boots) && self.runs_agent(id)
    }

    pub(super) fn runs_agent(&self, id: Id) -> bool {
        self.servers[self.nodes[id].server].shown.booted_from == Some(BootSource::Agent)
    }

    /// Ends the silence of a node whose server a client has booted into the agent again.
    pub(super) fn expect_agent_again(&mut self, id: Id) {
        let (job, node) = (operation(id), &self.nodes[id]);
        let is_silent =
            node.work(job.lane).is_some_and(|work| matches!(work.plan.front(), Some(Op::TimeOut)));
        if is_silent && self.runs_agent(id) && !self.agenda.is_paused(Owner::Work(job)) {
            self.work(job).plan.pop_front();
            self.work(job).first(agent_boot());
            self.agenda.start(Owner::Work(job), Duration::ZERO);
        }
    }

    /// Whether Ironic would use an agent that is still running.
    pub(super) fn may_fast_track(&self, id: Id) -> bool {
        let node = &self.nodes[id];
        node.option("fast_track").unwrap_or(self.settings.fast_track)
            && node.record[F::LastError].is_null()
            && Flow::of(node.state()) != Some(Flow::Service)
    }

    pub(super) fn on_fast_track(&self, id: Id) -> bool {
        self.may_fast_track(id) && self.has_agent(id)
    }

    /// The first heartbeat of a boot, unless the server runs something else by now.
    pub(super) fn agent_calls_in(&mut self, id: Id) -> Planned {
        if !self.runs_agent(id) || !self.recognises_agent(id) {
            return Ok(silence());
        }
        let node = &mut self.nodes[id];
        let machine = &self.servers[node.server];
        let address = machine.shown.nics.iter().find_map(|nic| nic.ipv4.as_deref());
        // A client that plays the agent may have called in first.
        if node.noted("agent_url").is_null() {
            node.note(
                "agent_url",
                format!("https://{}:9999", address.unwrap_or(&machine.shown.id)),
            );
            node.note("agent_version", AGENT_VERSION);
        }
        node.agent = Some(machine.boots);
        self.give_token(id);
        self.heartbeat_arrives(id);
        Ok(Vec::new())
    }

    pub(super) fn give_token(&mut self, id: Id) {
        let node = &mut self.nodes[id];
        if node.noted(TOKEN).is_null() {
            let bytes: [u8; 32] = self.servers[node.server].chance.bytes();
            node.note(TOKEN, BASE64_URL_SAFE_NO_PAD.encode(bytes));
        }
    }

    pub(super) fn heartbeat_arrives(&mut self, id: Id) {
        self.note_time(id, "agent_last_heartbeat");
        let now = timestamp(self.now());
        self.nodes[id].record.set(F::ProvisionUpdatedAt, now);
    }

    /// Asks the agent for its steps.
    pub(super) fn fetch_steps(&mut self, id: Id, flow: Stepped) {
        let node = &mut self.nodes[id];
        node.note("hardware_manager_version", json!({"generic_hardware_manager": "1.2"}));
        node.note(flow.keys().cache, flow.agent_steps());
        self.note_time(id, flow.keys().cached_at);
    }

    /// Arranges that the next boot is the agent's.
    pub(super) fn prepare_agent_boot(&mut self, id: Id) -> Planned {
        self.nodes[id].note(START_ATTEMPTED, true);
        self.prepare_ramdisk(id)
    }

    /// The boot interface's part of that.
    pub(super) fn prepare_ramdisk(&mut self, id: Id) -> Planned {
        self.check_agent_image(id)?;
        if !self.nodes[id].uses_virtual_media() {
            return self.settle_boot_mode(id);
        }
        if self.on_fast_track(id) {
            return Ok(Vec::new());
        }
        if self.nodes[id].record.entry(F::DriverInfo, "deploy_iso").is_none() {
            self.nodes[id].note(TOKEN_ON_ISO, true);
            self.give_token(id);
        }
        Ok(vec![Op::Power(PowerAction::Off), Op::Do(Task::InsertBootMedia)])
    }

    pub(super) fn insert_boot_media(&mut self, id: Id) -> Planned {
        self.nodes[id].note("vmedia_transport_protocol", "HTTP");
        self.settle_boot_mode(id)
    }

    /// Removes what the agent booted from. An ISO is only ejected with the power off.
    pub(super) fn clean_up_agent_boot(&mut self, id: Id) -> Planned {
        let ejects = self.nodes[id].uses_virtual_media() && !self.on_fast_track(id);
        Ok(ejects.then_some(Op::Power(PowerAction::Off)).into_iter().collect())
    }
}
