//! The flags of rules and waits, and the parsers of values.

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::admin::{Advance, HostPhase, Power, Span, node_of_host};

use crate::spelled;

/// When a rule fires.
#[derive(clap::Args)]
pub struct Trigger {
    /// A name, a glob of names, a UUID, or a host as NAMESPACE/NAME [default: any node]
    #[arg(value_parser = node)]
    pub node: Option<String>,
    /// The node of this host, which may be a glob
    #[arg(long, value_name = "NAMESPACE/NAME", conflicts_with = "node")]
    pub host: Option<String>,
    /// Name the rule, for `rules remove` and `wait --rule`
    #[arg(long)]
    pub name: Option<String>,
    /// Fire at most this often
    #[arg(long, value_name = "N")]
    pub times: Option<u64>,
    /// Fire with this chance, from 0 to 1
    #[arg(long, value_name = "P", value_parser = probability)]
    pub probability: Option<f64>,
    #[command(flatten)]
    pub progress: Progress,
    #[command(flatten)]
    pub requests: Requests,
}

#[derive(clap::Args)]
#[command(next_help_heading = "A node's progress")]
pub struct Progress {
    /// At the work of this phase of a host's life
    #[arg(long, value_parser = spelled::<HostPhase>())]
    pub phase: Option<HostPhase>,
    /// In this provision state
    #[arg(long, value_parser = spelled::<ProvisionState>(), hide_possible_values = true)]
    pub state: Option<ProvisionState>,
    /// In this step, such as write_image
    #[arg(long)]
    pub step: Option<String>,
    /// With its power going on or off
    #[arg(long, value_parser = spelled::<Power>())]
    pub power: Option<Power>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Requests to Ironic")]
pub struct Requests {
    /// With this HTTP method
    #[arg(long)]
    pub method: Option<String>,
    /// To a path that matches this glob
    #[arg(long, value_name = "GLOB")]
    pub path: Option<String>,
    /// With this provision or power target
    #[arg(long)]
    pub target: Option<String>,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("subject").args(["node", "host"]))]
pub struct Conditions {
    /// A name, a UUID, or a host as NAMESPACE/NAME. The node need not exist yet
    #[arg(value_parser = node)]
    pub node: Option<String>,
    /// The node of this host
    #[arg(long, value_name = "NAMESPACE/NAME")]
    pub host: Option<String>,
    /// There is no such node
    #[arg(long, requires = "subject")]
    pub gone: bool,
    /// The node is not locked
    #[arg(long, requires = "subject")]
    pub unlocked: bool,
    /// The rule with this ID or name has fired
    #[arg(long)]
    pub rule: Option<String>,
    /// It has fired this often [default: 1]
    #[arg(long, value_name = "N", requires = "rule")]
    pub hits: Option<u64>,
    /// Count only what happens after this journal entry
    #[arg(long, value_name = "SEQ")]
    pub after: Option<u64>,
    /// Give up after this much wall time
    #[arg(long, value_name = "DURATION", default_value = "10s")]
    pub timeout: Span,
    #[command(flatten)]
    pub progress: Progress,
    #[command(flatten)]
    pub requests: Requests,
    /// This many such requests have been answered [default: 1]
    #[arg(long, value_name = "N", help_heading = "Requests to Ironic")]
    pub count: Option<u64>,
}

/// No node's name has a slash, so one that does is a host's.
pub fn node(text: &str) -> Result<String, std::convert::Infallible> {
    Ok(node_of_host(text).unwrap_or_else(|| text.to_owned()))
}

pub fn advance(text: &str) -> Result<Advance, String> {
    match text.parse() {
        Ok(until) => Ok(Advance::Until(until)),
        Err(_) => {
            text.parse().map(Advance::By).map_err(|why| format!("{why}, or say next or idle"))
        }
    }
}

/// JSON would turn NaN into null, and so into a rule that always fires.
fn probability(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|chance| (0.0..=1.0).contains(chance)).ok_or("must be from 0 to 1")
}
