//! The one record of what a host is owed or has in flight, and how it is stored.
//!
//! Metal3's CRD has room for it only in `status.conditions`. There it is written together with the
//! state, and moves with the status annotation. A condition's type and reason hold the facts, and
//! its message is for people.

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use pyrite_api_spec::Gather;
use pyrite_provisioner::marks::digest;
use serde_json::{Value, json};
use strum::{EnumString, IntoStaticStr};

use crate::crd::{BareMetalHostStatus, ErrorType, HostState, Image, OperationalStatus};
use crate::host::transitions;
use crate::object::annotations::Reboot;
use crate::object::conditions;

pub const UNANSWERED: &str = "pyrite.dev/Unanswered";
const REPLACING: &str = "pyrite.dev/Replacing";
const RUNNING: &str = "pyrite.dev/Running";
const ATTEMPT: &str = "pyrite.dev/Attempt";
const REBOOTED: &str = "pyrite.dev/Rebooted";
const SERVICING: &str = "pyrite.dev/Servicing";
const IN_DOUBT: &str = "InDoubt";
const INTERRUPTED: &str = "Interrupted";
const CHANGE_REQUESTED: &str = "ChangeRequested";
const SERVICING_OWED: &str = "ServicingOwed";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// The requests that may be on their way to the node of `status.provisioning.ID`.
    pub out: BTreeSet<Fenced>,
    pub replacing: Option<Replacement>,
    /// Set once the node has been seen to run the host's image.
    pub running: Option<Origin>,
    /// A digest of the server that it ran on. It outlasts the node, until the image is off.
    pub ran_on: Option<String>,
    pub doubt: Option<Told<Cause>>,
    /// The image that is being deployed, or that `failures` counts for.
    pub attempt: Option<Attempt>,
    pub failures: u32,
    /// A cleaning has been asked for and not seen accepted, or has left software RAID unknown.
    pub change: Option<Change>,
    /// The host is being serviced, or has failed to be.
    pub servicing: bool,
    /// Servicing is unfinished, and another error hides that.
    pub servicing_owed: bool,
    /// Servicing has begun and has not been seen to end well, whatever the status shows by now.
    pub servicing_open: bool,
    pub interrupted: Option<Told<Interruption>>,
    /// Digests of the annotations for which a server that may not be off has been rebooted.
    pub rebooted: BTreeSet<String>,
    /// Such a reboot may be under way. This is a digest of the power change before it.
    pub reboot_after: Option<String>,
}

/// A fact, and what people are told of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Told<T> {
    pub what: T,
    pub message: String,
}

/// A request that does harm if it lands late.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString, IntoStaticStr)]
pub enum Fenced {
    Inspect,
    Provide,
    Clean,
    Deploy,
    Undeploy,
    /// Nobody knows that it was sent, but it was due when an operator without this record stopped.
    PossibleUndeploy,
    Adopt,
    Service,
    PowerOff,
    Reboot,
    /// Any change of settings, such as the image, the password or the cleaning mode.
    Patch,
}

impl Fenced {
    pub fn undeploys(self) -> bool {
        matches!(self, Self::Undeploy | Self::PossibleUndeploy)
    }

    pub fn needs_free_server(self) -> bool {
        matches!(self, Self::Inspect | Self::Provide | Self::Clean | Self::Deploy)
    }
}

/// The node is being deleted on purpose. Unless it is said otherwise, what it had done stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
pub enum Replacement {
    AtRest,
    AfterErasing,
    /// It calls the server free, but we have not seen it erased. A new node will erase it.
    BeforeErasing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
pub enum Origin {
    /// The node bears the mark of our deployment.
    Deployed,
    Adopted,
}

/// Why a host is in doubt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
pub enum Cause {
    /// The node that has the host's name is in use, and is not the host's.
    ForeignNode,
    /// The same, and it leads to another server.
    OtherServer,
    #[strum(serialize = "SharedBMC")]
    SharedBmc,
    UnexpectedImage,
    OtherDeployment,
    ImageGone,
    /// The host is bound for an erase, and has `externallyProvisioned`.
    ExternallyProvisioned,
    NotAsked,
}

/// Digests, since the CRDs of Metal3 v0.13 have no field for the image itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attempt {
    pub url: String,
    image: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
pub enum Change {
    Hardware,
    #[strum(serialize = "SoftwareRAID")]
    SoftwareRaid,
}

/// The work that a forced detach has cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
pub enum Interruption {
    DeploymentAborted,
    DeploymentUndone,
    InspectionAborted,
    CleaningAborted,
}

impl Attempt {
    pub fn of(image: &Image) -> Self {
        Self { url: digest(&image.url), image: digest(&json!(image).to_string()) }
    }
}

/// A reason is a list of words, and of pairs such as `Failures:2`.
#[derive(Clone, Copy)]
struct Reason<'a>(&'a str);

impl<'a> Reason<'a> {
    fn words<T: std::str::FromStr>(self) -> impl Iterator<Item = T> {
        self.0.split(',').filter_map(|word| word.parse().ok())
    }

    fn values(self, key: &str) -> impl Iterator<Item = &'a str> {
        self.0.split(',').filter_map(move |pair| pair.strip_prefix(key)?.strip_prefix(':'))
    }

    fn value(self, key: &str) -> Option<String> {
        self.values(key).next().map(String::from)
    }

    /// Another operator keeps our conditions but not their truth, so some name what they are about.
    fn word_about<T: std::str::FromStr>(self, subject: impl FnOnce() -> String) -> Option<T> {
        self.words().next().filter(|_| self.value("Of") == Some(subject()))
    }
}

fn this_deployment(status: &BareMetalHostStatus) -> String {
    digest(&json!([status.provisioning.id, status.operation_history.provision.start]).to_string())
}

fn this_deprovisioning(status: &BareMetalHostStatus) -> String {
    digest(&json!(status.operation_history.deprovision.start).to_string())
}

fn holds_an_image(status: &BareMetalHostStatus) -> bool {
    let state = status.provisioning.state;
    transitions::is_running(state) || state == HostState::Deprovisioning
}

fn shows_servicing(status: &BareMetalHostStatus) -> bool {
    status.operational_status == OperationalStatus::Servicing
        || status.error_type == Some(ErrorType::Servicing)
}

/// The cause of the doubt that another host is stored with.
pub fn doubt_of(host: &Value) -> Option<Cause> {
    let mut conditions = host["status"]["conditions"].as_array()?.iter();
    conditions.find(|it| it["type"] == IN_DOUBT)?["reason"].as_str()?.parse().ok()
}

impl Progress {
    pub fn read(host: &Value, status: &BareMetalHostStatus) -> Self {
        fn told<T: std::str::FromStr>(found: Option<&Condition>) -> Option<Told<T>> {
            found.and_then(|it| {
                Some(Told { what: it.reason.parse().ok()?, message: it.message.clone() })
            })
        }
        let find = |name| conditions::find(&status.conditions, name);
        let reason = |name| Reason(find(name).map_or("", |it| &it.reason));
        let (attempt, rebooted) = (reason(ATTEMPT), reason(REBOOTED));
        let digests = attempt.value("URL").zip(attempt.value("Image"));
        let is_running = transitions::is_running(status.provisioning.state);
        let servicing_owed = find(SERVICING_OWED).is_some();
        let servicing = is_running && (shows_servicing(status) || servicing_owed);
        Self {
            out: reason(UNANSWERED).words().collect(),
            replacing: reason(REPLACING).word_about(|| this_deprovisioning(status)),
            running: reason(RUNNING).word_about(|| this_deployment(status)).filter(|_| is_running),
            ran_on: reason(RUNNING).value("On").filter(|_| holds_an_image(status)),
            doubt: told(find(IN_DOUBT)),
            attempt: (status.last_attempted_image.as_ref().map(Attempt::of))
                .or(digests.map(|(url, image)| Attempt { url, image })),
            // Where the CRD has the field, people reset it to try again.
            failures: match host["status"].get("provisioningFailCount") {
                Some(_) => status.provisioning_fail_count,
                None => attempt.value("Failures").and_then(|it| it.parse().ok()).unwrap_or(0),
            },
            change: reason(CHANGE_REQUESTED).words().next(),
            servicing,
            servicing_owed,
            servicing_open: servicing || is_running && find(SERVICING).is_some(),
            interrupted: told(find(INTERRUPTED)),
            rebooted: match find(REBOOTED) {
                Some(_) => rebooted.values("For").map(String::from).collect(),
                None => reboots_of_version_1(host, status),
            },
            reboot_after: rebooted.value("After"),
        }
    }

    pub fn write(&self, status: &mut BareMetalHostStatus, generation: Option<i64>, now: &Time) {
        status.provisioning_fail_count = self.failures;
        for (name, entry) in self.entries(status) {
            match entry.filter(|(reason, _)| !reason.is_empty()) {
                Some((reason, message)) => {
                    let condition = (name, ("True", reason.as_str()), message.into());
                    conditions::set(&mut status.conditions, condition, generation, now);
                }
                None => status.conditions.retain(|condition| condition.type_ != name),
            }
        }
    }

    /// Each condition's type, and its reason and message if it is to be there.
    fn entries(
        &self,
        status: &BareMetalHostStatus,
    ) -> [(&'static str, Option<(String, &str)>); 10] {
        fn word(what: impl Into<&'static str>) -> String {
            what.into().to_owned()
        }
        let state = status.provisioning.state;
        let out: Vec<_> = self.out.iter().map(|request| word(*request)).collect();
        let replacing =
            self.replacing.map(|it| format!("{},Of:{}", word(it), this_deprovisioning(status)));
        let running = self.running.filter(|_| transitions::is_running(state));
        let running = running.map(|it| format!("{},Of:{}", word(it), this_deployment(status)));
        let server = self.ran_on.iter().filter(|_| holds_an_image(status));
        let running: Vec<_> =
            running.into_iter().chain(server.map(|it| format!("On:{it}"))).collect();
        let image = self.attempt.as_ref().map(|it| format!(",URL:{},Image:{}", it.url, it.image));
        let attempt = (self.failures > 0 || state == HostState::Provisioning)
            .then(|| format!("Failures:{}{}", self.failures, image.unwrap_or_default()));
        let reboots = self.rebooted.iter().map(|name| format!("For:{name}"));
        let reboots: Vec<_> =
            reboots.chain(self.reboot_after.iter().map(|it| format!("After:{it}"))).collect();
        let is_hidden = self.servicing_open && !self.servicing_owed && !shows_servicing(status);
        [
            (UNANSWERED, Some((out.join(","), "These requests may be on their way to the node."))),
            (REPLACING, replacing.zip(Some("A new node is taking the place of the old one."))),
            (RUNNING, Some((running.join(","), "Ironic has shown the server with its image."))),
            (ATTEMPT, attempt.zip(Some("The image that is tried, and how often it has failed."))),
            (REBOOTED, Some((reboots.join(","), "Each reboot annotation gets one reboot."))),
            (SERVICING, is_hidden.then(|| ("Open".into(), "It has not been seen to end well."))),
            (IN_DOUBT, self.doubt.as_ref().map(|it| (word(it.what), &*it.message))),
            (INTERRUPTED, self.interrupted.as_ref().map(|it| (word(it.what), &*it.message))),
            (
                CHANGE_REQUESTED,
                self.change
                    .map(word)
                    .zip(Some("The server may not be as status.provisioning says.")),
            ),
            (
                SERVICING_OWED,
                self.servicing_owed.then(|| {
                    ("OtherError".into(), "Servicing goes on once the error has cleared.")
                }),
            ),
        ]
    }
}

/// A migration: version 1 of the stored data had this record only as a sentence in `Progressing`.
fn reboots_of_version_1(host: &Value, status: &BareMetalHostStatus) -> BTreeSet<String> {
    let said = conditions::find(&status.conditions, "Progressing").map_or("", |it| &it.message);
    let names = Reboot::all_of(host).map(|reboot| reboot.annotation);
    let served = names.filter(|name| said.contains(&format!("was rebooted for {name}, since")));
    served.map(digest).gather()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(status: &Value) -> Progress {
        Progress::read(&json!({"status": status}), &serde_json::from_value(status.clone()).unwrap())
    }

    fn written(progress: &Progress) -> Value {
        let mut status = BareMetalHostStatus::default();
        status.provisioning.state = HostState::Provisioned;
        progress.write(&mut status, Some(1), &Time(jiff::Timestamp::UNIX_EPOCH));
        json!(status)
    }

    fn full() -> Progress {
        Progress {
            out: [Fenced::Provide, Fenced::Undeploy].into(),
            replacing: Some(Replacement::AfterErasing),
            running: Some(Origin::Deployed),
            ran_on: Some(digest("server")),
            doubt: Some(Told { what: Cause::SharedBmc, message: "a".into() }),
            attempt: Some(Attempt::of(&Image::default())),
            failures: 3,
            change: Some(Change::SoftwareRaid),
            servicing: true,
            servicing_owed: true,
            servicing_open: true,
            interrupted: Some(Told { what: Interruption::DeploymentUndone, message: "b".into() }),
            rebooted: [digest("a"), digest("b")].into(),
            reboot_after: Some(digest("")),
        }
    }

    #[test]
    fn the_record_reads_back_whole_even_where_the_crd_prunes_its_fields() {
        let mut status = written(&full());
        assert_eq!(read(&status), full());
        status.as_object_mut().unwrap().remove("provisioningFailCount");
        assert_eq!(read(&status), full());
        assert_eq!(written(&Progress::default()).get("conditions"), None);
    }

    #[test]
    fn what_another_operator_has_outdated_does_not_count() {
        let mut status = written(&full());
        status["provisioning"]["ID"] = "another".into();
        status["operationHistory"]["deprovision"]["start"] = "2030-01-01T00:00:00Z".into();
        assert_eq!(read(&status), Progress { running: None, replacing: None, ..full() });
    }
}
