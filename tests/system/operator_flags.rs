//! baremetal-operator's flags and variables, as far as they can be judged without a cluster.

use std::process::Command;

type Variables<'a> = &'a [(&'a str, &'a str)];

/// What the operator says before it ends with status 2, at the latest for want of a cluster.
fn complaints(flags: &str, variables: Variables) -> String {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("baremetal-operator");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_pyrite"), &program).unwrap();
    std::fs::create_dir_all(folder.path().join("no-login/ironic")).unwrap();
    std::fs::write(folder.path().join("junk.pem"), "hunter2").unwrap();
    let output = Command::new(program)
        .current_dir(&folder)
        .args(flags.split_whitespace())
        .env_clear()
        .envs([("IRONIC_ENDPOINT", "http://127.0.0.1:6385/v1/"), ("KUBECONFIG", "absent")])
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2), "{flags} {variables:?}: {said}");
    assert!(!said.contains("hunter2"), "{said}");
    said
}

const ACCEPTED: &str = "no cluster to talk to";
const AGENT: &str = "http://images.test/agent";

#[test]
fn every_flag_of_the_go_operator_is_taken_in_each_of_gos_spellings() {
    let flags = "-namespace a,b --metrics-addr=0 -enable-leader-election=false -dev \
        --build-preprov-image=false -hostclaims=F -provisioner=ironic -health-addr 0 \
        -webhook-port 1 --webhook-port 0 -kube-api-qps -1 -kube-api-burst=5 \
        -controller-concurrency=0 -max-provisioning-retries 0 -lease-duration-seconds 30 \
        -renew-deadline-seconds 20 -retry-period-seconds 5 -tls-min-version TLS13 \
        -tls-max-version=TLS13 -tls-cipher-suites= -tls-curve-preferences X25519,CurveP256";
    let variables = [
        ("IRONIC_CLIENT_TIMEOUT", "1m.5s"),
        ("IRONIC_CLIENT_CACHE_TTL", "0"),
        ("IRONIC_EXTERNAL_URL_V6", "http://[::1]"),
        ("IRONIC_INSECURE", "False"),
        ("IRONIC_NETWORKING_ENABLED", "0"),
        ("BMO_CONCURRENCY", "-1"),
        ("PROVISIONING_LIMIT", ""),
        ("IRONIC_NAME", ""),
        ("LIVE_ISO_FORCE_PERSISTENT_BOOT_DEVICE", "Never"),
    ];
    let said = complaints(flags, &variables);
    assert!(said.contains(ACCEPTED) && !said.contains("WARN"), "{said}");
}

#[test]
fn another_builders_initrd_can_be_given_a_kernel() {
    let said = complaints("--build-preprov-image", &[("DEPLOY_KERNEL_URL", AGENT)]);
    assert!(said.contains(ACCEPTED) && !said.contains("WARN"), "{said}");
}

#[test]
fn a_setting_that_has_no_effect_gets_a_warning() {
    let variables = [
        ("DEPLOY_ISO_URL_AARCH64", "http://images.test/agent.iso"),
        ("DEPLOY_KERNEL_BY_ARCH", "aarch64:http://images.test/agent.kernel"),
        ("IRONIC_INSECURE", "1"),
        ("IRONIC_SKIP_CLIENT_SAN_VERIFY", "True"),
        ("IRONIC_SWITCH_CONFIGS_SECRET", "switches"),
        ("PROVISIONER_PLUGIN_DIR", "plugins"),
    ];
    let said = complaints("", &variables);
    assert!(said.contains(ACCEPTED), "{said}");
    for name in variables.map(|(name, _)| name) {
        assert!(said.lines().any(|line| line.contains("WARN") && line.contains(name)), "{name}");
    }
}

#[test]
fn a_setting_that_is_wrong_or_unsafe_to_ignore_is_refused_by_name() {
    let https = ("IRONIC_ENDPOINT", "https://127.0.0.1:6385");
    let (iso, switches) = (("DEPLOY_ISO_URL", AGENT), ("IRONIC_NETWORKING_ENABLED", "true"));
    let configs = ("IRONIC_SWITCH_CONFIGS_SECRET", "s");
    let path = ("IRONIC_SWITCH_CREDENTIALS_PATH", "/keys");
    let cases: &[(&str, Variables, &str)] = &[
        ("-provisioner demo", &[], "--provisioner"),
        ("-build-preprov-image", &[("DEPLOY_RAMDISK_URL", AGENT)], "DEPLOY_KERNEL_URL"),
        ("-build-preprov-image", &[iso, ("DEPLOY_ISO_BY_ARCH", AGENT)], "DEPLOY_ISO_BY_ARCH must"),
        ("", &[("IRONIC_EXTERNAL_URL_V6", "http://[::1")], "IRONIC_EXTERNAL_URL_V6"),
        ("", &[switches, configs, path], "needs IRONIC_SWITCH_CREDENTIALS_SECRET"),
        ("", &[switches, configs, path, ("IRONIC_SWITCH_CREDENTIALS_SECRET", "s")], "must differ"),
        ("", &[("IRONIC_SWITCH_CONFIGS_SECRET", "../s")], "not the name of a Kubernetes"),
        ("", &[("IRONIC_NETWORKING_ENABLED", "yes")], "true or false"),
        ("-dev=perhaps", &[], "true or false"),
        ("-enable-leader-election false", &[], "'false'"),
        ("-enable-leader-election -namespace a -renew-deadline-seconds 15", &[], "renew deadline"),
        ("", &[("IRONIC_CLIENT_TIMEOUT", "30")], "1m30s"),
        ("", &[("IRONIC_CLIENT_TIMEOUT", "0s")], "longer than 0"),
        ("", &[("BMO_CONCURRENCY", "many")], "BMO_CONCURRENCY"),
        ("", &[("DEPLOY_KERNEL_URL", "http://images.test/k")], "DEPLOY_RAMDISK_URL"),
        ("", &[("DIRECT_DEPLOY_FORCE_PERSISTENT_BOOT_DEVICE", "always")], "Always"),
        ("", &[("IRONIC_NAME", "ironic.prod")], "IRONIC_NAMESPACE"),
        ("", &[("METAL3_AUTH_ROOT_DIR", "no-login")], "no-login/ironic/username"),
        ("", &[https, ("IRONIC_CACERT_FILE", "junk.pem")], "the CA is not"),
        ("", &[https, ("IRONIC_CLIENT_PRIVATE_KEY_FILE", "junk.pem")], "junk.pem exists"),
        ("-tls-min-version TLS11", &[], "TLS12 or TLS13"),
        ("-tls-cipher-suites TLS_BEST", &[], "TLS_BEST"),
        ("--host-selector rack=1", &[], "needs --shard"),
        ("--shard East", &[], "lower-case"),
        ("--shard east --host-selector rack>1", &[], "`rack>1` has a key"),
        ("-kubeconfig nowhere", &[], "nowhere"),
    ];
    for (flags, variables, mention) in cases {
        let said = complaints(flags, variables);
        assert!(
            said.contains(mention) && !said.contains(ACCEPTED),
            "{flags} {variables:?}: {said}"
        );
    }
}
