use clap::{CommandFactory, Parser};
use pyrite_api_spec::admin::routes::ROUTES;
use pyrite_api_spec::admin::{ServerSpec, SettingsPatch};
use serde_json::json;

use super::assignments::object;
use super::call::{Call, read_at_most};
use crate::table::aligned;
use crate::{Cli, Command};

/// Every command under `command`, itself included, with the examples in its help.
fn examples(command: &clap::Command, path: &str) -> Vec<(String, Vec<String>)> {
    let path = format!("{path} {}", command.get_name());
    let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let own = help.lines().skip(1).map(|line| line.trim().to_owned()).collect();
    let below = command.get_subcommands().flat_map(|it| examples(it, &path));
    below.chain([(path.clone(), own)]).collect()
}

fn all_examples() -> Vec<(String, Vec<String>)> {
    examples(Cli::command().find_subcommand("ctl").unwrap(), "pyrite")
}

fn call(line: &str) -> Call {
    match Cli::try_parse_from(shlex::split(line).unwrap()).map(|cli| cli.command) {
        Ok(Command::Ctl(args)) => args.command.call().unwrap(),
        Ok(_) => panic!("`{line}` is not about ctl"),
        Err(error) => panic!("`{line}`: {error}"),
    }
}

#[test]
fn every_command_shows_an_example_of_itself() {
    for (path, examples) in all_examples() {
        assert!(examples.iter().any(|line| line.starts_with(&path)), "`{path}` has no example");
    }
}

#[test]
fn the_examples_parse_and_use_every_admin_route() {
    let lines = all_examples().into_iter().flat_map(|(_, lines)| lines);
    let used: Vec<_> = lines.map(|line| call(&line).operation).collect();
    for route in ROUTES {
        assert!(used.contains(&route.operation), "{} {} has no command", route.method, route.path);
    }
}

#[test]
fn the_manual_names_every_command() {
    let manual = include_str!("../../docs/reference/admin-api.md");
    for (path, _) in all_examples() {
        let name = path.trim_start_matches("pyrite ctl ");
        assert!(manual.contains(&format!("`{name}")), "docs/reference/admin-api.md lacks `{name}`");
    }
}

fn words(line: &str) -> Vec<String> {
    shlex::split(line).unwrap()
}

#[test]
fn an_assigned_value_gets_the_type_of_its_field() {
    let settings = "max_version=1.110 max_limit=5 fast_track=false 'custom_steps=[a, b]' \
        durations.bios.factory_reset=2s durations.power=null";
    assert_eq!(
        object::<SettingsPatch>(&words(settings)).unwrap(),
        json!({
            "max_version": "1.110", "max_limit": 5, "fast_track": false, "custom_steps": ["a", "b"],
            "durations": {"bios.factory_reset": "2s", "power": null},
        })
    );
    let server = "power=off serial=007 'bmc.password=a=b #c' bmc.reachable=false bios.Cores=8";
    assert_eq!(
        object::<ServerSpec>(&words(server)).unwrap(),
        json!({
            "power": "off", "serial": "007", "bios": {"Cores": "8"},
            "bmc": {"password": "a=b #c", "reachable": false},
        })
    );
}

#[test]
fn a_bad_assignment_names_its_key_and_the_cause() {
    for (assignment, cause) in [
        ("timing", "KEY=VALUE"),
        ("timming=fast", "`timing`"),
        ("timing=slow", "`realistic`"),
        ("durations.power=5", "like 250ms"),
        ("max_limit=-1", "integer `-1`"),
        ("max_limit=", "expected u32"),
        ("fast_track=maybe", "boolean"),
    ] {
        let error = object::<SettingsPatch>(&words(assignment)).unwrap_err().to_string();
        let key = assignment.split('=').next().unwrap();
        assert!(error.starts_with(key) && error.contains(cause), "{assignment}: {error}");
    }
}

#[test]
fn input_is_read_up_to_the_limit_and_no_further() {
    assert_eq!(read_at_most(&b"1234"[..], 4).unwrap().unwrap(), b"1234");
    let mut longer = &b"1234567"[..];
    assert_eq!(read_at_most(&mut longer, 4).unwrap(), None);
    assert_eq!(longer, b"67");
}

#[test]
fn columns_line_up_by_their_width_on_the_screen() {
    let rows = [["名前", "a"], ["é\n", ""], ["", "c"]].map(|row| row.map(String::from).to_vec());
    assert_eq!(aligned(rows), "名前  a\né\\n   -\n-     c\n");
}
