//! Terminals and pipes.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Running, Sim, assert_one_line, command, printed};

const HOSTILE: &str = "red\u{1b}[31m\u{9b}2J\u{7f}\r\nforged\u{202e}";

fn spawn(command: &mut Command) -> Running {
    Running(command.stderr(Stdio::piped()).spawn().unwrap())
}

/// Its exit status and what it said, once it has ended by itself.
fn ending(mut process: Running) -> (Option<i32>, String) {
    let (mut stderr, (sender, said)) = (process.0.stderr.take().unwrap(), mpsc::channel());
    std::thread::spawn(move || {
        let mut text = String::new();
        sender.send(stderr.read_to_string(&mut text).map(|_| text).unwrap())
    });
    let said = said.recv_timeout(Duration::from_secs(60)).expect("it is still running");
    (process.0.wait().unwrap().code(), said)
}

#[tokio::test]
async fn control_characters_never_reach_the_terminal() {
    let sim = Sim::start();
    sim.ctl(&format!("fail --state deploying --error '{HOSTILE}' --name '{HOSTILE}'"));
    sim.deploy("node-0").await;
    sim.ctl("advance idle");
    sim.ctl(&format!("servers add id=rack-1 bmc.address=ipmi://bmc.test 'image={HOSTILE}'"));
    let missing = format!("resume '{HOSTILE}'");
    for (line, status) in [
        ("nodes", 0),
        ("nodes node-0", 0),
        ("rules", 0),
        ("journal", 0),
        ("servers", 0),
        ("servers show rack-1", 0),
        ("snapshot save -", 0),
        ("wait node-0 --state active --timeout 10ms", 1),
        (&missing, 2),
    ] {
        for format in ["", "--json"] {
            let text = printed(&mut sim.command(&format!("{line} {format}")), status);
            let steers = |c: char| (c.is_control() && c != '\n') || c == '\u{202e}';
            assert!(text.contains("forged"), "{line} {format}: {text:?}");
            assert!(!text.contains(steers) && !text.contains("\nforged"), "{line}: {text:?}");
        }
    }
    assert_eq!(sim.json("rules")["rules"][0]["name"], HOSTILE);
}

#[tokio::test]
async fn follow_prints_entries_as_they_come_until_its_reader_leaves() {
    let sim = Sim::start();
    sim.ironic("GET", "nodes/node-1", Value::Null).await;
    let mut follow = sim.command("journal node-1 --follow --no-reads --json");
    let mut follow = spawn(follow.stdout(Stdio::piped()));
    let mut lines = BufReader::new(follow.0.stdout.take().unwrap()).lines();
    for owner in ["first", "second"] {
        let patch = json!([{"op": "add", "path": "/owner", "value": owner}]);
        sim.ironic("PATCH", "nodes/node-0", patch.clone()).await;
        sim.ironic("PATCH", "nodes/node-1", patch.clone()).await;
        let entry: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
        assert_eq!((&entry["node"], &entry["body"]), (&json!("node-1"), &patch));
    }
    drop(lines);
    assert_eq!(ending(follow), (Some(0), String::new()));
}

#[tokio::test]
async fn follow_fails_when_the_simulator_stops() {
    let sim = Sim::start();
    sim.ironic("GET", "nodes", Value::Null).await;
    let mut follow = spawn(sim.command("journal -f").stdout(Stdio::piped()));
    let mut lines = BufReader::new(follow.0.stdout.take().unwrap()).lines();
    assert!(lines.next().unwrap().unwrap().ends_with("GET /v1/nodes -> 200"));
    drop(sim.process);
    let (status, said) = ending(follow);
    assert_eq!(status, Some(1));
    assert_one_line(&said, &[&sim.url, "stopped"]);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let sim = Sim::start();
    for line in ["ctl nodes", "ctl openapi ironic", "ctl snapshot save -", "completions zsh"] {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = command(&sim.folder, line);
        let process = spawn(command.env("PYRITE_URL", &sim.url).stdout(closed));
        assert_eq!(ending(process), (Some(0), String::new()), "{line}");
    }
}

#[test]
fn bash_completes_commands_and_flags() {
    let script = r#"source <("$0" completions bash)
        try() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _pyrite pyrite "${@: -1}" "${@: -2:1}"
                echo "${COMPREPLY[@]}"; }
        try pyrite ctl adv; try pyrite ctl wait --go"#;
    let mut bash = Command::new("bash");
    let completed = printed(bash.args(["-c", script, env!("CARGO_BIN_EXE_pyrite")]), 0);
    assert_eq!(completed, "advance\n--gone\n");
}
