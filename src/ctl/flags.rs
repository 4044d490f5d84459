//! The flags of rules and waits, and the parsers of values.

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::admin::{Advance, Power, Span};

use crate::spelled;

/// When a rule fires.
#[derive(clap::Args)]
pub struct Trigger {
    /// A name, a glob of names, or a UUID [default: any node]
    pub node: Option<String>,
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
pub struct Conditions {
    /// A name or UUID. The node need not exist yet
    pub node: Option<String>,
    /// There is no such node
    #[arg(long, requires = "node")]
    pub gone: bool,
    /// The node is not locked
    #[arg(long, requires = "node")]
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
