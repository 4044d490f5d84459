//! The methods of vendor interfaces.

use http::{Method, StatusCode};
use pyrite_api_spec::admin::Drive;
use pyrite_api_spec::fields::NodeField as F;
use serde_json::{Value, json};
use strum::VariantArray;

use self::Work::{Awaited, Background};
use super::{Lock, acquire, catalog, subscriptions};
use crate::api::Call;
use crate::message::Reply;
use crate::refusal::{Refusable, Refusal, listed};
use crate::resource::{Id, is_given};
use crate::world::{Protocol, World};

struct VendorMethod {
    name: &'static str,
    http: Method,
    lock: Lock,
    /// The argument that must not be empty.
    needs: Option<&'static str>,
    work: Work,
    about: &'static str,
}

enum Work {
    /// Returns the reply's body.
    Awaited(fn(&mut World, Id, &Value) -> Refusable<Value>),
    /// The reply is 202, unless the arguments are refused.
    Background(fn(&mut World, Id, &Value) -> Refusable),
}

const fn method(name: &'static str, http: Method, work: Work, about: &'static str) -> VendorMethod {
    VendorMethod { name, http, lock: Lock::Exclusive, needs: None, work, about }
}

impl VendorMethod {
    const fn needs(mut self, argument: &'static str) -> Self {
        self.needs = Some(argument);
        self
    }

    const fn shared(mut self) -> Self {
        self.lock = Lock::Shared;
        self
    }
}

/// For a method that changes nothing that a client could see.
const UNSEEN: Work = Background(|_, _, _| Ok(()));

static FAKE: [VendorMethod; 4] = [
    method("second_method", Method::POST, UNSEEN, "Takes bar, for testing.").needs("bar"),
    method("third_method_sync", Method::POST, Awaited(is_meow), "Says whether bar is meow.")
        .needs("bar"),
    method("fourth_method_shared_lock", Method::POST, UNSEEN, "Takes bar, even while locked.")
        .needs("bar")
        .shared(),
    method("log_passthrough", Method::POST, UNSEEN, "Takes anything, for testing."),
];

static IPMI: [VendorMethod; 2] = [
    method("send_raw", Method::POST, UNSEEN, "Hands raw_bytes to the BMC.").needs("raw_bytes"),
    method("bmc_reset", Method::POST, UNSEEN, "Restarts the BMC, coldly if warm is false."),
];

static REDFISH: [VendorMethod; 5] = {
    use subscriptions::{create, delete, list, show};
    [
        method("eject_vmedia", Method::POST, Background(eject), "Empties the virtual drives."),
        method("create_subscription", Method::POST, Awaited(create), "Subscribes a Destination."),
        method("delete_subscription", Method::DELETE, Awaited(delete), "Ends the one with id.")
            .needs("id"),
        method("get_all_subscriptions", Method::GET, Awaited(list), "Lists the subscriptions."),
        method("get_subscription", Method::GET, Awaited(show), "Shows the one with id.")
            .needs("id"),
    ]
};

fn methods_of(interface: &str) -> &'static [VendorMethod] {
    match Protocol::of(interface) {
        Protocol::Redfish => &REDFISH,
        Protocol::Ipmi => &IPMI,
        Protocol::None if interface == "fake" => &FAKE,
        Protocol::None => &[],
    }
}

fn is_meow(_: &mut World, _: Id, args: &Value) -> Refusable<Value> {
    if args.as_object().is_some_and(|args| args.len() > 1) {
        return Err(Refusal::crash("an argument besides bar"));
    }
    Ok((args["bar"] == "meow").into())
}

fn eject(world: &mut World, id: Id, args: &Value) -> Refusable {
    if is_given(&args["boot_device"]) {
        world.through_bmc(id)?;
        return Err(Refusal::invalid("Ironic 39 refuses every boot_device. Leave it out."));
    }
    // A failure after the reply goes only to Ironic's log.
    if let Ok(machine) = world.through_bmc(id) {
        Drive::VARIANTS.iter().for_each(|&drive| machine.eject(drive));
    }
    Ok(())
}

pub fn node_methods(world: &mut World, call: &Call) -> Refusable<Reply> {
    let id = call.node(world)?;
    let driver = world.nodes[id].interface(F::Driver).to_owned();
    if !world.listed_vendors.contains_key(&driver) {
        acquire(world, id, Lock::Shared)?;
    }
    let own = || world.nodes[id].interface(F::VendorInterface).to_owned();
    let methods = methods_of(world.listed_vendors.entry(driver).or_insert_with(own));
    let describe = |method: &VendorMethod| {
        let described = json!({
            "http_methods": [method.http.as_str()],
            "async": matches!(method.work, Background(_)),
            "description": method.about,
            "attach": false,
            "require_exclusive_lock": method.lock == Lock::Exclusive,
        });
        (method.name, described)
    };
    Reply::ok(&methods.iter().map(describe).collect::<Value>())
}

fn find(methods: &'static [VendorMethod], call: &Call) -> Refusable<&'static VendorMethod> {
    let name = call.args.text("method").unwrap_or_default();
    let method = methods.iter().find(|method| method.name == name).ok_or_else(|| {
        let known = listed(methods.iter().map(|method| method.name));
        Refusal::invalid(format!("No handler for method {name:?}. The methods are: [{known}]."))
    })?;
    if method.http != call.request.method {
        return Err(Refusal::invalid(format!("Call {name} with {}.", method.http)));
    }
    Ok(method)
}

pub fn call_node(world: &mut World, call: &Call) -> Refusable<Reply> {
    let (args, id) = (call.request.body()?, call.node(world)?);
    let interface = world.nodes[id].interface(F::VendorInterface);
    let (protocol, method) = (Protocol::of(interface), find(methods_of(interface), call)?);
    acquire(world, id, method.lock)?;
    if !args.is_object() && !args.is_null() {
        return Err(Refusal::crash("arguments that are no JSON object"));
    }
    if let Some(key) =
        ["self", "task", "method", "http_method"].iter().find(|k| args.get(k).is_some())
    {
        return Err(Refusal::crash(format_args!("an argument called {key}")));
    }
    if let Some(key) = method.needs.filter(|key| !is_given(&args[key])) {
        return Err(Refusal::invalid(format!("{} needs the argument {key}.", method.name)));
    }
    if protocol == Protocol::Ipmi || matches!(method.work, Awaited(_)) {
        world.validate(id, F::VendorInterface).map_err(Refusal::invalid)?;
    }
    match method.work {
        Awaited(work) => Reply::ok(&work(world, id, args)?),
        Background(work) => work(world, id, args).map(|()| Reply::empty(StatusCode::ACCEPTED)),
    }
}

/// No vendor interface of these drivers has a method that works without a node.
pub fn driver_methods(world: &mut World, call: &Call) -> Refusable<Reply> {
    catalog::find(world, call)?;
    Reply::ok(&json!({}))
}

pub fn call_driver(world: &mut World, call: &Call) -> Refusable<Reply> {
    // Ironic fails on a method that is named in the query before it looks for the driver.
    if !call.request.resource().ends_with("/vendor_passthru") {
        catalog::find(world, call)?;
    }
    let driver = call.ident();
    Err(Refusal::invalid(format!("No handler for the method: driver {driver} has none.")))
}
