//! The client and the operations, against the simulator's router in process.
#![cfg(test)]

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::body::Body;
use bytes::Bytes;
use futures::executor::block_on;
use parking_lot::Mutex;
use pyrite_api_spec::admin::{ClockMode, Config, Event, SettingsPatch};
use pyrite_api_spec::wire::Node;
use pyrite_api_spec::{Microversion, PowerTarget, ProvisionState, Verb};
use pyrite_provisioner::ops::{self, Cleaning, Enrollment, Interrupt, Inventory, Login, Power};
use pyrite_provisioner::{
    Call, Checksum, Client, Credentials, Deployment, Error, ImageSource, Next, Transport,
};
use pyrite_simulator::Simulator;
use serde_json::json;
use tower::ServiceExt;

const NAME: &str = "lab~worker";
const IMAGE: &str = "http://images.test/os.qcow2";

type Hook = Box<dyn FnMut(&http::Uri) + Send>;

struct Lab {
    simulator: Simulator,
    client: Client,
    /// Runs before each request.
    hook: Arc<Mutex<Hook>>,
}

fn transport(simulator: &Simulator, hook: Arc<Mutex<Hook>>) -> Transport {
    let router = simulator.router();
    Transport::new(tower::service_fn(move |request: http::Request<Bytes>| {
        hook.lock()(request.uri());
        let response = router.clone().oneshot(request.map(Body::from));
        async move {
            let (head, body) = response.await?.into_parts();
            Ok(http::Response::from_parts(head, axum::body::to_bytes(body, usize::MAX).await?))
        }
    }))
}

impl Lab {
    fn new(config: Config) -> Self {
        let simulator = Simulator::new(Config { clock: ClockMode::Manual, ..config }).unwrap();
        let hook: Arc<Mutex<Hook>> = Arc::new(Mutex::new(Box::new(|_| ())));
        Self { client: Client::new(transport(&simulator, Arc::clone(&hook))), simulator, hook }
    }

    fn with_node(bmc: &str) -> Self {
        let lab = Self::new(Config::default());
        let login = Credentials { username: "admin".into(), password: "hunter2".into() };
        let wanted = Enrollment::new(NAME.into(), "uid".into(), bmc.parse().unwrap(), login);
        block_on(lab.client.negotiate()).unwrap();
        let node =
            block_on(lab.client.perform(&ops::enroll(&wanted))).unwrap().into_node().unwrap();
        assert_eq!(ops::configure(&node, &wanted, Login::Sent), Next::Done, "{bmc}");
        let port =
            Call::AddPort { node: node.status.uuid, mac: "02:00:00:00:00:01".into(), pxe: true };
        block_on(lab.client.perform(&port)).unwrap();
        lab.drive(ops::verify);
        lab
    }

    /// Follows an operation until it is done or the node is gone.
    fn drive(&self, operation: impl Fn(&Node) -> Next) {
        for _ in 0..100 {
            let Some(node) = block_on(self.client.node_named(NAME)).unwrap() else { return };
            match operation(&node) {
                Next::Done => return,
                Next::Wait(_) => self.simulator.advance_to(self.simulator.next_deadline().unwrap()),
                Next::Call(call) => drop(block_on(self.client.perform(&call)).unwrap()),
                Next::Failed { reason, .. } => panic!("{reason}"),
            }
        }
        panic!("the operation does not end");
    }

    fn writes(&self) -> Vec<String> {
        let journal = self.simulator.journal_after(0).into_iter();
        let write = |event| match event {
            Event::Request(it) if it.method != "GET" => Some(it.target.unwrap_or(it.method)),
            _ => None,
        };
        journal.filter_map(|entry| write(entry.event)).collect()
    }
}

fn deployment() -> Deployment {
    let mut deployment = Deployment::default();
    deployment.instance_uuid = "00a3e6dd-cd15-4845-b6f9-d66d43076507".into();
    let checksum = Checksum::Detect(format!("{IMAGE}.sha256"));
    deployment.image = Some(ImageSource::Disk { url: IMAGE.into(), format: None, checksum });
    deployment
}

fn at_most(minor: u16) -> Config {
    Config { max_version: Some(Microversion::new(minor)), ..Config::default() }
}

#[test]
fn every_operation_can_be_repeated_without_effect() {
    let lab = Lab::with_node("redfish://bmc.test/redfish/v1/Systems/1");
    let operations: [&dyn Fn(&Node) -> Next; 5] = [
        &|node| ops::inspect(node, Inventory::Any),
        &|node| ops::provision(node, &deployment()),
        &|node| ops::deprovision(node, Cleaning::Automated),
        &|node| ops::power(node, Power::Wanted(PowerTarget::Off)),
        &|node| ops::remove(node, Interrupt::Never),
    ];
    for operation in operations {
        lab.drive(operation);
        lab.drive(operation);
    }
    let life = [
        "POST",
        "POST",
        "manage",
        "inspect",
        "provide",
        "PATCH",
        "active",
        "deleted",
        "power off",
        "DELETE",
    ];
    assert_eq!(lab.writes(), life);
    assert_eq!(lab.simulator.node(NAME), None);
}

#[test]
fn every_kind_of_bmc_gives_a_node_that_deploys() {
    for scheme in [
        "ipmi",
        "libvirt",
        "redfish+http",
        "ilo5-virtualmedia",
        "redfish-uefihttp",
        "idrac-redfish",
        "idrac-virtualmedia",
    ] {
        let lab = Lab::with_node(&format!("{scheme}://bmc.test/redfish/v1/Systems/1"));
        lab.drive(|node| ops::provision(node, &deployment()));
        assert_eq!(lab.simulator.server(NAME).unwrap().image.as_deref(), Some(IMAGE), "{scheme}");
    }
}

#[test]
fn adoption_and_removal_leave_the_server_alone() {
    let lab = Lab::with_node("redfish://bmc.test/redfish/v1/Systems/1");
    let server = lab.simulator.server(NAME).unwrap();
    lab.drive(|node| ops::adopt(node, &ops::Running::default()));
    assert_eq!(lab.simulator.node(NAME).unwrap().state, ProvisionState::Active);
    lab.drive(|node| ops::remove(node, Interrupt::Never));
    assert_eq!(lab.simulator.node(NAME), None);
    assert_eq!(lab.simulator.server(NAME).unwrap(), server);
}

#[test]
fn the_newest_version_that_both_sides_speak_is_chosen() {
    for (maximum, chosen) in [(115, 110), (110, 110), (109, 109), (108, 95), (94, 93), (89, 89)] {
        let lab = Lab::new(Config { nodes: 1, ..at_most(maximum) });
        assert_eq!(block_on(lab.client.node_statuses()).unwrap().len(), 1);
        assert_eq!(lab.client.version(), Microversion::new(chosen));
    }
    let too_old = block_on(Lab::new(at_most(88)).client.negotiate()).unwrap_err();
    assert!(matches!(&too_old, Error::Unavailable(why) if why.contains("1.89")), "{too_old}");
}

#[test]
fn a_downgrade_is_followed_and_the_write_that_met_it_is_not_repeated() {
    let lab = Lab::new(Config { nodes: 1, ..at_most(110) });
    let node = block_on(lab.client.node_named("node-0")).unwrap().unwrap();
    let older =
        SettingsPatch { max_version: Some(Microversion::new(109)), ..SettingsPatch::default() };
    lab.simulator.configure(older).unwrap();

    let manage = Call::Provision(node.status.uuid, Box::new(Verb::Manage.into()));
    assert!(matches!(block_on(lab.client.perform(&manage)), Err(Error::Unavailable(_))));
    assert_eq!((lab.client.version(), lab.writes().len()), (Microversion::new(109), 1));
    assert_eq!(block_on(lab.client.perform(&manage)), Ok(pyrite_provisioner::Reply::Nothing));
}

#[test]
fn a_list_follows_its_pages_and_sees_each_node_once() {
    let lab = Lab::new(Config { nodes: 1003, ..Config::default() });
    let nodes = block_on(lab.client.node_statuses()).unwrap();
    assert_eq!(nodes.len(), 1003);
    assert_eq!(nodes.iter().map(|node| node.uuid).collect::<BTreeSet<_>>().len(), 1003);
}

#[test]
fn a_list_starts_over_when_its_marker_is_deleted() {
    let lab = Lab::new(Config { nodes: 5, max_limit: Some(2), ..Config::default() });
    let mut marker = Some(lab.simulator.node("node-1").unwrap().uuid);
    let router = lab.simulator.router();
    *lab.hook.lock() = Box::new(move |uri| {
        if let Some(uuid) = marker.take_if(|_| uri.to_string().contains("marker=")) {
            let delete = http::Request::delete(format!("/v1/nodes/{uuid}"))
                .header(Microversion::HEADER, "1.110");
            let reply = futures::FutureExt::now_or_never(
                router.clone().oneshot(delete.body(Body::empty()).unwrap()),
            );
            assert_eq!(reply.unwrap().unwrap().status(), 204);
        }
    });
    let names: Vec<_> =
        block_on(lab.client.node_statuses()).unwrap().into_iter().map(|node| node.name).collect();
    assert_eq!(json!(names), json!(["node-0", "node-2", "node-3", "node-4"]));
}

#[test]
fn a_name_that_ironic_reads_as_something_else_finds_no_node() {
    let lab = Lab::new(Config { nodes: 1, ..Config::default() });
    let uuid = lab.simulator.node("node-0").unwrap().uuid.to_string();
    let routes = ["detail", "validate", "maintenance", "management", "states", "ports", "bios"];
    for name in
        routes.into_iter().chain([&uuid, "node-0/states", "node-0?fields=name", &"x".repeat(300)])
    {
        assert_eq!(block_on(lab.client.node_named(name)), Ok(None), "{name}");
    }
}
