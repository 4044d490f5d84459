//! `pyrite ctl`: the admin API from a shell.
//!
//! A command (`commands`) becomes one request (`call`), which `client` sends and `show` prints.

mod assignments;
mod call;
mod client;
mod commands;
mod flags;
mod follow;
mod show;
#[cfg(test)]
mod tests;
mod view;

use std::io::Write;
use std::path::Path;

use anyhow::{Context, anyhow};
use pyrite_api_spec::admin::routes::Operation;
use serde_json::Value;

use self::call::{Call, Sequel};
use self::client::{Client, Connection};
use self::commands::{Command, examples};
use crate::{Failure, print, print_json};

#[derive(clap::Args)]
#[command(after_help = examples![
    "pause node-0 --state 'wait call-back'",
    "nodes",
    "resume node-0",
])]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// Print the simulator's reply as JSON
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

pub async fn run(args: Args) -> Result<(), Failure> {
    let call = args.command.call().map_err(Failure::Usage)?;
    let client = Client::new(&args.connection).map_err(Failure::Usage)?;
    match &call.sequel {
        Sequel::Show(view) => {
            let mut reply = client.ask(&call).await?;
            view.narrow(&mut reply);
            match args.json {
                true if reply.is_null() => Ok(()),
                true => print_json(&format!("{reply:#}")),
                false => show_with_names(&client, &call, reply).await,
            }
        }
        Sequel::Follow(view) => follow::journal(&client, &call, view, args.json).await,
        Sequel::Save(None) => print_json(client.text(&call).await?.trim_end()),
        Sequel::Save(Some(path)) => {
            let saved = save(path, &client.text(&call).await?);
            saved
                .with_context(|| format!("cannot write {}", path.display()))
                .map_err(Failure::Usage)?;
            if args.json { Ok(()) } else { show::line(&format!("saved {}", path.display())) }
        }
        Sequel::Summarise if args.json => print_json(&format!("{:#}", client.ask(&call).await?)),
        Sequel::Summarise => {
            let node = client.ask(&call).await?;
            let uuid = show::plain(&node["uuid"]);
            let nodes = client.ask(&Call::to(Operation::Nodes)).await?;
            let rules = client.ask(&Call::to(Operation::Rules)).await?;
            let server = client.ask(&Call::to(Operation::Server).key(&uuid)).await?;
            show::summary(&uuid, &nodes, &rules, server)
        }
        Sequel::RemoveEachRule => {
            let reply = client.ask(&call).await?;
            let rules = show::items(&reply["rules"]);
            for rule in rules {
                client.ask(&Call::to(Operation::RemoveRule).key(&rule["id"].to_string())).await?;
            }
            if args.json { Ok(()) } else { print(&format!("rules removed: {}\n", rules.len())) }
        }
        Sequel::PrintSeq => show::line(&client.seq(&call).await?.to_string()),
        Sequel::PrintPage => {
            client.ask(&call).await?;
            match args.json {
                true => print_json(&format!("{:#}", serde_json::json!({"url": client.page()}))),
                false => show::line(&client.page()),
            }
        }
    }
}

async fn show_with_names(client: &Client, call: &Call, mut reply: Value) -> Result<(), Failure> {
    let rules = async || client.ask(&Call::to(Operation::Rules)).await;
    match (call.operation, call.query["rule"].as_str()) {
        (Operation::Nodes | Operation::Requests, _) => {
            show::name_rules(&mut reply, &rules().await?)
        }
        (Operation::Wait, Some(key)) if reply["uuid"].is_null() && call.query["gone"] != true => {
            let (rules, nodes) = (rules().await?, client.ask(&Call::to(Operation::Nodes)).await?);
            let is_it = |it: &&Value| it["name"] == key || show::plain(&it["id"]) == key;
            let rule = show::items(&rules["rules"]).iter().find(is_it);
            return show::caught(rule.unwrap_or(&Value::Null), &nodes);
        }
        _ => {}
    }
    show::reply(call, &reply)
}

/// Replaces a file whole or not at all. The new one is private, since it holds passwords.
fn save(path: &Path, text: &str) -> anyhow::Result<()> {
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return Ok(std::fs::write(path, text)?);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().ok_or_else(|| anyhow!("it names no file"))?;
    let mut file =
        tempfile::NamedTempFile::new_in(folder).map_err(|error| anyhow!(error.kind()))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}
