//! The command line, where no cluster is needed.

use std::io::Write;
use std::process::{Command, Output};

use pyrite_simulator::Simulator;

pub fn pyrite(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_pyrite")).env_clear().args(arguments).output().unwrap()
}

/// What a subcommand prints. It must end with `exit_status`.
#[track_caller]
pub fn stdout_of(subcommand: &str, arguments: &[&str], exit_status: i32) -> String {
    let Output { status, stdout, stderr } = pyrite(&[&[subcommand], arguments].concat());
    let (stdout, stderr) = (String::from_utf8(stdout).unwrap(), String::from_utf8_lossy(&stderr));
    assert_eq!(status.code(), Some(exit_status), "{arguments:?}:\n{stdout}{stderr}");
    stdout
}

#[track_caller]
pub fn assert_refused(arguments: &[&str], mentions: &[&str]) {
    let output = pyrite(arguments);
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{arguments:?}: {message}");
    assert!(output.stdout.is_empty(), "{arguments:?} wrote to stdout");
    for mention in mentions {
        assert!(message.contains(mention), "{arguments:?} should mention {mention}: {message}");
    }
}

#[test]
fn a_bad_flag_is_refused_with_its_name_and_the_choices() {
    let cases: [(&str, &str, &[&str]); 5] = [
        ("--timing", "slow", &["instant", "fast", "realistic"]),
        ("--profile", "dell", &["metal3", "fake"]),
        ("--clock", "sundial", &["real", "manual", "auto", "60x"]),
        ("--max-version", "1.999", &["1.115"]),
        ("--nodes", "many", &[]),
    ];
    for (flag, value, choices) in cases {
        // The flag may be named with or without its dashes.
        let name = flag.rsplit('-').next().unwrap();
        let arguments = ["sim", "--listen", "127.0.0.1:0", flag, value];
        assert_refused(&arguments, &[&[name, value], choices].concat());
    }
}

#[test]
fn a_bad_config_file_is_refused_with_the_field_and_the_choices() {
    let cases: [(&str, &[&str]); 3] = [
        ("timming: fast", &["timming", "timing"]),
        ("timing: slow", &["slow", "instant", "realistic"]),
        ("rules: [{when: {state: napping}, then: {pause: true}}]", &["napping", "wait call-back"]),
    ];
    for (contents, mentions) in cases {
        let mut file = tempfile::Builder::new().suffix(".yaml").tempfile().unwrap();
        writeln!(file, "{contents}").unwrap();
        let path = file.path().to_str().unwrap();
        assert_refused(&["sim", "--listen", "127.0.0.1:0", "--config", path], mentions);
    }
}

#[test]
fn a_missing_config_file_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("absent.yaml");
    let path = path.to_str().unwrap();
    assert_refused(&["sim", "--listen", "127.0.0.1:0", "--config", path], &[path]);
}

#[test]
fn the_operator_needs_a_usable_ironic_endpoint() {
    assert_refused(&["operator"], &["--ironic-endpoint"]);
    assert_refused(
        &["operator", "--ironic-endpoint", "not a URL"],
        &["--ironic-endpoint", "http://"],
    );
}

#[test]
fn a_missing_kubeconfig_gets_one_line_that_says_what_to_do() {
    let simulator = Simulator::new(Default::default()).unwrap().start().unwrap();
    let home = tempfile::tempdir().unwrap();
    for arguments in
        [&["operator", "--ironic-endpoint"][..], &["run", "lifecycle", "--cluster", "--sim"]]
    {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pyrite"));
        command.env_clear().env("HOME", home.path()).args(arguments).arg(simulator.url());
        let output = command.output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), message.lines().count()), (Some(2), 1), "{message}");
        assert!(message.contains("KUBECONFIG"), "{message}");
    }
}

#[test]
fn crds_prints_all_of_metal3s_kinds() {
    let output = pyrite(&["crds"]);
    assert!(output.status.success());
    let yaml = String::from_utf8(output.stdout).unwrap();
    let plurals = "baremetalhosts baremetalswitches bmceventsubscriptions dataimages \
        firmwareschemas hardwaredata hostclaims hostdeploypolicies hostfirmwarecomponents \
        hostfirmwaresettings hostnetworkattachments hostupdatepolicies preprovisioningimages";
    for plural in plurals.split(' ') {
        assert!(yaml.contains(&format!("name: {plural}.metal3.io")), "{plural} is missing");
    }
}

#[test]
fn the_crds_in_deploy_are_current() {
    let deployed = include_bytes!("../../deploy/base/crds.yaml");
    assert!(pyrite(&["crds"]).stdout == deployed, "run: pyrite crds > deploy/base/crds.yaml");
}
