//! Clearing up after hosts that are gone: nodes that arrived too late, and finalizers.

use pyrite_api_spec::ProvisionState;
use pyrite_provisioner::{Call, Error, ops};
use serde_json::Value;

use super::Context;
use super::dry_run::Plan;
use super::queue::{Outcome, Target};
use crate::controllers::{Flow, View, rest, soon, write};
use crate::decide::Wake;
use crate::meta;
use crate::seam::{Failure, Key, Kind, Request};

const DONE: Outcome = Outcome::Rest(Wake::OnChange);

/// Removes a node that we asked for just before a crash, and that Ironic made after its host had
/// gone. Any other node without a host may be someone's running server, and stays.
pub async fn remove_orphan(context: &Context, host: &Key) -> Outcome {
    let suspect =
        context.state.lock().nodes.status_of(host).map(|it| (it.uuid, it.provision_state));
    let Some((uuid, Some(ProvisionState::Enroll))) = suspect else { return DONE };
    let node = match context.ironic.node(uuid).await {
        Ok(Some(node)) => node,
        Ok(None) => return DONE,
        Err(error) => return Outcome::Retry(error.into()),
    };
    if node.status.provision_state != Some(ProvisionState::Enroll) || ops::host_uid(&node).is_none()
    {
        return DONE;
    }
    match context.cluster.call(Request::Get(Kind::HOST, host.clone())).await {
        Err(Failure::NotFound) => {}
        // The watch will bring it, and its pass will take the node over.
        Ok(_) => return DONE,
        Err(failure) => return Outcome::Retry(failure.into()),
    }
    if let Some(mut plan) = Plan::of(context) {
        plan.add("ask Ironic to delete the node, whose host is gone".into());
        plan.announce(context, &Target::Host(host.clone()), &DONE);
        return DONE;
    }
    match context.ironic.perform(&Call::Delete(uuid)).await {
        Ok(_) | Err(Error::NotFound(_)) => {
            tracing::info!(%host, node = %uuid, "removed a node whose host is gone");
            context.state.lock().nodes.remove(uuid);
            DONE
        }
        Err(error) => Outcome::Retry(error.into()),
    }
}

/// Takes our finalizer off an object that no host refers to any more.
pub fn release(view: &View, kind: Kind, key: &Key) -> Flow {
    const NO_HOST: &str = "spec.hostName: there is no such host in this namespace";
    let Some(object) = view.get(kind, key).filter(|it| view.cache.is_left_over(kind, it)) else {
        return rest();
    };
    let finalizer = meta::finalizer_of(kind);
    let is_held = meta::has_finalizer(object, finalizer);
    if !is_held && (meta::is_terminating(object) || object["status"]["error"] == NO_HOST) {
        return rest();
    }
    // The watch of hosts may lag behind that of their companions.
    let host = meta::host_of(kind, object).filter(|host| meta::is_object_name(&host.name));
    if host.map(|host| view.read(Kind::HOST, &host)).transpose()?.flatten().is_some() {
        return soon();
    }
    if is_held {
        return write(Request::Update(kind, meta::without_finalizer(object, finalizer)));
    }
    let mut subscription = Value::clone(object);
    subscription["status"]["error"] = NO_HOST.into();
    write(Request::UpdateStatus(kind, subscription))
}
