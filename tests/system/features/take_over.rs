//! pyrite starts where baremetal-operator stopped, and does nothing twice.

use futures::future::join_all;
use serde_json::{Value, json};

use super::go_operator::{Legacy, Predecessor, SCHEMA_NAME, firmware_conditions};
use crate::support::*;

const INSPECTED: &[&str] = &["manage", "inspect"];
const DEPLOYED: &[&str] = &PROVISIONING_VERBS;
const CLEANED: &[&str] = &["manage", "inspect", "clean"];
const UNDEPLOYED: &[&str] = &["manage", "inspect", "provide", "active", "deleted"];
const SERVICED: &[&str] = &["manage", "inspect", "provide", "active", "power off", "service"];

/// What was left, the state that pyrite takes it to, and the verbs and power targets that needs.
struct Case(Legacy, &'static str, &'static [&'static str]);

fn left(name: &'static str, state: &'static str, verbs: &'static [&'static str]) -> Legacy {
    Legacy { name, state, verbs, ..Legacy::default() }
}

impl Legacy {
    fn spec(mut self, changes: Value) -> Self {
        json_patch::merge(&mut self.spec, &changes);
        self
    }

    fn status(mut self, changes: Value) -> Self {
        json_patch::merge(&mut self.status, &changes);
        self
    }

    fn wanting_image(self) -> Self {
        self.spec(with_image()["spec"].take())
    }

    fn having_image(self) -> Self {
        self.status(json!({"provisioning": with_image()["spec"]}))
    }

    fn error(self, kind: &str) -> Self {
        let failed = json!({"operationalStatus": "error", "errorMessage": "no", "errorCount": 1});
        self.status(failed).status(json!({"errorType": kind}))
    }

    fn held(self, when: Value) -> Self {
        Self { rule: json!({"when": when, "then": {"pause": true}}), ..self }
    }

    fn failed(self, when: Value) -> Self {
        Self { rule: json!({"when": when, "then": {"fail": "no"}, "times": 1}), ..self }
    }

    fn resource(mut self, kind: &'static Kind, spec: Value, status: Value) -> Self {
        self.resources.push((kind, spec, status));
        self
    }

    fn with_mirror(self) -> Self {
        let volumes = json!([{"level": "1"}]);
        let steps = ["delete_configuration", "create_configuration"];
        let steps = steps.map(|step| json!({"interface": "raid", "step": step})).into();
        let mut host =
            Self { steps, ..self }.spec(json!({"raid": {"hardwareRAIDVolumes": volumes}}));
        host.status["provisioning"]["raid"] =
            json!({"hardwareRAIDVolumes": volumes, "softwareRAIDVolumes": null});
        host
    }

    /// Turbo mode is to be disabled, and was `shown` when the settings were last read.
    fn with_bios_change(self, shown: &str) -> Self {
        let args = json!({"settings": [{"name": "ProcTurboMode", "value": "Disabled"}]});
        let steps = json!([{"interface": "bios", "step": "apply_configuration", "args": args}]);
        let status = json!({
            "settings": {"ProcTurboMode": shown},
            "conditions": firmware_conditions(if shown == "Enabled" { "True" } else { "False" }),
        });
        let spec = json!({"settings": {"ProcTurboMode": "Disabled"}});
        Self { steps, ..self }.resource(&SETTINGS, spec, status)
    }

    /// An update is stored as done from the moment that it starts.
    fn with_firmware_update(self) -> Self {
        let updates = json!([{"component": "bios", "url": "http://images.test/bios-2.bin"}]);
        let steps =
            json!([{"interface": "firmware", "step": "update", "args": {"settings": updates}}]);
        let status = json!({"updates": updates, "conditions": firmware_conditions("False")});
        Self { steps, ..self }.resource(&COMPONENTS, json!({"updates": updates}), status)
    }

    fn serviced_on_reboot(self) -> Self {
        let policy = json!({"firmwareSettings": "onReboot", "firmwareUpdates": "onReboot"});
        self.resource(&UPDATE_POLICY, policy, Value::Null)
    }
}

fn running(name: &'static str, verbs: &'static [&'static str]) -> Legacy {
    left(name, "provisioned", verbs).wanting_image().having_image()
}

async fn targets(simulator: &Simulator, host: &Host) -> Vec<String> {
    let writes = simulator.writes(host).await;
    writes.iter().filter_map(|write| write["target"].as_str()).map(String::from).collect()
}

/// Holds are lifted only once pyrite has met their hosts. The state `gone` asks for a deletion.
async fn take_over(cases: &[Case]) -> (Lab, Vec<Host>) {
    let (namespace, simulator) = Lab::parts().await;
    let predecessor = Predecessor { namespace: &namespace, simulator: &simulator };
    let left = join_all(cases.iter().map(|case| predecessor.leave(&case.0))).await;
    for (_, (host, _)) in cases.iter().zip(&left).filter(|(case, _)| case.1 == "gone") {
        host.ask_to_delete().await;
    }
    let operator = Operator::start(&namespace.name, &simulator.url, &RAMDISK);
    let lab = Lab { operator, simulator, namespace };

    let follow = async |(Case(_, state, _), (host, rule)): (&Case, &(Host, Option<String>))| {
        if let Some(rule) = rule {
            host.wait_until("conditions", |host| host["status"]["conditions"].is_array()).await;
            lab.simulator.release(rule).await;
        }
        match *state {
            "gone" => return host.wait_until_gone().await,
            "detached" => host.wait_until_detached().await,
            state => host.wait_for_state(state).await,
        };
        host.wait_for_condition("Progressing", "False").await;
    };
    join_all(cases.iter().zip(&left).map(follow)).await;
    // Whatever else pyrite would do to them, it has had the time of a whole deployment for.
    lab.provisioned_host("newcomer").await;

    let mut surprises = Vec::new();
    for (Case(legacy, _, needed), (host, _)) in cases.iter().zip(&left) {
        let sent = targets(&lab.simulator, host).await.split_off(legacy.verbs.len());
        if sent != *needed {
            surprises.push(format!("{} got {sent:?}, and needed {needed:?}", host.name));
        }
    }
    assert!(surprises.is_empty(), "{surprises:#?}");
    (lab, left.into_iter().map(|(host, _)| host).collect())
}

#[tokio::test]
async fn a_running_server_gets_no_verb_and_no_power_request() {
    let adopted = &["manage", "power on", "adopt"];
    let prepared = &["manage", "inspect", "clean", "provide", "active"];
    let external = json!({"externallyProvisioned": true});
    let later_raid = json!({"raid": {"softwareRAIDVolumes": [{"level": "1"}]}});
    let provisioned = [
        running("plain", DEPLOYED),
        running("adopted", adopted),
        running("stale-power", DEPLOYED).status(json!({"poweredOn": false})),
        running("power-error", DEPLOYED).error("power management error"),
        running("login-error", DEPLOYED).error("registration error"),
        running("adoption-error", DEPLOYED).error("provisioned registration error"),
        running("mirrored", prepared).with_mirror(),
        running("raid-asked-later", DEPLOYED).spec(later_raid),
        running("other-hints", DEPLOYED).spec(json!({"rootDeviceHints": {"minSizeGigabytes": 9}})),
        running("other-checksum", DEPLOYED).spec(json!({"image": {"checksum": "http://a.test/b"}})),
        running("bios-pending", DEPLOYED).with_bios_change("Enabled").serviced_on_reboot(),
        running("subscribed", DEPLOYED).resource(
            &SUBSCRIPTION,
            json!({"hostName": "subscribed", "destination": "https://events.test/in"}),
            json!({"subscriptionID": "1"}),
        ),
        running("flashed", prepared).with_firmware_update().serviced_on_reboot(),
    ];
    let mut cases: Vec<_> = provisioned.map(|host| Case(host, "provisioned", &[])).into();
    let state = "externally provisioned";
    cases.push(Case(left("external", state, adopted).spec(external), state, &[]));

    let (lab, hosts) = take_over(&cases).await;
    for (Case(legacy, ..), host) in cases.iter().zip(hosts) {
        assert_eq!(host.states().await, [legacy.state]);
        assert_eq!(host.read().await["status"]["poweredOn"], true);
        let server = lab.simulator.server(&host).await;
        assert_eq!((text(&server["power"]), items(&server["subscriptions"]).len()), ("on", 0));
    }
}

#[tokio::test]
async fn a_host_that_stands_by_is_not_inspected_or_prepared_again() {
    let mut old_raid = left("old-raid-status", "available", INSPECTED);
    old_raid.status["provisioning"]["raid"] =
        json!({"hardwareRAIDVolumes": null, "softwareRAIDVolumes": []});
    let idle = [
        left("plain", "available", INSPECTED),
        left("returned", "available", UNDEPLOYED),
        left("match-profile", "match profile", INSPECTED),
        left("mirrored", "available", CLEANED).with_mirror(),
        left("tuned", "available", CLEANED).with_bios_change("Disabled"),
        left("tuned-unseen", "available", CLEANED).with_bios_change("Enabled"),
        left("flashed", "available", &["manage", "inspect", "clean", "power on"])
            .with_firmware_update(),
        old_raid,
    ];
    let mut cases: Vec<_> = idle.map(|host| Case(host, "available", &[])).into();
    cases.push(Case(left("ready", "ready", INSPECTED), "ready", &[]));
    let (lab, hosts) = take_over(&cases).await;
    for host in hosts {
        assert_eq!(host.read().await["status"]["hardware"]["hostname"], host.name);
        lab.namespace.resource(&SETTINGS, &host).await.wait_for_condition("Valid", "True").await;
    }
    assert_eq!(lab.namespace.names(&SCHEMA).await, [SCHEMA_NAME]);
}

#[tokio::test]
async fn work_that_is_under_way_is_followed_to_its_end() {
    let waiting = |state| json!({"state": state});
    let preparing = |name| left(name, "preparing", CLEANED);
    let provisioning = |name, verbs| left(name, "provisioning", verbs).wanting_image();
    let deprovisioning = |name, verbs| left(name, "deprovisioning", verbs).having_image();
    let servicing = |name| {
        running(name, SERVICED)
            .serviced_on_reboot()
            .status(json!({"operationalStatus": "servicing"}))
    };
    let (cleaning, serviced) = (waiting("clean wait"), waiting("service wait"));
    let (ready, live) = ("available", "provisioned");
    let provided = &["manage", "inspect", "provide"];
    take_over(&[
        Case(left("new", "registering", &[]), ready, INSPECTED),
        Case(
            left("verifying", "registering", &["manage"]).held(waiting("verifying")),
            ready,
            &["inspect"],
        ),
        Case(left("to-inspect", "inspecting", &["manage"]), ready, &["inspect"]),
        Case(left("inspecting", "inspecting", INSPECTED).held(waiting("inspect wait")), ready, &[]),
        Case(left("inspected", "inspecting", INSPECTED), ready, &[]),
        Case(preparing("building").with_mirror().held(cleaning.clone()), ready, &[]),
        Case(preparing("built").with_mirror(), ready, &[]),
        Case(preparing("tuning").with_bios_change("Enabled").held(cleaning.clone()), ready, &[]),
        // Ironic ends this cleaning with the server off.
        Case(
            preparing("flashing").with_firmware_update().held(cleaning.clone()),
            ready,
            &["power on"],
        ),
        Case(provisioning("to-clean", INSPECTED), live, &["provide", "active"]),
        Case(provisioning("cleaning", provided).held(cleaning.clone()), live, &["active"]),
        Case(provisioning("writing", DEPLOYED).held(json!({"step": "write_image"})), live, &[]),
        Case(provisioning("written", DEPLOYED), live, &[]),
        Case(deprovisioning("to-wipe", DEPLOYED), ready, &["deleted"]),
        Case(deprovisioning("wiping", UNDEPLOYED).held(cleaning), ready, &[]),
        Case(deprovisioning("wiped", UNDEPLOYED), ready, &[]),
        Case(
            servicing("tuning-live").with_bios_change("Enabled").held(serviced.clone()),
            live,
            &[],
        ),
        Case(servicing("flashing-live").with_firmware_update().held(serviced), live, &[]),
        Case(servicing("tuned-live").with_bios_change("Enabled"), live, &[]),
    ])
    .await;
}

#[tokio::test]
async fn failed_and_delayed_work_goes_on_from_where_it_stopped() {
    let (step, delayed) = (|name| json!({"step": name}), json!({"operationalStatus": "delayed"}));
    let inspection = left("inspection", "inspecting", INSPECTED).error("inspection error");
    let raid = left("raid", "preparing", CLEANED).error("preparation error").with_mirror();
    let flash =
        left("flash", "preparing", CLEANED).error("preparation error").with_firmware_update();
    let write = left("write", "provisioning", DEPLOYED).error("provisioning error").wanting_image();
    let wipe =
        left("wipe", "deprovisioning", UNDEPLOYED).error("provisioning error").having_image();
    let to_deploy =
        left("to-deploy", "available", INSPECTED).wanting_image().status(delayed.clone());
    let to_wipe = left("to-wipe", "provisioned", DEPLOYED).having_image().status(delayed);
    take_over(&[
        Case(inspection.failed(json!({"state": "inspect wait"})), "available", &["inspect"]),
        Case(flash.failed(step("firmware.update")), "available", &["manage", "clean", "power on"]),
        Case(raid.failed(step("create_configuration")), "available", &["manage", "clean"]),
        Case(write.failed(step("write_image")), "provisioned", &["deleted", "active"]),
        Case(wipe.failed(step("erase_devices_metadata")), "available", &["manage", "provide"]),
        Case(
            left("ready", "ready", INSPECTED).wanting_image(),
            "provisioned",
            &["provide", "active"],
        ),
        Case(to_deploy, "provisioned", &["provide", "active"]),
        Case(to_wipe, "available", &["deleted"]),
    ])
    .await;
}

#[tokio::test]
async fn a_detached_host_stays_so_and_is_later_adopted() {
    let mut detached = running("detached", &[]).status(json!({
        "operationalStatus": "detached",
        "provisioning": {"ID": "aaaaaaaa-0000-4000-8000-000000000001"},
    }));
    detached.metadata = json!({"annotations": {DETACHED: ""}});
    let (lab, hosts) = take_over(&[Case(detached, "detached", &[])]).await;
    let host = &hosts[0];
    assert!(lab.simulator.writes(host).await.is_empty());

    let server = json!({"bmc": {"address": bmc_address(&host.name)}, "power": "on"});
    lab.simulator.send(reqwest::Method::POST, "servers", server).await;
    host.remove_annotation(DETACHED).await;
    lab.simulator.wait(&[("node", &host.node), ("state", "active")]).await;
    host.wait_until_on_and("provisioned").await;
    assert_eq!(targets(&lab.simulator, host).await, ["manage", "adopt"]);
}

#[tokio::test]
async fn a_deletion_that_had_begun_ends_and_leaves_nothing() {
    let powered_off = &["manage", "inspect", "power off"];
    let wiping = left("wiping", "deprovisioning", UNDEPLOYED).wanting_image().having_image();
    let (lab, hosts) = take_over(&[
        Case(wiping.held(json!({"state": "clean wait"})), "gone", &["power off"]),
        Case(left("on", "powering off before delete", UNDEPLOYED), "gone", &["power off"]),
        Case(left("off", "deleting", powered_off), "gone", &[]),
    ])
    .await;
    for host in hosts {
        assert_eq!(lab.simulator.node(&host).await, None);
        lab.namespace.object(&HARDWARE_DATA, &host.name).wait_until_gone().await;
    }
    let only_the_newcomers = async || (lab.namespace.names(&SECRET).await.len() == 1).then_some(());
    eventually("the Secrets go", only_the_newcomers).await;
}
