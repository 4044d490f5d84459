//! Taking charge of a server: verifying its BMC, and adopting what runs on it.

use pyrite_api_spec::fields::NodeField as F;

use super::plan::{DONE, FAIL, Op, Plan, Planned, Spending, THINK};
use super::tasks::Task;
use crate::resource::Id;
use crate::world::World;
use crate::world::node::power_state;
use crate::world::settings::Phase;

pub const VERIFICATION: [Op; 3] =
    [Op::Spend(Spending::On(Phase::Verify)), Op::Do(Task::Verify), DONE];
pub const ADOPTION: [Op; 3] = [THINK, Op::Do(Task::Adopt), DONE];

impl World {
    pub(super) fn verify(&mut self, id: Id) -> Planned {
        let power = self.read_power(id)?;
        self.read_hardware(id);
        self.nodes[id].record.set(F::PowerState, power.map(power_state));
        Ok(Vec::new())
    }

    pub(super) fn adopt(&mut self, id: Id) -> Planned {
        self.nodes[id].classify_image()?;
        let is_live = self.nodes[id].interface(F::DeployInterface) == "ramdisk";
        if is_live {
            self.validate(id, F::BootInterface)?;
        }
        let node = &mut self.nodes[id];
        node.detect_deploy_interface();
        if node.is_fake() || node.deploy_method() == "ramdisk" {
            return Ok(Vec::new());
        }
        self.settle_boot_mode(id)
    }

    pub(super) fn adoption_failure(&mut self, id: Id, error: String) -> Plan {
        self.nodes[id].restore_deploy_interface();
        self.nodes[id].record.clear(F::PowerState);
        vec![Op::report("adoption", error), FAIL]
    }
}
