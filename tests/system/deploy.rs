//! The manifests in deploy/, and Metal3's own way of starting the operator.

mod simulator;

use serde_json::{Value, json};

use crate::support::*;

const READ: &str = "get list watch";
const ALL: &str = "get list watch create update patch delete";
const STATUS: &str = "get patch update";

/// What baremetal-operator's roles grant on the resources that pyrite has a use for.
const UPSTREAM: &[(&str, &str, &str, &str)] = &[
    ("ClusterRole", "", "events", "create patch update"),
    ("ClusterRole", "", "namespaces", READ),
    ("ClusterRole", "", "secrets", "get list watch update delete"),
    ("ClusterRole", "ironic.metal3.io", "ironics", READ),
    ("ClusterRole", "metal3.io", "baremetalhosts", ALL),
    ("ClusterRole", "metal3.io", "baremetalhosts/finalizers", "update"),
    ("ClusterRole", "metal3.io", "baremetalhosts/status", STATUS),
    ("ClusterRole", "metal3.io", "baremetalswitches", READ),
    ("ClusterRole", "metal3.io", "baremetalswitches/status", STATUS),
    ("ClusterRole", "metal3.io", "bmceventsubscriptions", ALL),
    ("ClusterRole", "metal3.io", "bmceventsubscriptions/status", STATUS),
    ("ClusterRole", "metal3.io", "dataimages", ALL),
    ("ClusterRole", "metal3.io", "dataimages/status", STATUS),
    ("ClusterRole", "metal3.io", "firmwareschemas", ALL),
    ("ClusterRole", "metal3.io", "hardwaredata", ALL),
    ("ClusterRole", "metal3.io", "hostclaims", ALL),
    ("ClusterRole", "metal3.io", "hostclaims/status", STATUS),
    ("ClusterRole", "metal3.io", "hostdeploypolicies", READ),
    ("ClusterRole", "metal3.io", "hostfirmwarecomponents", ALL),
    ("ClusterRole", "metal3.io", "hostfirmwarecomponents/status", STATUS),
    ("ClusterRole", "metal3.io", "hostfirmwaresettings", ALL),
    ("ClusterRole", "metal3.io", "hostfirmwaresettings/status", STATUS),
    ("ClusterRole", "metal3.io", "hostupdatepolicies", "get list watch update delete"),
    ("ClusterRole", "metal3.io", "preprovisioningimages", ALL),
    ("ClusterRole", "metal3.io", "preprovisioningimages/status", STATUS),
    ("ClusterRole", "authentication.k8s.io", "tokenreviews", "create"),
    ("ClusterRole", "authorization.k8s.io", "subjectaccessreviews", "create"),
    ("Role", "", "events", "create"),
    ("Role", "coordination.k8s.io", "leases", ALL),
];

#[tokio::test]
async fn the_service_account_may_do_nothing_that_baremetal_operators_may_not() {
    Namespace::create().await;
    let (roles, bindings) =
        (deployed(&["Role", "ClusterRole"]), deployed(&["RoleBinding", "ClusterRoleBinding"]));
    assert!(!bindings.is_empty());
    for binding in bindings {
        let is_bound = |role: &&Value| role["metadata"]["name"] == binding["roleRef"]["name"];
        let role = roles.iter().find(is_bound).expect("only roles of deploy/ are bound");
        for rule in items(&role["rules"]) {
            let [group] = items(&rule["apiGroups"]) else { panic!("{rule} needs one group") };
            for resource in items(&rule["resources"]) {
                let wanted = (text(&role["kind"]), text(group), text(resource));
                let row = UPSTREAM.iter().find(|row| (row.0, row.1, row.2) == wanted);
                let granted: Vec<_> = row.iter().flat_map(|row| row.3.split(' ')).collect();
                for verb in items(&rule["verbs"]) {
                    assert!(granted.contains(&text(verb)), "{verb} on {wanted:?}");
                }
            }
        }
    }
}

#[tokio::test]
async fn the_component_for_pools_adds_their_flag_and_their_grants() {
    let overlay = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(DEPLOY, overlay.path().join("deploy")).unwrap();
    let kustomization = "resources: [deploy]\ncomponents: [deploy/machines]\n";
    std::fs::write(overlay.path().join("kustomization.yaml"), kustomization).unwrap();

    let manifests = kustomized(overlay.path()).await;
    let pod = manifests.iter().find(|it| it["kind"] == "Deployment").unwrap();
    let flags = items(&pod["spec"]["template"]["spec"]["containers"][0]["args"]);
    assert!(flags.contains(&json!("--enable-machines")), "{flags:?}");
    let binding = manifests.iter().find(|it| it["roleRef"]["name"] == "pyrite-machines").unwrap();
    let account = &binding["subjects"][0];
    assert_eq!(account["name"], pod["spec"]["template"]["spec"]["serviceAccountName"]);
    assert_eq!(account["namespace"], pod["metadata"]["namespace"]);
}

/// Its lease is in the operator's own namespace, where deploy/ grants one.
#[tokio::test]
async fn baremetal_operators_own_command_line_runs_a_host_through_its_life() {
    let (namespace, simulator) = Lab::parts().await;
    let root = tempfile::tempdir().unwrap();
    let mut command = Operator::metal3_command(root.path(), &namespace.name, &simulator.url);
    command.envs([("POD_NAME", "controller-manager-0"), ("POD_NAMESPACE", HOME)]);
    let mut lab = Lab { operator: Operator::spawn(command), simulator, namespace };

    let host = lab.provisioned_host("worker").await;
    lab.namespace.wait_for_event(&host, json!({"reason": "ProvisioningComplete"})).await;
    host.delete().await;
    lab.operator.terminate();
    assert_eq!(lab.operator.exit_code().await, 0);
    let log = lab.operator.log();
    assert!(log.contains("released the lease") && !log.contains("forbidden"));
}
