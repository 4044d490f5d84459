//! `--dry-run` says what it would do, and does none of it.

use serde_json::json;
use tokio::process::Command;

use crate::support::*;

fn dry_operator(lab: &Lab) -> Operator {
    let mut command = Operator::command(&lab.namespace.name, &lab.simulator.url);
    command.args(["--dry-run", "--enable-leader-election"]);
    Operator::spawn(command)
}

#[tokio::test]
async fn a_dry_run_logs_each_write_once_and_makes_none() {
    let mut lab = Lab::start().await;
    let (doomed, idle) = (lab.provisioned_host("doomed").await, lab.provisioned_host("idle").await);
    idle.patch(json!({"spec": {"image": null}})).await;
    idle.wait_until_on_and("available").await;
    lab.operator.terminate();
    lab.operator.exit_code().await;

    doomed.ask_to_delete().await;
    lab.namespace.secret("script", json!({"userData": "hunter2"})).await;
    let mut changes = with_image();
    changes["spec"]["userData"] = json!({"name": "script"});
    idle.patch(changes).await;
    let hosts = [doomed, idle, lab.host("new", json!({})).await];
    let world = async || {
        let mut seen = vec![json!(lab.namespace.versions().await)];
        for host in &hosts {
            seen.push(json!(lab.simulator.writes(host).await));
        }
        seen
    };
    let before = world().await;

    let dry = dry_operator(&lab);
    let expected = [
        ("doomed", "status.provisioning.state=\"deprovisioning\""),
        ("doomed", "ask Ironic to request `deleted`"),
        ("idle", "update the Secret script: metadata.labels"),
        ("idle", "ask Ironic to patch /instance_uuid"),
        ("idle", "ask Ironic to request `active`"),
        ("new", "update the host: metadata.finalizers"),
        ("new", "ask Ironic to create the node"),
    ];
    let count = |(host, part): &(&str, &str)| {
        let is_it = |line: &&str| line.contains(part) && line.ends_with(&format!("/{host}"));
        dry.log().lines().filter(is_it).count()
    };
    eventually("every write", async || expected.iter().all(|it| count(it) > 0).then_some(())).await;
    assert_eq!(world().await, before);

    // A change that alters no plan repeats none. The witness shows that it has been seen.
    hosts[0].annotate("note", "looked at").await;
    lab.host("witness", json!({})).await;
    eventually("the witness", async || (count(&("witness", "create the node")) > 0).then_some(()))
        .await;
    assert_eq!(expected.each_ref().map(count), [1; 7]);
    let log = dry.log();
    for absent in [PASSWORD, "hunter2", "will try again", "waiting for the lease", "leading as"] {
        assert!(!log.contains(absent), "the log has {absent}");
    }
}

/// The exit status and the lines on stdout, with single spaces.
pub async fn once(mut command: Command) -> (i32, Vec<String>) {
    let output = command.args(["--dry-run", "--once"]).output().await.unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    (output.status.code().unwrap(), lines.collect())
}

#[tokio::test]
async fn one_look_lists_the_harm_first_and_ends() {
    let mut lab = Lab::start().await;
    let (_, doomed) = tokio::join!(lab.provisioned_host("a-sound"), lab.provisioned_host("doomed"));
    lab.operator.terminate();
    lab.operator.exit_code().await;
    let namespace = &lab.namespace.name;
    let command = |ironic| {
        let mut command = Operator::command(namespace, ironic);
        command.envs(RAMDISK).env("PROVISIONING_LIMIT", "1");
        command
    };
    let (status, lines) = once(command(&lab.simulator.url)).await;
    assert!(lines[..3].iter().all(|it| it.contains(" will do ")), "{lines:#?}");
    assert_eq!((status, &lines[lines.len() - 2][..]), (0, "Hosts looked at: 2"), "{lines:#?}");

    doomed.ask_to_delete().await;
    lab.host("bare", json!({"spec": {"bmc": null}})).await;
    lab.host("new", json!({})).await;
    let before = lab.namespace.versions().await;
    let (status, lines) = once(command(&lab.simulator.url)).await;
    let harmful = [
        format!("erase BareMetalHost {namespace}/doomed ask Ironic to request `deleted`"),
        format!("inspect BareMetalHost {namespace}/new then go on with `registering`"),
    ];
    assert_eq!((status, &lines[5..7]), (1, &harmful[..]), "{lines:#?}");
    assert!(lines[7].starts_with("- "), "{lines:#?}");
    assert_eq!(lab.namespace.versions().await, before);

    let old = Simulator::start(&["--max-version", "1.88"]).await;
    let (status, lines) = once(command(&old.url)).await;
    assert!(status == 1 && lines[2].starts_with("Ironic WILL NOT DO"), "{lines:#?}");

    let (mut powerless, folder) = (command(&lab.simulator.url), tempfile::tempdir().unwrap());
    let admin = std::fs::read(component("PYRITE_TEST_KUBECONFIG")).unwrap();
    let mut config: serde_json::Value = serde_json::from_slice(&admin).unwrap();
    config["users"][0]["user"]["token"] = lab.namespace.account("nobody").await.into();
    std::fs::write(folder.path().join("config"), config.to_string()).unwrap();
    powerless.env("KUBECONFIG", folder.path().join("config"));
    let (status, lines) = once(powerless).await;
    assert!(status == 1 && lines[1].contains("watch baremetalhosts in"), "{lines:#?}");
}
