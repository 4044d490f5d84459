//! Clearing up after hosts that are gone or have moved: their nodes, and finalizers.

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::wire::NodeStatus;
use pyrite_provisioner::ops::{self, Interrupt};
use pyrite_provisioner::{Call, Error, Next, marks};
use serde_json::Value;

use super::dry_run::Plan;
use super::queue::{Cause, Outcome, Target};
use super::{Context, MOST_STEPS};
use crate::Settings;
use crate::controllers::{Flow, View, rest, soon, write};
use crate::host::Cleared;
use crate::object::meta;
use crate::seam::{Key, Kind, Object, Request, Wake};
use crate::shard::{self, Ownership};

const DONE: Outcome = Outcome::Rest(Wake::OnChange);

/// Removes a node of ours that no host will come back to, and leaves its server as it is.
pub async fn remove_orphan(context: &Context, key: &Key) -> Outcome {
    for _ in 0..MOST_STEPS {
        let call = match next_removal(context, key).await {
            Ok(Some(call)) => call.into_call(),
            Ok(None) => return DONE,
            Err(cause) => return Outcome::Retry(cause),
        };
        if let Some(mut plan) = Plan::of(context) {
            plan.add(
                None,
                "ask Ironic to delete the node, whose host is gone or another shard's".into(),
            );
            plan.announce(context, &Target::Host(key.clone()), &DONE);
            return DONE;
        }
        match (context.ironic.perform(&call).await, call) {
            (Ok(_) | Err(Error::NotFound(_)), Call::Delete(uuid)) => {
                tracing::info!(kind = Kind::HOST.name, object = %key, node = %uuid, "removed a node that was left behind");
                context.state.lock().nodes.remove(uuid);
                return DONE;
            }
            (Ok(_), _) => {}
            (Err(error), _) => return Outcome::Retry(error.into()),
        }
    }
    Outcome::Retry(Cause::Restless)
}

async fn next_removal(context: &Context, key: &Key) -> Result<Option<Cleared>, Cause> {
    let suspect = {
        let state = context.state.lock();
        let host = state.cache.get(Kind::HOST, key).map(Object::as_ref);
        let status = state.nodes.status_of(key);
        status.filter(|it| is_left_behind(it, host, &context.settings)).map(|it| it.uuid)
    };
    let Some(uuid) = suspect else { return Ok(None) };
    let node = context.ironic.node(uuid).await?;
    let Some(node) = node.filter(|node| marks::host_uid(node).is_some()) else { return Ok(None) };
    let host = context.get(Kind::HOST, key.clone()).await?;
    if !is_left_behind(&node.status, host.as_deref(), &context.settings) {
        return Ok(None);
    }
    Ok(match ops::remove(&node, Interrupt::Never) {
        Next::Call(call) => Cleared::for_orphan(call),
        // The watcher wakes us when the node changes.
        _ => None,
    })
}

/// A node in `enroll` was asked for just before a crash, and made after its host had gone. Any other
/// may be someone's running server, and stays, unless the host's shard has a node of its own for it.
fn is_left_behind(node: &NodeStatus, host: Option<&Value>, settings: &Settings) -> bool {
    let is_new = node.provision_state == Some(ProvisionState::Enroll);
    let Some(host) = host else { return is_new };
    let id = host["status"]["provisioning"]["ID"].as_str().unwrap_or_default();
    let has_another = !id.is_empty() && id != node.uuid.to_string();
    Ownership::of(host, settings.shard.as_ref()) == Ownership::Foreign
        && shard::owner(host).is_some()
        && has_another
}

/// Takes our finalizer off an object that no host refers to any more.
pub fn release(view: &View, kind: Kind, key: &Key) -> Flow {
    const NO_HOST: &str = "spec.hostName: there is no such host in this namespace";
    let Some(object) = view.get(kind, key).filter(|it| view.cache.is_left_over(kind, it)) else {
        return rest();
    };
    let finalizer = meta::finalizer_of(kind);
    let is_held = meta::has_finalizer(object, finalizer);
    let mut told = Value::clone(object);
    told["status"]["error"] = NO_HOST.into();
    if !is_held && (meta::is_terminating(object) || told == **object) {
        return rest();
    }
    // The watch of hosts may lag behind that of their resources.
    let host = meta::host_of(kind, object).filter(|host| meta::is_object_name(&host.name));
    if host.map(|host| view.read(Kind::HOST, &host)).transpose()?.flatten().is_some() {
        return soon();
    }
    if is_held {
        return write(Request::Update(kind, meta::without_finalizer(object, finalizer)));
    }
    write(Request::UpdateStatus(kind, told))
}
