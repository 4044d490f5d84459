//! The function behind each operation.

use http::StatusCode;
use pyrite_api_spec::for_collection;
use pyrite_api_spec::routes::Operation::*;

use super::records::{self, allocations, nodes};
use super::{Call, Reply, agent, discovery, hardware, maintenance, raid, service, states, traits};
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
        Drivers => discovery::drivers,
        Driver => discovery::driver,
        DriverProperties => discovery::driver_properties,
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

        Validate => hardware::validate,
        Raid => raid::set_target,
        Bios => hardware::bios,
        BiosSetting => hardware::bios_setting,
        Firmware => hardware::firmware,
        DriverDiskProperties | DriverMethods | DriverPassthru | BootMode | SecureBoot | Console
        | SetConsole | BootDevice | BootDevices | SetBootDevice | Nmi | Indicators | Indicator
        | SetIndicator | NodeMethods | NodePassthru | Vifs | AttachVif | DetachVif
        | VirtualMedia | AttachMedia | DetachMedia => not_simulated,
    };
    handler(world, call)
}

fn not_simulated(_: &mut World, call: &Call) -> Refusable<Reply> {
    let sentence = format!("Ironic has {}, but pyrite does not simulate it.", call.request.path);
    Err(Refusal::new(StatusCode::NOT_IMPLEMENTED, sentence))
}
