//! The function behind each operation.

use pyrite_api_spec::for_collection;
use pyrite_api_spec::routes::Operation::*;

use super::driver::{boot, catalog, media, panel, passthru, raid, readings, vifs};
use super::records::{self, allocations, nodes};
use super::{Call, Reply, agent, discovery, maintenance, service, states, traits};
use crate::refusal::{Refusable, Refusal};
use crate::world::World;

pub fn handle(world: &mut World, call: &Call) -> Refusable<Reply> {
    let handler = match call.route.operation {
        Records(collection, action) => {
            for_collection!(collection, F => records::handler::<F>(action))
        }
        Traits(collection, change) => return traits::serve(world, call, collection, change),
        Absent => return Err(Refusal::not_found("The resource", call.item())),
        Versions => discovery::versions,
        Shards => service::shards,
        Events => service::events,
        Volume => service::volume,
        Children => nodes::children,
        NodeAllocation => allocations::of_node,
        ReleaseNode => allocations::release_node,
        BeginMaintenance => maintenance::begin,
        EndMaintenance => maintenance::end,

        States => states::show,
        Provision => states::provision,
        Power => states::power,

        Inventory => agent::inventory,
        Lookup => agent::lookup,
        Heartbeat => agent::heartbeat,
        ContinueInspection => agent::continue_inspection,

        Drivers => catalog::list,
        Driver => catalog::show,
        DriverProperties => catalog::properties,
        DriverDiskProperties => raid::disk_properties,
        DriverMethods => passthru::driver_methods,
        DriverPassthru => passthru::call_driver,
        NodeMethods => passthru::node_methods,
        NodePassthru => passthru::call_node,
        Validate => readings::validate,
        Bios => readings::bios,
        BiosSetting => readings::bios_setting,
        Firmware => readings::firmware,
        Raid => raid::set_target,
        BootDevice => boot::device,
        BootDevices => boot::devices,
        SetBootDevice => boot::set_device,
        BootMode => boot::set_mode,
        SecureBoot => boot::set_secure,
        Console => panel::console,
        SetConsole => panel::set_console,
        Nmi => panel::inject_nmi,
        Indicators => panel::indicators,
        Indicator => panel::indicator,
        SetIndicator => panel::set_indicator,
        Vifs => vifs::list,
        AttachVif => vifs::attach,
        DetachVif => vifs::detach,
        VirtualMedia => media::list,
        AttachMedia => media::attach,
        DetachMedia => media::detach,
    };
    handler(world, call)
}
