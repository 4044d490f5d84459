//! What the promises forbid the operator to send.

use pyrite_api_spec::{Microversion, ProvisionState as State};
use pyrite_simulator::Simulator;

use super::terms::{Detach, Terms};
use super::{Breach, MARK, Monitor, breach, is_busy};
use crate::file::RequestKind as Is;
use crate::play::requests::Label;
use crate::promise::Promise::{P1, P2, P3, P4, P5};

impl Monitor {
    /// A write of the operator, decided under `terms`, reaches Ironic or changes the cluster.
    pub fn write_arrives(&mut self, write: &Label, terms: Terms, simulator: &Simulator) {
        let node = || simulator.node(&write.node?.to_string());
        let Some(host) = &write.host else {
            let swept = (write.kind == Is::DeleteNode).then(node).flatten();
            return self.note(
                swept.map(|node| {
                    Breach(P4, format!("the node {} of no host was deleted", node.uuid))
                }),
            );
        };
        let (can_abort, prompt) =
            (self.ironic.max_version >= Microversion::ABORT_DEPLOYMENT, self.prompt);
        let record = self.record_mut(host);
        let (kind, terms) = (write.kind, terms.and(record.terms));
        record.writes += 1;
        if write.node.is_some() {
            record.arriving = terms;
        }
        let state = || node().map(|node| node.state);
        let sent = |promise, although: &str| {
            Some(breach(promise, host, format_args!("`{kind}` was sent although {although}")))
        };
        let found = match (kind, terms.detach) {
            _ if terms.paused => sent(P5, "the host is paused"),
            (Is::Provide | Is::Clean | Is::Active | Is::Deleted | Is::OtherVerb, _)
                if terms.deployed =>
            {
                sent(P3, "the host was provisioned and its image is unchanged")
            }
            (Is::Service, _) if !record.had_policy => sent(P3, "no update policy allows it"),
            (
                Is::Inspect
                | Is::Provide
                | Is::Clean
                | Is::Active
                | Is::Deleted
                | Is::Service
                | Is::Abort
                | Is::Power
                | Is::Media,
                Some(Detach::AtRest),
            ) => sent(P1, "the host is detached"),
            (
                Is::Inspect
                | Is::Provide
                | Is::Clean
                | Is::Active
                | Is::Deleted
                | Is::Service
                | Is::Power,
                _,
            ) if terms.abandoned => sent(P2, "the deletion is forced"),
            (Is::Abort | Is::Deleted, Some(Detach::Patient)) => {
                sent(P2, "the detach is not forced")
            }
            (Is::Deleted, Some(Detach::Forced)) if !can_abort && record.has_waited => {
                record.fell_back = true;
                let warned = record.events.iter().any(|reason| reason == "DetachFallback");
                sent(P2, "no event has warned that the disk may be erased")
                    .filter(|_| !warned && !record.tampered)
            }
            (Is::Provide | Is::Clean | Is::Deleted, Some(Detach::Forced)) => {
                sent(P2, "the detach is forced")
            }
            (Is::Abort, _) if !can_abort && state() == Some(State::DeployWait) => {
                sent(P2, "this Ironic cannot abort a deployment")
            }
            (Is::DeleteNode, Some(Detach::Patient))
                if prompt && node().is_some_and(|it| it.maintenance && is_busy(it.state)) =>
            {
                sent(P2, "the operation has not ended")
            }
            (Is::DeleteNode, _)
                if !record.exists && node().is_some_and(|it| it.extra[MARK].is_null()) =>
            {
                sent(P4, "the node is not one that the operator made")
            }
            _ => None,
        };
        self.note(found);
    }
}
