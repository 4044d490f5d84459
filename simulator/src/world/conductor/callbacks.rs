//! The calls of a client that plays the agent. The simulator never calls it back.

use pyrite_api_spec::ProvisionState::*;
use pyrite_api_spec::fields::NodeField as F;
use serde_json::Value;

use super::agent::TOKEN;
use crate::refusal::{Refusable, Refusal};
use crate::resource::{Id, truth};
use crate::secrets::MASK;
use crate::world::World;
use crate::world::node::Node;

/// Where Ironic would keep the certificates of agents.
const CERTIFICATES: &str = "/var/lib/ironic/certificates";

pub struct Heartbeat<'a> {
    pub url: String,
    pub token: &'a str,
    pub version: Option<&'a str>,
    pub certificate: Option<&'a str>,
    pub status: Option<&'a str>,
    pub message: Option<&'a str>,
}

impl Node {
    pub fn agent_token(&self) -> &Value {
        self.noted(TOKEN)
    }
}

impl World {
    pub(super) fn fast_track_is_on(&self, id: Id) -> Refusable<bool> {
        let word = match &self.nodes[id].record[F::DriverInfo]["fast_track"] {
            Value::Null => return Ok(self.settings.fast_track),
            Value::String(word) => truth(word),
            other => truth(&other.to_string()),
        };
        word.ok_or_else(|| Refusal::invalid("The node's driver_info/fast_track is not a boolean."))
    }

    pub fn expects_lookup(&self, id: Id) -> Refusable<bool> {
        let fast_track = self.fast_track_is_on(id)?;
        Ok(match self.nodes[id].state() {
            Deploying | DeployWait | Cleaning | CleanWait | Inspecting | InspectWait | Rescuing
            | RescueWait | ServiceWait => true,
            Enroll | Manageable | Available | Servicing | ServiceHold => fast_track,
            _ => false,
        })
    }

    /// Only the first to ask is told the token.
    pub fn hand_out_token(&mut self, id: Id) -> Refusable<Value> {
        if !self.nodes[id].agent_token().is_null() {
            return Ok(MASK.into());
        }
        self.lock_briefly(id)?;
        self.give_token(id);
        Ok(self.nodes[id].agent_token().clone())
    }

    pub fn take_heartbeat(&mut self, id: Id, beat: &Heartbeat) -> Refusable {
        self.check_heartbeat(id, beat)?;
        if !self.heeds_heartbeats(id) || self.lock_briefly(id).is_err() {
            return Ok(());
        }
        let node = &mut self.nodes[id];
        node.note("agent_url", beat.url.as_str());
        node.note("agent_version", beat.version);
        if let Some(certificate) = beat.certificate {
            node.note("agent_verify_ca", format!("{CERTIFICATES}/{}.crt", node.record.uuid()));
            node.agent_certificate = Some(certificate.trim().into());
        }
        for (key, text) in [("agent_status", beat.status), ("agent_status_message", beat.message)] {
            text.into_iter().for_each(|text| node.note(key, text));
        }
        node.awaits_heartbeat = false;
        if matches!(node.state(), DeployWait | CleanWait | ServiceWait) && !node.in_maintenance() {
            self.heartbeat_arrives(id);
        } else {
            self.note_time(id, "agent_last_heartbeat");
        }
        Ok(())
    }

    fn check_heartbeat(&self, id: Id, beat: &Heartbeat) -> Refusable {
        let node = &self.nodes[id];
        let url = node.noted("agent_url").as_str();
        let certificate =
            node.agent_certificate.as_deref().filter(|_| node.noted("agent_verify_ca").is_string());
        let is_plain = !beat.url.is_empty() && !beat.url.starts_with("https://");
        let problem = if url.is_some_and(|known| known != beat.url) {
            "callback_url is not that of the agent's earlier heartbeats."
        } else if node.agent_token() != beat.token {
            "agent_token is not the token that the look-up gave."
        } else if self.settings.agent_require_tls && is_plain {
            "callback_url must start with https://, as agent_require_tls is set."
        } else if certificate.zip(beat.certificate).is_some_and(|(old, new)| old != new.trim()) {
            "agent_verify_ca is not that of the agent's earlier heartbeats."
        } else if url.is_none_or(str::is_empty) {
            return node.check_unlocked();
        } else {
            return Ok(());
        };
        Err(Refusal::invalid(problem))
    }

    /// Ironic accepts other heartbeats too, and drops them.
    fn heeds_heartbeats(&self, id: Id) -> bool {
        let node = &self.nodes[id];
        let expected = match node.state() {
            DeployWait | DeployHold | CleanWait | CleanHold | RescueWait | ServiceWait
            | ServiceHold => true,
            Enroll | Manageable | Available => self.fast_track_is_on(id) == Ok(true),
            _ => false,
        };
        node.interface(F::DeployInterface) != "fake" && (expected || self.may_fast_track(id))
    }
}
