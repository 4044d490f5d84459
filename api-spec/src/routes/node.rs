//! The routes below one node.

use super::Early::*;
use super::Method::*;
use super::Operation as Op;
use super::collections::{DETAIL, FIELDS, IDENT, WORDS, traits};
use super::service::passthru;
use super::{Content, Mount, Route};
use crate::Microversion as V;
use crate::fields::Collection;
use crate::fields::spec::{FLAG, Kind, LIST, TEXT, a};

fn states() -> Vec<Mount> {
    let change = |operation, tail, summary| {
        Route::new(Put, operation, summary).at(tail).status(202).finds_first()
    };
    let provision = change(Op::Provision, "provision", "Send a verb").takes(&[
        ("target", TEXT.required().about("The verb.")),
        ("configdrive", a(Kind::Any).shaped("TextOrObject").about("A URL, base64, or its parts.")),
        ("clean_steps", LIST.about("For `clean`.")),
        ("deploy_steps", LIST.about("For `active` and `rebuild`.")),
        ("rescue_password", TEXT.about("For `rescue`.")),
        ("disable_ramdisk", FLAG.about("For `clean` and `service`.")),
        ("service_steps", LIST.about("For `service`.")),
        ("runbook", TEXT.about("A runbook, in place of steps.")),
    ]);
    let power = change(Op::Power, "power", "Change the power").takes(&[
        ("target", TEXT.required().about("Such as `power on` or `soft rebooting`.")),
        ("timeout", a(Kind::Numeral).about("In seconds.")),
    ]);
    let boot_mode = change(Op::BootMode, "boot_mode", "Change the boot mode")
        .takes(&[("target", TEXT.required().about("`uefi` or `bios`."))]);
    let secure_boot = change(Op::SecureBoot, "secure_boot", "Turn secure boot on or off")
        .takes(&[("target", FLAG.required())]);
    let raid = change(Op::Raid, "raid", "Set the target, a `RaidConfig`").body("Object");
    let states = [
        Route::new(Get, Op::States, "Read the states").gives("States"),
        provision,
        power,
        boot_mode.since(V::CHANGING_BOOT_MODE, 404),
        secure_boot.since(V::CHANGING_BOOT_MODE, 404),
        raid.status(204).since(V::RAID, 406),
    ];
    let console = [
        Route::new(Get, Op::Console, "Find the console").gives("Console"),
        change(Op::SetConsole, "", "Open or close the console")
            .takes(&[("enabled", FLAG.required())]),
    ];
    let maintenance = [
        change(Op::BeginMaintenance, "", "Begin maintenance").takes(&[("reason", TEXT)]),
        Route::new(Delete, Op::EndMaintenance, "End maintenance").status(202),
    ];
    vec![
        Mount::at("nodes/{node_ident}/states", states),
        Mount::at("nodes/{node_ident}/states/console", console),
        Mount::at("nodes/{node_ident}/maintenance", maintenance),
    ]
}

fn management() -> Vec<Mount> {
    let boot_device = [
        Route::new(Get, Op::BootDevice, "Read the boot device").gives("BootDevice"),
        Route::new(Get, Op::BootDevices, "List the boot devices")
            .at("supported")
            .gives("BootDevices"),
        Route::new(Put, Op::SetBootDevice, "Set the boot device").takes(&[
            ("boot_device", TEXT.required().about("Such as `pxe` or `disk`.")),
            ("persistent", FLAG.about("Whether it outlasts the next boot.")),
        ]),
    ];
    let indicator = ("indicator", TEXT.required().about("As `name@component`."));
    let indicators = [
        Route::new(Get, Op::Indicators, "List the indicators").lenient().gives("Indicators"),
        Route::new(Get, Op::Indicator, "Read an indicator")
            .at("{indicator}")
            .takes(&[indicator])
            .gives("IndicatorState"),
        Route::new(Put, Op::SetIndicator, "Set an indicator")
            .at("{indicator}")
            .takes(&[indicator, ("state", TEXT.required())]),
    ];
    let nmi = Route::new(Put, Op::Nmi, "Inject a non-maskable interrupt").since(V::NMI, 404);
    vec![
        Mount::at("nodes/{node_ident}/management", []),
        Mount::at("nodes/{node_ident}/management/boot_device", boot_device),
        Mount::at("nodes/{node_ident}/management/indicators", indicators),
        Mount::at("nodes/{node_ident}/management/inject_nmi", [nmi]),
        Mount::at(
            "nodes/{node_ident}/vendor_passthru",
            passthru(Op::NodeMethods, Op::NodePassthru),
        ),
    ]
}

fn attachments() -> Vec<Mount> {
    let vifs = [
        Route::new(Get, Op::Vifs, "List the virtual interfaces").gives("Vifs").surplus(405),
        Route::new(Post, Op::AttachVif, "Attach a virtual interface").body("Vif"),
        Route::new(Delete, Op::DetachVif, "Detach a virtual interface")
            .at("{vif_id}")
            .takes(&[("vif_id", IDENT.required())]),
    ];
    let media = [
        Route::new(Get, Op::VirtualMedia, "List the virtual media")
            .since(V::READING_VIRTUAL_MEDIA, 404)
            .gives("VirtualMedia"),
        Route::new(Post, Op::AttachMedia, "Attach an image").body("Medium"),
        Route::new(Delete, Op::DetachMedia, "Detach images")
            .takes(&[("device_types", WORDS.about("The drives to empty; all unless given."))]),
    ];
    let allocation = Route::new(Get, Op::NodeAllocation, "Read the allocation").takes(&[FIELDS]);
    let allocation = [
        Route { reply: Some(Content::One(Collection::Allocations)), ..allocation.surplus(405) },
        Route::new(Delete, Op::ReleaseNode, "Delete the allocation"),
    ];
    vec![
        Mount::at("nodes/{node_ident}/vifs", vifs).since(V::VIFS, Absent),
        Mount::at("nodes/{node_ident}/vmedia", media).since(V::VIRTUAL_MEDIA, Absent),
        Mount::at("nodes/{node_ident}/traits", traits(Collection::Nodes)).since(V::TRAITS, Skipped),
        Mount::at("nodes/{node_ident}/allocation", allocation).since(V::ALLOCATIONS, Absent),
    ]
}

fn readings() -> Vec<Mount> {
    let registry =
        [DETAIL, FIELDS].map(|(name, spec)| (name, spec.unknown_before(V::BIOS_REGISTRY)));
    let bios = [
        Route::new(Get, Op::Bios, "List the BIOS settings").takes(&registry).gives("BiosSettings"),
        Route::new(Get, Op::BiosSetting, "Read a BIOS setting")
            .at("{setting_name}")
            .takes(&[("setting_name", a(Kind::Name).required())])
            .gives("NamedBiosSetting"),
    ];
    let firmware = Route::new(Get, Op::Firmware, "List the firmware components").takes(&[FIELDS]);
    let inventory = Route::new(Get, Op::Inventory, "Read what inspection found");
    let children = Route::new(Get, Op::Children, "List the children").gives("Children");
    vec![
        Mount::at("nodes/{node_ident}/bios", bios).since(V::BIOS, Absent),
        Mount::at("nodes/{node_ident}/firmware", [firmware.gives("Firmware").surplus(405)])
            .since(V::FIRMWARE, Absent),
        Mount::at("nodes/{node_ident}/inventory", [inventory.gives("Inventory")])
            .since(V::INVENTORY, Absent),
        Mount::at("nodes/{node_ident}/children", [children.surplus(405)])
            .since(V::CHILD_NODES, Crash),
    ]
}

pub fn mounts() -> Vec<Mount> {
    let screened = attachments().into_iter().chain(readings()).map(Mount::screened);
    states().into_iter().chain(management()).chain(screened).collect()
}
