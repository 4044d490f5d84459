//! Whether a server is another's: that of a host that names it too, or of a node that leads there.

use std::cmp::Reverse;

use pyrite_api_spec::wire::Node;
use pyrite_provisioner::ops::Contents;
use pyrite_provisioner::{Server, marks};
use serde_json::Value;

use crate::crd::HostState;
use crate::host::draft::Draft;
use crate::host::evidence::{Doubt, shown};
use crate::host::inputs::carried;
use crate::host::observed::Fact;
use crate::host::progress::{self, Cause};
use crate::host::step::{Flow, known};
use crate::host::transitions;
use crate::object::{links, meta};
use crate::seam::Key;

/// What a host and its node say of a server that the host names.
struct Claim<'a> {
    host: &'a Value,
    state: HostState,
    /// `None` if the host has no node of its own.
    leads_there: Option<bool>,
}

impl<'a> Claim<'a> {
    fn new(host: &'a Value, node: Option<&Node>, server: &Server) -> Self {
        let is_own = |node: &&Node| {
            host["status"]["provisioning"]["ID"] == node.status.uuid.to_string()
                || marks::host_uid(node) == Some(meta::uid(host))
        };
        Self {
            host,
            state: carried::state_of(host),
            leads_there: node.filter(is_own).and_then(Server::of).map(|it| it.may_be(server)),
        }
    }

    /// The server belongs to the host whose node leads there; failing that to one that has been
    /// registered; and then to the oldest.
    fn rank(&self) -> impl Ord + use<> {
        let was_registered =
            !matches!(self.state, HostState::None | HostState::Unmanaged | HostState::Registering);
        let has_yielded = progress::doubt_of(self.host) == Some(Cause::SharedBmc);
        let created = self.host["metadata"]["creationTimestamp"].as_str().map(String::from);
        let has_claim = self.leads_there.unwrap_or(was_registered && !has_yielded);
        (has_claim, self.leads_there == Some(true), Reverse((created, Key::of(self.host))))
    }

    /// With Ironic's database lost, the rank can be wrong, and this may be all that is left to tell.
    fn says_it_runs(&self) -> bool {
        let has_seen_image = matches!(
            progress::doubt_of(self.host),
            Some(Cause::UnexpectedImage | Cause::ForeignNode | Cause::OtherDeployment)
        );
        (transitions::is_running(self.state) || has_seen_image) && self.leads_there != Some(false)
    }
}

fn shared(found: String) -> Doubt {
    Doubt::new(Cause::SharedBmc, "spec.bmc.address to be this host's alone", found)
}

/// Only the first in rank looks after the server, and not even that one may do more while another
/// says that it runs there.
pub fn other_host(draft: &Draft, node: Option<&Node>) -> Flow<Option<Doubt>> {
    let rivals = known(draft.seen.facts.bmc_rivals.as_ref(), || Fact::BmcRivals)?;
    let Some(server) = rivals.first().and(draft.desired.bmc()).map(Server::at) else {
        return Ok(None);
    };
    let own = Claim::new(&draft.seen.raw, node, &server);
    let has_had_it = own.leads_there == Some(true) || draft.progress.ran_on.is_some();
    Ok(rivals.iter().find_map(|(rival, node)| {
        let (claim, name) = (Claim::new(rival, node.as_ref(), &server), Key::of(rival));
        let is_detached = links::is_detached(rival);
        // This is how a running server is handed from one host to another.
        if is_detached && draft.desired.is_external() {
            return None;
        }
        if claim.rank() > own.rank() {
            return Some(shared(format!("that the host {name} had it first")));
        }
        let was_handed_over = is_detached && has_had_it;
        (claim.says_it_runs() && !draft.is_running() && !was_handed_over)
            .then(|| shared(format!("that the host {name} may have an image on it")))
    }))
}

/// A server can be in use with no host to say so, or none that still names it.
pub fn other_node(draft: &Draft, node: Option<&Node>) -> Flow<Option<Doubt>> {
    let is_in_use = draft.is_running() || node.is_some_and(|it| Contents::of(it).is_deployed());
    if is_in_use || draft.desired.is_external() {
        return Ok(None);
    }
    let occupant = known(draft.seen.facts.occupant.as_ref(), || Fact::Occupant)?;
    Ok(occupant.as_ref().map(|it| shared(format!("that {} has it too", shown(it)))))
}
