//! The message of `Progressing`: what runs and since when, or what has failed and what to do.

use jiff::Timestamp;
use pyrite_api_spec::ProvisionState as State;
use pyrite_api_spec::wire::{Node, Step};
use pyrite_provisioner::ops::{self, Activity};

use crate::crd::{ErrorType, HostState};
use crate::host::draft::Draft;
use crate::host::memory::{Hint, Scope};
use crate::host::{conditions, errors};
use crate::object::annotations::{FORCE_DELETE, RETRY};

/// Since when the node has been at this state and step. Ironic renews its own time at each heartbeat.
#[derive(Clone, Default)]
struct Since(Option<((State, Option<Step>), Timestamp)>);

impl Hint for Since {
    const SCOPE: Scope = Scope::Attempt;
}

/// `retry` is when the back-off ends, if the host is in one.
pub fn tell(draft: &mut Draft, retry: Option<Timestamp>) -> String {
    let mut sentences = draft.notes.clone();
    if draft.keeps_note {
        let said = conditions::note(draft.stored);
        sentences.retain(|it| !said.contains(it));
        sentences.insert(0, said.into());
    } else {
        let node = draft.node_as_seen();
        sentences.extend(node.and_then(|node| work(draft, node)));
        sentences.extend(draft.status.error_type.map(|kind| failure(draft, kind, node, retry)));
    }
    draft.redact(sentences.join(" ").trim())
}

fn work(draft: &mut Draft, node: &Node) -> Option<String> {
    let last = draft.memory.edit::<Since>().0.take();
    let state = Activity::of(&node.status).and(node.status.provision_state)?;
    let step = ops::running_step(&node.status);
    let point = (state, step.cloned());
    let since = match last {
        Some((seen, since)) if seen == point => since,
        // Steps that follow each other in one state leave Ironic's time alone.
        Some(((seen, _), _)) if seen == state => draft.seen.now,
        _ => (node.status.provision_updated_at.as_ref())
            .and_then(|it| it.parse().ok())
            .unwrap_or(draft.seen.now),
    };
    *draft.memory.edit() = Since(Some((point, since)));

    let place = ops::place_of_step(node).map(|(number, all)| format!(" ({number} of {all})"));
    let step = step.map(|it| {
        format!(", at the step {}.{}{},", it.interface, it.step, place.unwrap_or_default())
    });
    let mut sentence =
        format!("The node has been in `{state}`{} since {since:.0}.", step.unwrap_or_default());
    if matches!(state, State::InspectWait | State::CleanWait | State::DeployWait) {
        sentence += " If that lasts, check on the server's console that the agent has booted and \
            can reach Ironic.";
    }
    Some(sentence)
}

fn failure(
    draft: &Draft,
    kind: ErrorType,
    node: Option<&Node>,
    retry: Option<Timestamp>,
) -> String {
    if draft.progress.doubt.is_some() {
        return "Waiting for the doubt to be resolved; the error message names the ways out."
            .into();
    }
    let is_bmc_dead = node.is_some_and(|node| ops::power_fault(node).is_some());
    let mut sentences = match retry.filter(|_| errors::is_backing_off(draft)) {
        _ if is_bmc_dead => "The BMC does not answer. Check its power, its network and its login; \
            the host goes on once Ironic reaches it."
            .into(),
        Some(time) => format!(
            "Attempt {} has failed ({kind}), and the next is due at {time:.0}. {} The annotation {RETRY} \
             tries again now.",
            attempt(draft, kind),
            advice(draft, kind)
        ),
        None if draft.notes.is_empty() => {
            format!("The {kind} stays until what its message names is put right.")
        }
        None => format!("The last attempt has failed ({kind}); the error message says why."),
    };
    if draft.desired.is_terminating() && draft.desired.annotation(FORCE_DELETE).is_none() {
        sentences += &format!(
            " The annotation {FORCE_DELETE} lets the host go, and leaves its server as it is."
        );
    }
    sentences
}

fn attempt(draft: &Draft, kind: ErrorType) -> String {
    use HostState::{Deprovisioning, PoweringOffBeforeDelete, Provisioning};
    let (number, limit) = match draft.state() {
        Provisioning if kind == ErrorType::Provisioning => (
            draft.progress.failures.saturating_add(1),
            draft.seen.settings.max_provisioning_retries,
        ),
        Deprovisioning | PoweringOffBeforeDelete if draft.desired.is_terminating() => {
            (draft.status.error_count, errors::FAILURES_TO_GIVE_UP)
        }
        _ => (draft.status.error_count, 0),
    };
    if limit == 0 { number.to_string() } else { format!("{number} of {limit}") }
}

fn advice(draft: &Draft, kind: ErrorType) -> &'static str {
    match kind {
        ErrorType::Registration | ErrorType::ProvisionedRegistration => {
            "Check spec.bmc.address, and the login in the Secret of spec.bmc.credentialsName."
        }
        ErrorType::Inspection => {
            "Check spec.bootMode and spec.bootMACAddress, and that the agent can reach Ironic."
        }
        ErrorType::Preparation => "Check spec.raid, and the host's firmware settings and updates.",
        ErrorType::Provisioning if draft.state() == HostState::Deprovisioning => {
            "Check the server's disks, and that the agent can reach Ironic."
        }
        ErrorType::Provisioning => "Check spec.image and spec.rootDeviceHints.",
        ErrorType::PowerManagement => "Check the BMC's event log.",
        ErrorType::Servicing => "Correct or withdraw the host's firmware settings and updates.",
    }
}
