//! Rescuing an instance, and returning to it.

use pyrite_api_spec::admin::Power;
use pyrite_api_spec::fields::NodeField as F;

use super::plan::{DONE, FAIL, Op, Plan, Planned, THINK};
use super::tasks::Task;
use crate::resource::Id;
use crate::world::node::Node;
use crate::world::{Severity, World};

const PASSWORDS: [&str; 2] = ["rescue_password", "hashed_rescue_password"];
const CLEAN_UP: Op = Op::Do(Task::CleanUpRescue);

impl Node {
    /// No reply shows either key unmasked and no agent reads them, so nothing is hashed.
    fn set_rescue_password(&mut self, password: &str) {
        PASSWORDS.into_iter().for_each(|key| self.put(F::InstanceInfo, key, password));
    }

    pub(super) fn forget_rescue_password(&mut self) {
        PASSWORDS.into_iter().for_each(|key| drop(self.record.remove_entry(F::InstanceInfo, key)));
    }

    fn rescues_with_agent(&self) -> bool {
        !self.is_fake() && self.interface(F::RescueInterface) == "agent"
    }
}

impl World {
    /// Checks a request to rescue, and keeps the password if it is good.
    pub(super) fn check_rescue(&mut self, id: Id, password: &str) -> Result<(), String> {
        self.nodes[id].forget_agent();
        self.nodes[id].set_rescue_password(password);
        let interfaces = [F::PowerInterface, F::RescueInterface];
        let checked = interfaces.into_iter().try_for_each(|field| self.validate(id, field));
        checked.inspect_err(|_| self.nodes[id].forget_rescue_password())
    }

    /// What the rescue interface `agent` needs beside a way to boot.
    pub(super) fn check_rescue_agent(&self, id: Id) -> Result<(), String> {
        let node = &self.nodes[id];
        let has = |key| node.record.entry(F::DriverInfo, key).is_some();
        let has_image = (has("rescue_kernel") && has("rescue_ramdisk"))
            || (has("rescue_iso") && node.uses_virtual_media());
        if !has_image && !self.settings.default_agent_image {
            return Err("driver_info is missing rescue_kernel and rescue_ramdisk".into());
        }
        match node.record.entry(F::InstanceInfo, "rescue_password") {
            Some(password) if !password.trim().is_empty() => Ok(()),
            _ => Err("instance_info is missing rescue_password".into()),
        }
    }

    pub(super) fn rescue(&self, id: Id) -> Plan {
        if !self.nodes[id].rescues_with_agent() {
            return vec![THINK, DONE];
        }
        [vec![THINK], self.leave_instance_for_agent(id), vec![CLEAN_UP, DONE]].concat()
    }

    pub(super) fn clean_up_rescue(&mut self, id: Id) -> Planned {
        if !self.nodes[id].rescues_with_agent() {
            return Ok(Vec::new());
        }
        self.nodes[id].forget_rescue_password();
        self.clean_up_agent_boot(id)
    }

    pub(super) fn rescue_failure(&mut self, id: Id, was_waiting: bool, error: String) -> Plan {
        let node = &mut self.nodes[id];
        node.forget_rescue_password();
        let stop =
            if was_waiting { [node.power_off(), vec![CLEAN_UP]].concat() } else { Vec::new() };
        [stop, vec![Op::report("rescue", error), FAIL]].concat()
    }

    /// Unlike other aborts, this one leaves no `last_error`.
    pub(super) fn rescue_abort() -> Plan {
        let record = Op::Do(Task::RecordRescueAbort);
        vec![CLEAN_UP, record]
    }

    pub(super) fn unrescue(&mut self, id: Id) -> Plan {
        self.nodes[id].forget_agent_url();
        let leave = Op::Do(Task::LeaveRescue);
        vec![THINK, leave, Op::Do(Task::ForgetAgent), DONE]
    }

    pub(super) fn record_rescue_abort(&mut self, id: Id) {
        self.record_history(id, Severity::Info, "rescue", "The rescue was aborted by request");
        self.nodes[id].forget_agent_url();
    }

    pub(super) fn leave_rescue(&mut self, id: Id) -> Planned {
        let node = &self.nodes[id];
        if !node.supports(F::RescueInterface) {
            return Err("the node has no rescue interface".into());
        }
        if !node.rescues_with_agent() {
            return Ok(Vec::new());
        }
        let boot = node.power_on(self.own_boot_source(node.server));
        let back = vec![Op::Powered(Power::On), CLEAN_UP, Op::Do(Task::SettleBootMode), boot];
        Ok([node.power_off(), back].concat())
    }
}
