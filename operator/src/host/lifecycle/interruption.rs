//! Telling what a forced detach interrupted, and how it left the server.

use pyrite_api_spec::wire::Node;
use pyrite_api_spec::{PowerState, ProvisionState as State, Verb};
use pyrite_provisioner::Call;
use pyrite_provisioner::ops::Activity;

use crate::host::draft::{Draft, Flow, Halt};
use crate::object::Event;
use crate::object::conditions::{self, yes};

const INTERRUPTED: &str = "Interrupted";
const DEPLOYMENT: &str = "DeploymentAborted";
const FALLBACK: &str = "DeploymentUndone";
/// Marks a message that does not yet say how the server was left.
const UNDER_WAY: &str = "A forced detach is interrupting";

/// The condition's reason, the work, and what became of the server's contents.
const WORK: [(&str, &str, &str); 4] = [
    (DEPLOYMENT, "the deployment", "its disk may hold part of an image"),
    (FALLBACK, "the deployment", "its disk may be erased, or hold part of an image"),
    ("InspectionAborted", "the inspection", "its disks are untouched"),
    ("CleaningAborted", "the cleaning", "its disks, RAID or firmware may be half changed"),
];

impl Draft<'_> {
    /// Goes on once the status says all that is known before `call`, a step in removing the node.
    pub fn tell_of_interruption(&mut self, node: &Node, call: &Call) -> Flow<()> {
        let pending = self.pending_interruption();
        let reason = match (call.verb(), Activity::of(&node.status)) {
            (None, _) => pending,
            _ if pending == Some(FALLBACK) => pending,
            (Some(Verb::Deleted), _) => Some(FALLBACK),
            (_, Some(Activity::Deployment)) => Some(DEPLOYMENT),
            (_, Some(Activity::Inspection)) => Some("InspectionAborted"),
            (_, Some(Activity::Cleaning)) => Some("CleaningAborted"),
            _ => None,
        };
        let Some((reason, work, contents)) = WORK.into_iter().find(|(it, ..)| Some(*it) == reason)
        else {
            return Ok(());
        };
        let was_cut_short = match node.status.provision_state {
            Some(State::DeployFailed | State::InspectFailed | State::CleanFailed) => true,
            state => reason == FALLBACK && state != Some(State::Active),
        };
        let message = match node.status.power_state {
            _ if call.verb().is_some() && pending == Some(reason) => return Ok(()),
            _ if call.verb().is_some() => format!("{UNDER_WAY} {work}."),
            _ if !was_cut_short => {
                self.status.conditions.retain(|condition| condition.type_ != INTERRUPTED);
                return Err(Halt::Store);
            }
            power => {
                let left = match power {
                    Some(PowerState::Off) => "was left off",
                    _ if reason == DEPLOYMENT => "was left on and may still be writing its disk",
                    _ => "was left on and may still be running the agent",
                };
                let message =
                    format!("A forced detach interrupted {work}. The server {left}; {contents}.");
                self.events.push(Event::warning("OperationInterrupted", &message));
                message
            }
        };
        let (generation, now) = (self.host.metadata.generation, self.time());
        conditions::set(
            &mut self.status.conditions,
            (INTERRUPTED, yes(reason), message),
            generation,
            &now,
        );
        self.note("Waiting for the node to go.".into());
        Err(Halt::Store)
    }

    /// Whether a forced detach has had to fall back on `deleted`.
    pub fn was_undeploying_to_detach(&self) -> bool {
        self.pending_interruption() == Some(FALLBACK)
    }

    /// The reason of the interruption that the stored status says is under way.
    fn pending_interruption(&self) -> Option<&str> {
        let stored = conditions::find(&self.stored.conditions, INTERRUPTED);
        stored.filter(|it| it.message.starts_with(UNDER_WAY)).map(|it| it.reason.as_str())
    }

    pub fn drop_interruption_if_attached(&mut self) {
        if self.detach_request().is_none() {
            self.status.conditions.retain(|condition| condition.type_ != INTERRUPTED);
        }
    }
}
