//! What someone on call gets: an alert from the real metrics, and the cause and the next move from
//! `kubectl describe`.

use std::path::Path;

use reqwest::Method;
use serde_json::{Value, json};
use tokio::process::Command;

use crate::support::*;

fn rules() -> Value {
    let manifest = std::fs::read_to_string(Path::new(DEPLOY).join("alerts/rules.yaml")).unwrap();
    serde_saphyr::from_str::<Value>(&manifest).unwrap()["spec"].take()
}

/// Has promtool confirm that just these alerts fire, each for that host, if nothing changes for an hour.
async fn assert_firing(metrics: &str, expected: &[(&str, &str)]) {
    let samples = metrics.lines().filter(|it| it.starts_with("pyrite_"));
    let series = samples.filter_map(|it| it.rsplit_once(' ')).map(|(series, value)| {
        let each_minute = if series.contains("_seconds") { 60 } else { 0 };
        json!({"series": series, "values": format!("{value}+{each_minute}x60")})
    });
    let firing = expected.iter().map(|(alert, host)| {
        let host = Some(host).filter(|it| !it.is_empty()).map(|it| format!(",host=\"{it}\""));
        json!({"labels": format!("{{alertname=\"{alert}\"{}}}", host.unwrap_or_default()), "value": 1})
    });
    let check = json!({
        "expr": r#"count by (alertname, host) (ALERTS{alertstate="firing"})"#,
        "eval_time": "1h",
        "exp_samples": firing.collect::<Value>(),
    });
    let test = json!({"interval": "1m", "input_series": series.collect::<Value>(), "promql_expr_test": [check]});
    let folder = tempfile::tempdir().unwrap();
    let tests = json!({"rule_files": ["rules.yaml"], "tests": [test]});
    for (name, contents) in [("rules.yaml", rules()), ("tests.yaml", tests)] {
        std::fs::write(folder.path().join(name), contents.to_string()).unwrap();
    }
    let mut promtool = Command::new(component("PYRITE_TEST_PROMTOOL"));
    promtool.args(["test", "rules", "tests.yaml"]).current_dir(folder.path());
    let output = promtool.output().await.unwrap();
    let said = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&said));
}

async fn wait_until_described(lab: &Lab, host: &Host, parts: &[&str]) {
    host.wait_until(&format!("a status with {:?}", parts[0]), |it| {
        it.to_string().contains(parts[0])
    })
    .await;
    let describe = async || {
        let mut kubectl = kube_program("kubectl");
        kubectl.env("KUBECONFIG", component("PYRITE_TEST_KUBECONFIG")).env("HOME", "/nonexistent");
        kubectl.args(["describe", "baremetalhost", &host.name, "-n", &lab.namespace.name]);
        let text = String::from_utf8(kubectl.output().await.unwrap().stdout).unwrap();
        let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(!words.contains(PASSWORD));
        parts.iter().all(|part| words.contains(part)).then_some(())
    };
    eventually(&format!("{parts:?} in the description of {}", host.name), describe).await;
}

#[tokio::test]
async fn each_way_of_being_broken_fires_its_alert_and_is_described() {
    let folder = tempfile::tempdir().unwrap();
    let (lab, scraper) = lab_with_metrics(&folder, &[]).await;
    scraper.allow(&lab).await;
    let [dead, doubted, hot] = ["dead", "doubted", "hot"].map(|it| lab.provisioned_host(it));
    let (dead, doubted, hot) = tokio::join!(dead, doubted, hot);
    let namespace = &lab.namespace.name;
    let healthy = format!(
        r#"pyrite_hosts{{error_type="",namespace="{namespace}",operational_status="OK",state="provisioned"}} 3"#
    );
    let metrics = scraper.expect(&[healthy, "pyrite_ironic_up 1".into()]).await;
    assert!(metrics.contains("\nprocess_resident_memory_bytes "));
    assert_firing(&metrics, &[]).await;

    let bmc = json!({"bmc": {"address": bmc_address("locked"), "password": "another"}});
    lab.simulator.send(Method::POST, "servers", bmc).await;
    let locked = lab.host("locked", json!({})).await;
    let when = json!({"host": format!("{namespace}/failing"), "step": "write_image"});
    let cause = "no space for http://me:hunter2@images.test/os?sig=hunter2\n\u{1b}[2J";
    lab.simulator.rule(json!({"when": when, "then": {"fail": cause}})).await;
    let failing = lab.host("failing", with_image()).await;
    lab.simulator
        .hold(json!({"host": format!("{namespace}/silent"), "state": "inspect wait"}))
        .await;
    let silent = lab.host("silent", json!({})).await;
    lab.simulator.change_server(&dead, json!({"bmc": {"reachable": false}})).await;
    lab.simulator.change_server(&hot, json!({"health": "Critical"})).await;
    let route = format!("nodes/{}/states/provision", doubted.node);
    lab.simulator.ironic(Method::PUT, &route, Some(json!({"target": "deleted"}))).await;

    let descriptions: [(_, &[_]); 6] = [
        (
            &locked,
            &["refused the credentials", "Warning RegistrationError", "spec.bmc.credentialsName"],
        ),
        (
            &failing,
            &["no space for http://***@images.test/os?***", "Attempt 1 of 5", "pyrite.dev/retry"],
        ),
        (&dead, &["The BMC does not answer", "Warning BMCUnreachable", "Check its power"]),
        (&silent, &["has been in `inspect wait` since", "that the agent has booted"]),
        (&doubted, &["The server is left alone", "Warning HostInDoubt", "pyrite.dev/resolve=keep"]),
        (&hot, &["health as critical", "Warning HealthCritical", "event log"]),
    ];
    for (host, parts) in descriptions {
        wait_until_described(&lab, host, parts).await;
    }
    dead.ask_to_delete().await;
    wait_until_described(&lab, &dead, &["pyrite.dev/force-delete lets the host go"]).await;
    let mut firing = vec![
        ("PyriteHostCannotRegister", "locked"),
        ("PyriteHostOperationFailed", "failing"),
        ("PyriteHostBMCUnreachable", "dead"),
        ("PyriteHostStuck", "silent"),
        ("PyriteHostInDoubt", "doubted"),
        ("PyriteHostHealthCritical", "hot"),
    ];
    let metrics = scraper.expect(&[r#"pyrite_provisioning_slots{count="used"} 1"#.into()]).await;
    assert_firing(&metrics, &firing).await;

    lab.simulator.rule(json!({"when": {"path": "/v1/*"}, "then": {"status": 503}})).await;
    firing.push(("PyriteIronicDown", ""));
    assert_firing(&scraper.expect(&["pyrite_ironic_up 0".into()]).await, &firing).await;
    let outage =
        ["Ironic, which does not answer", "Warning IronicUnreachable", "Check that it runs"];
    wait_until_described(&lab, &silent, &outage).await;

    let log = lab.operator.log_entries();
    let failure = log.iter().find(|it| it["reason"] == "ProvisioningError").unwrap();
    let object = format!("{namespace}/failing");
    assert_contains(failure, json!({"level": "WARN", "kind": "BareMetalHost", "object": object}));
    assert!(!json!(log).to_string().contains("hunter2"));
}

#[tokio::test]
async fn an_operator_that_is_gone_fires_an_alert_and_each_alert_has_its_section() {
    assert_firing("", &[("PyriteOperatorAbsent", "")]).await;
    for rule in items(&rules()["groups"][0]["rules"]) {
        let (page, section) = text(&rule["annotations"]["runbook_url"]).split_once('#').unwrap();
        let guide = std::fs::read_to_string(Path::new(DEPLOY).join("..").join(page)).unwrap();
        let anchor = |heading: &str| heading.to_lowercase().replace('\'', "").replace(' ', "-");
        let mut sections = guide.split("\n## ").filter_map(|it| it.split_once('\n'));
        let (_, body) = sections.find(|(heading, _)| anchor(heading) == section).unwrap();
        assert!(body.contains(text(&rule["alert"])), "{section}");
    }
    assert_eq!(kustomized(&Path::new(DEPLOY).join("alerts")).await.len(), 2);
}
