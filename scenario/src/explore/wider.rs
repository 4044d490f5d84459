//! What happens to a host besides its user's plain wishes: restores, other clients, old CRDs, edits
//! that a webhook would refuse.

use std::time::Duration;

use pyrite_api_spec::ProvisionState as State;
use pyrite_api_spec::admin::{Database, Power, Restart, ServerSpec, Span};
use pyrite_operator::seam::Kind;
use pyrite_simulator::process::MODELS;
use serde_json::{Value, json};

use super::invent::Inventor;
use super::pools::{edit, manifest};
use super::user_actions::{UserAction, annotate, delete, patch};
use crate::file::{
    HostName, Image, IronicRequest, NewHost, Patch, PutBack, Replace, ServerChange, Skew, Step,
    Store, Victim,
};
use crate::names::node_name;
use crate::promises::terms::{RESOLVE, SHARD, cleans, is_external};

pub const OWN_SHARD: &str = "east";
/// What the CRDs of Metal3 v0.13 lack.
const NEWER_FIELDS: [&str; 2] = ["status.provisioningFailCount", "status.lastAttemptedImage"];

/// One of the bundled models or, past those, a server with three disks that hints can tell apart.
pub fn unusual_server(choice: usize) -> Option<Box<ServerSpec>> {
    if let Some((model, _)) = MODELS.get(choice % (2 * MODELS.len())) {
        return Some(Box::new(ServerSpec {
            model: Some((*model).into()),
            ..ServerSpec::default()
        }));
    }
    let disks = json!([
        {"name": "/dev/sda", "size_gb": 240, "serial": "first"},
        {"name": "/dev/sdb", "size_gb": 4000, "rotational": true, "serial": "second", "model": "Deep Store"},
        {"name": "/dev/nvme0n1", "size_gb": 120, "serial": "third", "wwn": "0x5003"},
    ]);
    serde_json::from_value(json!({"disks": disks})).ok()
}

fn request(method: &str, host: &HostName, below: &str, body: Option<Value>) -> Step {
    let path = format!("/v1/nodes/{}{below}", node_name(&host.key()));
    Step::Request(IronicRequest { method: method.into(), path, body, may_fail: true })
}

fn change_server(host: &HostName, change: impl FnOnce(&mut ServerSpec)) -> Step {
    let mut with = Box::default();
    change(&mut with);
    Step::Server(ServerChange { host: host.clone(), with })
}

impl Inventor<'_> {
    pub(super) fn steps_in_wider_world(
        &mut self,
        action: UserAction,
        name: &HostName,
        host: &Value,
    ) -> Vec<Step> {
        let dice = &mut *self.dice;
        let step = match action {
            UserAction::BackUp => Step::Backup(Store::Cluster),
            UserAction::Restore if dice.percent(50) => {
                return vec![Step::Restore(Store::Cluster), Step::Crash(Victim::Operator)];
            }
            UserAction::Restore => Step::Restore(Store::Cluster),
            UserAction::BackUpIronic => Step::Backup(Store::Ironic),
            UserAction::RestoreIronic => Step::Restore(Store::Ironic),
            UserAction::LoseDatabase => {
                Step::Restart(Restart { database: Database::Lose, ..Restart::default() })
            }
            UserAction::PutBack | UserAction::Move => Step::PutBack(PutBack {
                host: name.clone(),
                with_status: action == UserAction::Move,
            }),
            UserAction::Replace => Step::Replace(Replace { host: name.clone() }),
            UserAction::Keep => annotate(name, RESOLVE, Some("keep")),
            UserAction::Erase => annotate(name, RESOLVE, Some("erase")),
            UserAction::SendVerb => {
                let state = self
                    .run
                    .player
                    .system()
                    .simulator
                    .node(&node_name(&name.key()))
                    .map(|it| it.state);
                let verb = match state {
                    Some(State::Active) => dice.pick(["deleted", "deleted", "rebuild"]),
                    Some(State::Available) => "manage",
                    Some(State::Manageable) => dice.pick(["provide", "inspect"]),
                    Some(State::DeployWait) => "deleted",
                    _ => "abort",
                };
                request("PUT", name, "/states/provision", Some(json!({"target": verb})))
            }
            UserAction::Rename => {
                let rename =
                    json!([{"op": "add", "path": "/name", "value": format!("rack-{}", name.0)}]);
                request("PATCH", name, "", Some(rename))
            }
            UserAction::StartMaintenance => {
                request("PUT", name, "/maintenance", Some(json!({"reason": "new fans"})))
            }
            UserAction::EndMaintenance => request("DELETE", name, "/maintenance", None),
            UserAction::PressButton => {
                let power = dice.pick([Power::On, Power::Off]);
                change_server(name, |it| it.power = Some(power))
            }
            UserAction::SkewClock => {
                let by = Span(Duration::from_secs(dice.pick([3, 300, 7_200, 259_200])));
                Step::Clock(dice.pick([Skew::Ahead(by), Skew::Behind(by)]))
            }
            UserAction::Prune => Step::Prune(NEWER_FIELDS.map(String::from).into()),
            _ => return self.steps_of_edits(action, name, host),
        };
        vec![step]
    }

    fn steps_of_edits(&mut self, action: UserAction, name: &HostName, host: &Value) -> Vec<Step> {
        let (dice, spec, number) = (&mut *self.dice, &host["spec"], self.run.scenario.steps.len());
        let (login, data) = (format!("{}-bmc", name.0), format!("{}-data", name.0));
        let step = match action {
            UserAction::CopyBmc => {
                let spec = [("bmc".to_owned(), json!({"address": spec["bmc"]["address"]}))].into_iter().collect();
                let name = HostName(format!("twin-of-{}", name.0));
                Step::Host(NewHost { name, image: Image::Any(true), spec, ..NewHost::default() })
            }
            UserAction::EditBmc => {
                let address = dice.pick(["redfish://bmc-0.test/redfish/v1/Systems/0", "redfish://bmc-0.test/redfish/v1/Systems/1", "redfish://spare.test/redfish/v1/Systems/0", "redfsh://typo.test"]);
                patch(name, json!({"bmc": {"address": address, "credentialsName": login}}))
            }
            UserAction::RotatePassword => {
                let password = format!("rotated-{number}");
                let secret = edit(Kind::SECRET, &login, json!({"stringData": {"password": password}}));
                let bmc = change_server(name, |it| it.bmc.password = Some(password));
                return if dice.percent(70) { vec![bmc, secret] } else { vec![secret] };
            }
            UserAction::SetUserData => {
                let texts = json!({"userData": format!("#cloud-config {number}"), "metaData": "rack: a", "networkData": "{links: [], networks: [], services: []}"});
                let secret = Step::Apply(manifest(Kind::SECRET, &data, json!({"stringData": texts})));
                let named = |field: &str| json!({field: {"name": data}});
                let for_agent = json!({"preprovisioningNetworkDataName": data});
                let uses = [(4, named("userData")), (1, named("metaData")), (1, named("networkData")), (1, for_agent)];
                return vec![secret, patch(name, dice.weighted(uses))];
            }
            UserAction::DeleteSecret => delete(Kind::SECRET, dice.pick([login, data])),
            UserAction::ToggleExternal => patch(name, json!({"externallyProvisioned": !is_external(host)})),
            UserAction::TogglePowerOff => patch(name, json!({"disablePowerOff": spec["disablePowerOff"] != true, "online": true})),
            UserAction::ToggleCleaning => patch(name, json!({"automatedCleaningMode": if cleans(host) { "disabled" } else { "metadata" }})),
            UserAction::SetHints => {
                let hints = [("deviceName", json!("/dev/nvme0n1")), ("minSizeGigabytes", json!(1000)), ("rotational", json!(true)), ("serialNumber", json!("third")), ("model", json!("Deep")), ("wwn", json!("0x5003"))];
                let (chosen, mut all) = (dice.below(hints.len()), json!({}));
                for (index, (field, value)) in hints.into_iter().enumerate() {
                    all[field] = if index == chosen { value } else { Value::Null };
                }
                patch(name, json!({"rootDeviceHints": all}))
            }
            UserAction::SetDetails => patch(name, dice.pick([
                json!({"bootMode": "legacy"}),
                json!({"bootMode": "UEFISecureBoot"}),
                json!({"inspectionMode": "fast"}),
                json!({"bmc": {"address": spec["bmc"]["address"], "disableCertificateVerification": true}}),
                json!({"description": "rack 7"}),
            ])),
            UserAction::ChangeShard => {
                let shard = if host["metadata"]["labels"][SHARD] == OWN_SHARD { "west" } else { OWN_SHARD };
                Step::Patch(Patch::of(Some(name.clone()), json!({"metadata": {"labels": {SHARD: shard}}})))
            }
            UserAction::Claim => {
                let policy = json!({"spec": {"hostClaimNamespaces": {"names": ["default"]}}});
                let claim = json!({"spec": {"poweredOn": true}});
                return vec![Step::Apply(manifest(Kind::DEPLOY_POLICY, "open", policy)), Step::Apply(manifest(Kind::CLAIM, &name.0, claim))];
            }
            _ => delete(Kind::CLAIM, name.0.clone()),
        };
        vec![step]
    }
}
