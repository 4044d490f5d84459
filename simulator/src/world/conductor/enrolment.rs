//! Taking charge of a server: verifying its BMC, and adopting what runs on it.

use pyrite_api_spec::admin::Drive;
use pyrite_api_spec::fields::NodeField as F;

use super::plan::{DONE, FAIL, Op, Plan, Planned, Spending, THINK};
use super::tasks::Task;
use crate::resource::{Id, is_given};
use crate::world::node::power_state;
use crate::world::settings::Phase;
use crate::world::{Protocol, World};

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
        // As at the end of a deployment to disk, but Ironic sets no boot device while it adopts.
        self.reach_bmc(id)?;
        self.withdraw_boot_media(id);
        self.settle_boot_mode(id)?;
        self.follow_secure_boot(id, true)?;
        Ok(Vec::new())
    }

    /// Takes away what the node's boot interface could boot in place of the disk.
    fn withdraw_boot_media(&mut self, id: Id) {
        let node = &self.nodes[id];
        let machine = &mut self.servers[node.server];
        if node.uses_virtual_media() {
            machine.eject(Drive::Cdrom);
            let asks = |key| is_given(&node.record[F::DriverInfo][key]);
            if asks("config_via_removable") || asks("config_via_floppy") {
                machine.eject(Drive::Floppy);
            }
        } else if Protocol::of(node.interface(F::BootInterface)) == Protocol::None {
            // The network's boot script now leads to the disk. An ISO in the drive needs none.
            let disc = machine.shown.controls.media.get(&Drive::Cdrom);
            machine.shown.iso.take_if(|live| disc != Some(live));
        }
    }

    pub(super) fn adoption_failure(&mut self, id: Id, error: String) -> Plan {
        self.nodes[id].restore_deploy_interface();
        self.nodes[id].record.clear(F::PowerState);
        vec![Op::report("adoption", error), FAIL]
    }
}
