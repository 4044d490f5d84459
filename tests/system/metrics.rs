//! The metrics, who may read them, and the TLS that they are served with.

use reqwest::{StatusCode, tls};
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn only_an_authorised_account_gets_the_metrics_and_only_by_the_allowed_tls() {
    let folder = tempfile::tempdir().unwrap();
    let suites = "--tls-cipher-suites=TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384";
    let (lab, scraper) = lab_with_metrics(&folder, &["--tls-max-version=TLS12", suites]).await;

    let anonymous = scraper.http.get(&scraper.url).send().await.unwrap();
    assert_eq!(anonymous.status(), StatusCode::UNAUTHORIZED);
    assert_eq!(scraper.get("made-up").await.status(), StatusCode::UNAUTHORIZED);
    assert_eq!(scraper.get(&scraper.token).await.status(), StatusCode::FORBIDDEN);
    scraper.allow(&lab).await;

    let too_new = trusting_client().tls_version_min(tls::Version::TLS_1_3).build().unwrap();
    assert!(too_new.get(&scraper.url).send().await.unwrap_err().is_connect());
    assert!(!lab.operator.log().contains(&scraper.token));
}

#[tokio::test]
async fn the_metrics_count_what_happened_to_the_hosts() {
    let folder = tempfile::tempdir().unwrap();
    let authority = Authority::new();
    let certificate = authority.issue("127.0.0.1");
    certificate.write_to(&folder.path().join("k8s-metrics-server/serving-certs"));
    let (lab, scraper) = lab_with_metrics(&folder, &["--provisioning-limit=1"]).await;
    scraper.allow(&lab).await;
    let strict = reqwest::Client::builder().no_proxy().tls_certs_only([authority.root()]);
    let request = strict.build().unwrap().get(&scraper.url).bearer_auth(&scraper.token);
    let reply = request.send().await.expect("it serves the certificate that it was given");
    assert_eq!(reply.status(), StatusCode::OK);

    let hold = lab.simulator.hold(json!({"state": "wait call-back"})).await;
    let worker = lab.host("worker", with_image()).await;
    lab.simulator.wait_until_held(&hold, &worker, "wait call-back").await;
    let mut changes = with_image();
    changes["spec"]["userData"] = json!({"name": "absent"});
    let late = lab.host("late", changes).await;
    late.wait_for_status(json!({"operationalStatus": "delayed"})).await;
    lab.simulator.release(&hold).await;
    worker.wait_until_on_and("provisioned").await;
    late.wait_for_status(json!({"errorType": "provisioning error"})).await;
    let keyless = lab.namespace.host(manifest("keyless", "absent"), json!({})).await;
    keyless.wait_for_status(json!({"errorType": "registration error"})).await;
    worker.patch(json!({"spec": {"online": false}})).await;
    worker.wait_for_status(json!({"poweredOn": false})).await;
    lab.host("bare", json!({"spec": {"bmc": null}})).await;

    let namespace = format!("namespace=\"{}\"", lab.namespace.name);
    let of = |host: &str| format!("host=\"{host}\",{namespace}");
    let (worker, late) = (of("worker"), of("late"));
    let change = "metal3_provisioning_state_change_total";
    let expected = [
        "metal3_host_unmanaged_total 1".into(),
        format!(r#"{change}{{new_state="provisioned",prev_state="provisioning"}} 1"#),
        format!(r#"{change}{{new_state="registering",prev_state=""}} 3"#),
        format!(r#"metal3_operation_provision_duration_seconds_bucket{{{worker},le="1440"}} 1"#),
        format!("metal3_operation_register_duration_seconds_count{{{worker}}} 1"),
        format!("metal3_operation_inspect_duration_seconds_count{{{late}}} 1"),
        format!(r#"metal3_operation_power_change_total{{{worker},on_off="off"}} 1"#),
        format!("metal3_delayed__provisioning_total{{{late}}} 1"),
        r#"metal3_host_error_total{error_type="ProvisioningError"} 1"#.into(),
        r#"metal3_host_config_data_error_total{host_data_type="userData"} 1"#.into(),
        "metal3_credentials_missing_total 1".into(),
        "metal3_credentials_invalid_total 0".into(),
        "metal3_credentials_updated_total 2".into(),
        "metal3_host_registration_required_total 2".into(),
        "metal3_waiting_for_preprov_image_total 0".into(),
        "metal3_delete_without_powering_off_total 0".into(),
    ];
    let text = scraper.expect(&expected).await;
    for start in [
        &format!("metal3_reconcile_total{{{worker}}} "),
        r#"controller_runtime_reconcile_total{controller="baremetalhost",result="success"} "#,
        r#"controller_runtime_reconcile_time_seconds_count{controller="baremetalhost"} "#,
        r#"workqueue_adds_total{controller="baremetalhost",name="baremetalhost"} "#,
    ] {
        let value = text.lines().find_map(|line| line.strip_prefix(start));
        assert!(value.is_some_and(|value| value != "0"), "{start} has {value:?}");
    }
}

#[tokio::test]
async fn the_gauges_follow_a_pool_and_go_with_it() {
    Namespace::create().await.allow_machines().await;
    let folder = tempfile::tempdir().unwrap();
    let (lab, scraper) = lab_with_metrics(&folder, &["--enable-machines"]).await;
    scraper.allow(&lab).await;
    lab.available_host("worker").await;
    let spec = json!({"replicas": 2, "template": with_image()});
    let pool =
        lab.namespace.add(&DEPLOYMENT, json!({"metadata": {"name": "pool"}, "spec": spec})).await;

    let namespace = format!("namespace=\"{}\"", lab.namespace.name);
    let machines =
        |phase, count| format!(r#"pyrite_machines{{{namespace},phase="{phase}"}} {count}"#);
    let of_pool = format!(r#"kind="MachineDeployment",name="pool",{namespace}"#);
    let replicas =
        |which, count| format!(r#"pyrite_pool_replicas{{count="{which}",{of_pool}}} {count}"#);
    let expected = [
        replicas("ready", 1),
        replicas("desired", 2),
        machines("Running", 1),
        machines("Pending", 1),
    ];
    let text = scraper.expect(&expected).await;
    assert!(text.contains(r#"controller_runtime_reconcile_total{controller="machineset""#));

    pool.delete().await;
    let text = scraper.expect(&[machines("Running", 0)]).await;
    assert!(!text.contains(&of_pool), "{text}");
}
