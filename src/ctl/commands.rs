//! The commands and their arguments.

use std::path::PathBuf;

use clap::{ArgGroup, Subcommand};
use pyrite_api_spec::admin::{Advance, ClockMode, Database, Span};
use pyrite_api_spec::{Microversion, ProvisionState};

use super::flags::{Conditions, Trigger, advance, node};
use crate::spelled;

/// The end of a command's help. Tests parse these lines, and look for a use of every route.
macro_rules! examples {
    ($($arguments:literal),+ $(,)?) => {
        concat!("Examples:" $(, "\n  pyrite ctl ", $arguments)+)
    };
}
pub(super) use examples;

#[derive(Subcommand)]
pub enum Command {
    /// List the nodes, or show one with its server and the rules that hold it
    #[command(visible_alias = "node")]
    #[command(after_help = examples!["nodes --state 'deploy failed'", "nodes node-0", "nodes node-0 --long"])]
    Nodes {
        /// A name, a UUID, or a host as NAMESPACE/NAME
        #[arg(conflicts_with_all = ["state", "held"], value_parser = node)]
        node: Option<String>,
        /// Only the nodes in this state; may be repeated
        #[arg(long, value_parser = spelled::<ProvisionState>(), hide_possible_values = true)]
        state: Vec<ProvisionState>,
        /// Only the nodes that a rule holds
        #[arg(long)]
        held: bool,
        /// Show every field of the node, as --json does
        #[arg(long, short, requires = "node")]
        long: bool,
    },
    /// Hold nodes in a state or step, or hold requests
    #[command(after_help = examples![
        "pause node-0 --state 'wait call-back'",
        "pause 'worker-*' --step write_image --name hold",
    ])]
    Pause(Trigger),
    /// Release one node from its pauses and delays, and keep the rules
    #[command(visible_alias = "release", after_help = examples!["resume node-0"])]
    Resume {
        /// A name, a UUID, or a host as NAMESPACE/NAME
        #[arg(value_parser = node)]
        node: String,
    },
    /// Make work or requests take longer
    #[command(after_help = examples![
        "delay node-0 --by 90s --state cleaning --times 1",
        "delay --by 2s --method GET --path '/v1/nodes*'",
    ])]
    Delay {
        /// Simulated time, like 250ms, 2s or 5m
        #[arg(long, value_name = "DURATION")]
        by: Span,
        #[command(flatten)]
        trigger: Trigger,
    },
    /// Make work fail, answer requests with an error, or drop their connections
    #[command(group = ArgGroup::new("how").required(true).args(["error", "status", "drop"]))]
    #[command(after_help = examples![
        "fail node-0 --step write_image --error 'disk full' --times 1",
        "fail default/host-0 --phase provisioning --error 'disk full'",
        "fail --target deleted --status 503 --probability 0.2",
        "fail --method POST --path /v1/nodes --drop --applied",
    ])]
    Fail {
        /// End the operation with this text in last_error
        #[arg(long, value_name = "TEXT")]
        error: Option<String>,
        /// Answer with this status, from 400 to 599
        #[arg(long, value_name = "CODE")]
        status: Option<u16>,
        /// Close the connection without an answer
        #[arg(long)]
        drop: bool,
        /// Perform the request before --status or --drop
        #[arg(long, conflicts_with = "error")]
        applied: bool,
        #[command(flatten)]
        trigger: Trigger,
    },
    /// List the rules with their hits, or remove them
    #[command(visible_alias = "rule", after_help = examples!["rules", "rules remove hold"])]
    Rules {
        #[command(subcommand)]
        action: Option<Rules>,
    },
    /// List the requests that rules hold, or let one through
    #[command(after_help = examples!["requests", "requests --release 1"])]
    Requests {
        /// The request to let through
        #[arg(long, value_name = "ID")]
        release: Option<u64>,
    },
    /// List the steps that rules and waits may name
    #[command(after_help = examples!["steps"])]
    Steps,
    /// Block until all conditions hold; on time-out, say what was seen and exit with 1
    #[command(after_help = examples![
        "wait node-0 --state active --timeout 30s",
        "wait node-0 --gone",
        "wait --rule hold --hits 2",
    ])]
    Wait(Conditions),
    /// Read the clock, or choose what moves it
    #[command(after_help = examples!["clock", "clock manual"])]
    Clock {
        /// real, manual, auto, or a speed like 60x
        mode: Option<ClockMode>,
    },
    /// Move a manual or auto clock
    #[command(after_help = examples!["advance 30s", "advance idle"])]
    Advance {
        /// A duration; `next`, the next deadline; or `idle`, until no work is left
        #[arg(value_name = "DURATION|next|idle", value_parser = advance)]
        how_far: Advance,
    },
    /// Print what has happened
    #[command(after_help = examples!["journal node-0", "journal --follow --no-reads"])]
    Journal {
        /// Only the nodes that have had this name or UUID
        #[arg(value_parser = node)]
        node: Option<String>,
        /// Only the entries after this one
        #[arg(long, value_name = "SEQ")]
        after: Option<u64>,
        /// Go on printing entries as they come; with --json, one object a line
        #[arg(long, short)]
        follow: bool,
        /// Leave out GET and HEAD requests
        #[arg(long)]
        no_reads: bool,
    },
    /// Print the number of the journal's newest entry, for a later --after
    #[command(after_help = examples!["seq"])]
    Seq,
    /// List, declare, change or break the servers behind the nodes
    #[command(visible_alias = "server", after_help = examples!["servers", "servers list node-0"])]
    Servers {
        #[command(subcommand)]
        action: Option<Servers>,
    },
    /// Read the settings, or change some
    #[command(after_help = examples![
        "config",
        "config max_version=1.109 durations.agent_boot=15s",
    ])]
    Config {
        /// `durations.NAME=null` removes an override
        #[arg(value_name = "KEY=VALUE")]
        changes: Vec<String>,
    },
    /// Restart Ironic. The servers stay as they are
    #[command(after_help = examples!["restart --down-for 5s", "restart --database lose", "restart --conductor conductor.test --for-good"])]
    Restart {
        /// What becomes of nodes and ports
        #[arg(long, default_value = "keep", value_parser = spelled::<Database>())]
        database: Database,
        /// For how much simulated time Ironic answers 503
        #[arg(long, value_name = "DURATION", default_value = "0s")]
        down_for: Span,
        /// Restart only this conductor; others of its group take its nodes meanwhile
        #[arg(long, value_name = "HOSTNAME")]
        conductor: Option<String>,
        /// Leave that conductor away until it is restarted again
        #[arg(long, requires = "conductor")]
        for_good: bool,
    },
    /// Go back to how the simulator started
    #[command(after_help = examples!["reset"])]
    Reset,
    /// Save the whole world, or put a saved one back
    #[command(after_help = examples!["snapshot save lab.json", "snapshot restore lab.json"])]
    Snapshot {
        #[command(subcommand)]
        action: Snapshot,
    },
    /// List, create or remove independent worlds in the same process
    #[command(visible_alias = "sandbox")]
    #[command(after_help = examples!["sandboxes", "nodes --sandbox test-1"])]
    Sandboxes {
        #[command(subcommand)]
        action: Option<Sandboxes>,
    },
    /// Print an OpenAPI document
    #[command(after_help = examples!["openapi admin", "openapi ironic --at 1.89"])]
    Openapi {
        #[command(subcommand)]
        api: Api,
    },
    /// Print the address of the live page
    #[command(after_help = examples!["ui"])]
    Ui,
}

#[derive(Subcommand)]
pub enum Rules {
    /// List the rules, oldest first
    #[command(after_help = examples!["rules list --json"])]
    List,
    /// Show one rule
    #[command(after_help = examples!["rules show hold"])]
    Show {
        /// An ID or name
        rule: String,
    },
    /// Remove a rule, and release what it holds
    #[command(visible_alias = "rm", after_help = examples!["rules remove 1"])]
    Remove {
        /// An ID or name
        rule: String,
    },
    /// Remove every rule
    #[command(after_help = examples!["rules clear"])]
    Clear,
}

#[derive(Subcommand)]
pub enum Servers {
    /// List the servers
    #[command(after_help = examples!["servers list node-0 --json"])]
    List {
        /// Only the server of the node that has, or last had, this name
        #[arg(value_parser = node)]
        node: Option<String>,
    },
    /// Show one server in full
    #[command(after_help = examples!["servers show rack-1"])]
    Show {
        /// The server's ID, or its node's name
        #[arg(value_parser = node)]
        id: String,
    },
    /// Declare hardware; what is left out is generated
    #[command(after_help = examples![
        "servers add id=rack-1 bmc.address=ipmi://bmc.test cpus=64",
        "servers add bmc.address=ipmi://b.test 'disks=[{name: /dev/sda, size_gb: 960}]'",
    ])]
    Add {
        /// `bmc.address` is needed. Lists are written in YAML's flow style
        #[arg(value_name = "KEY=VALUE", required = true)]
        fields: Vec<String>,
    },
    /// Change a server: pull its plug, or break its BMC
    #[command(after_help = examples![
        "servers set node-0 power=off",
        "servers set rack-1 bmc.reachable=false",
    ])]
    Set {
        /// The server's ID, or its node's name
        #[arg(value_parser = node)]
        id: String,
        /// The keys of `servers add`, but `id` and `bmc.address`
        #[arg(value_name = "KEY=VALUE", required = true)]
        changes: Vec<String>,
    },
    /// Make a server as it was when declared or generated
    #[command(after_help = examples!["servers reset rack-1"])]
    Reset {
        /// The server's ID, or its node's name
        #[arg(value_parser = node)]
        id: String,
    },
}

#[derive(Subcommand)]
pub enum Snapshot {
    /// Write the world to a file. It holds the BMCs' passwords
    #[command(after_help = examples!["snapshot save lab.json"])]
    Save {
        /// `-` is standard output
        file: PathBuf,
    },
    /// Replace the world with a saved one
    #[command(after_help = examples!["snapshot restore lab.json"])]
    Restore {
        /// `-` is standard input
        file: PathBuf,
    },
}

#[derive(Subcommand)]
pub enum Sandboxes {
    /// List the sandboxes
    #[command(after_help = examples!["sandboxes list"])]
    List,
    /// Create a sandbox, unless it exists, and print its URL
    #[command(after_help = examples![
        "sandboxes create test-1 nodes=2 clock=manual",
        "sandboxes create test-2 --config slow-bmc",
    ])]
    Create {
        /// It becomes part of the URL
        name: String,
        /// A lab, as `pyrite sim --config` takes it
        #[arg(long, value_name = "NAME|FILE")]
        config: Option<PathBuf>,
        /// Keys of a lab, which override --config
        #[arg(value_name = "KEY=VALUE")]
        changes: Vec<String>,
    },
    /// Remove a sandbox and all that is in it
    #[command(visible_alias = "rm", after_help = examples!["sandboxes remove test-1"])]
    Remove {
        /// As in `sandboxes list`
        name: String,
    },
}

#[derive(Subcommand)]
pub enum Api {
    /// The admin API
    #[command(after_help = examples!["openapi admin"])]
    Admin,
    /// Ironic's API
    #[command(after_help = examples!["openapi ironic --at 1.89"])]
    Ironic {
        /// At this microversion [default: the newest served]
        #[arg(long, value_name = "VERSION")]
        at: Option<Microversion>,
    },
}
