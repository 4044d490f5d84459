//! Taking the hosts of a `pyrite up` out of a cluster that outlives it.

use std::collections::BTreeSet;

use anyhow::{Context, bail};
use futures::{StreamExt, TryStreamExt, stream};
use kube::api::{DeleteParams, ListParams, Patch, PatchParams};
use kube::{Client, ResourceExt};
use pyrite_operator::seam::{Key, Kind};
use rustix::process::{Pid, test_kill_process};
use serde_json::json;

use crate::simulated::all_hosts;

/// Its value is the ID of the process that made the object.
pub const MAKER: &str = "pyrite.dev/up";
pub const AT_ONCE: usize = 16;
/// The kinds of which an operator makes one for each host, under its name.
const PER_HOST: [Kind; 4] =
    [Kind::HARDWARE_DATA, Kind::FIRMWARE_SETTINGS, Kind::FIRMWARE_COMPONENTS, Kind::AGENT_IMAGE];

/// Removes what a `pyrite up` that was killed has left. Any other host is refused.
pub async fn make_room(client: &Client) -> anyhow::Result<()> {
    let mut makers = BTreeSet::new();
    for host in all_hosts(client).await? {
        let maker = host
            .labels()
            .get(MAKER)
            .and_then(|it| Pid::from_raw(it.parse::<u32>().ok()?.try_into().ok()?));
        let is_over = |maker: &Pid| {
            *maker == rustix::process::getpid()
                || test_kill_process(*maker) == Err(rustix::io::Errno::SRCH)
        };
        let Some(maker) = maker.filter(is_over) else {
            let name = Key::new(host.namespace().unwrap_or_default(), host.name_any());
            bail!(
                "the cluster has the host {name}, whose finalizer a second operator would take \
                 over; use a cluster without hosts"
            );
        };
        makers.insert(maker.as_raw_nonzero().get().unsigned_abs());
    }
    for maker in makers {
        remove(client, maker).await?;
    }
    Ok(())
}

/// Removes the hosts that this process has made, and what they hold. No operator may be running.
pub async fn remove(client: &Client, maker: u32) -> anyhow::Result<()> {
    let remove = async |kind: Kind, namespace: &str, name: &str| {
        let api = kind.api(client.clone(), Some(namespace));
        let release = Patch::Merge(json!({"metadata": {"finalizers": null}}));
        let removal = async {
            api.patch(name, &PatchParams::default(), &release).await?;
            api.delete(name, &DeleteParams::default()).await
        };
        match removal.await {
            Err(kube::Error::Api(status)) if status.code == 404 => Ok(()),
            done => {
                done.map(drop).with_context(|| format!("cannot remove the {} {name}", kind.name))
            }
        }
    };
    let made = ListParams::default().labels(&format!("{MAKER}={maker}"));
    // The hosts go last, so that a removal which is cut short can be taken up again.
    for (kind, dependents) in [(Kind::SECRET, &[][..]), (Kind::HOST, &PER_HOST)] {
        let objects = kind.api(client.clone(), None).list_metadata(&made).await?;
        let each = async |object: kube::core::PartialObjectMeta<_>| {
            let namespace = object.namespace().unwrap_or_default();
            for kind in dependents.iter().chain([&kind]) {
                remove(*kind, &namespace, &object.name_any()).await?;
            }
            anyhow::Ok(())
        };
        stream::iter(objects).map(Ok).try_for_each_concurrent(AT_ONCE, each).await?;
    }
    Ok(())
}
