//! What a user does to a host, as steps.

use pyrite_api_spec::admin::ServerSpec;
use pyrite_operator::seam::Kind;
use serde_json::{Value, json};

use super::invent::Inventor;
use crate::file::{Annotate, HostName, Image, NewHost, ObjectName, Patch, ServerChange, Step};
use crate::manifests::sample_image;
use crate::promises::terms::{DETACHED, FORCE_DELETE, INSPECT, PAUSED, REBOOT, RETRY};

const HOLD_OFF: &str = "reboot.metal3.io/remediation";

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum UserAction {
    Create,
    SetImage,
    ClearImage,
    Power,
    Pause,
    Unpause,
    Detach,
    Force,
    DelayDeletion,
    Attach,
    Delete,

    Reboot,
    ForceReboot,
    HoldOff,
    LetOn,
    SetRaid,
    ClearRaid,
    SetBios,
    UpdateFirmware,
    WithdrawFirmware,
    SetPolicy,
    SetDataImage,
    DeleteDataImage,
    Subscribe,
    Unsubscribe,
    DeleteAgentImage,
    ForceDelete,
    BootIso,
    DeployCustom,
    Reinspect,
    CopyMac,
    Garble,
    BreakBmc,
    MendBmc,
    Retry,

    BackUp,
    Restore,
    BackUpIronic,
    RestoreIronic,
    LoseDatabase,
    PutBack,
    Move,
    Replace,
    Keep,
    Erase,
    SendVerb,
    Rename,
    StartMaintenance,
    EndMaintenance,
    PressButton,
    SkewClock,
    Prune,
    CopyBmc,
    EditBmc,
    RotatePassword,
    SetUserData,
    DeleteSecret,
    ToggleExternal,
    TogglePowerOff,
    ToggleCleaning,
    SetHints,
    SetDetails,
    ChangeShard,
    Claim,
    Unclaim,
    /// No action: the system runs to some point before the next.
    RunOn,
    /// The same, until it is quiet.
    Settle,
}

pub(super) fn patch(host: &HostName, spec: Value) -> Step {
    Step::Patch(Patch::of(Some(host.clone()), json!({"spec": spec})))
}

pub(super) fn annotate(host: &HostName, key: &str, value: Option<&str>) -> Step {
    let with = [(key.to_owned(), value.map(str::to_owned))].into();
    Step::Annotate(Annotate { host: host.clone(), with })
}

pub(super) fn delete(kind: Kind, name: String) -> Step {
    let (kind, name) = (Some(kind.name.into()), Some(name));
    Step::Delete(ObjectName { kind, name, ..ObjectName::default() })
}

fn set_bmc(host: &HostName, reachable: bool) -> Step {
    let mut with = Box::<ServerSpec>::default();
    with.bmc.reachable = Some(reachable);
    Step::Server(ServerChange { host: host.clone(), with })
}

impl Inventor<'_> {
    /// `host` is the host as it stands, or null.
    pub(super) fn steps_of(
        &mut self,
        action: UserAction,
        name: &HostName,
        host: &Value,
    ) -> Vec<Step> {
        let dice = &mut *self.dice;
        let deletion =
            Step::Delete(ObjectName { host: Some(name.clone()), ..ObjectName::default() });
        let step = match action {
            UserAction::Create => self.new_host(name),
            UserAction::SetImage => {
                let mut image = sample_image(dice.pick([1, 2, 2]));
                if !host["spec"]["image"]["format"].is_null() {
                    image["format"] = Value::Null;
                }
                patch(name, json!({"image": image}))
            }
            UserAction::ClearImage if host["spec"]["customDeploy"].is_null() => {
                patch(name, json!({"image": null}))
            }
            UserAction::ClearImage => patch(name, json!({"image": null, "customDeploy": null})),
            UserAction::Power => patch(name, json!({"online": host["spec"]["online"] != true})),
            UserAction::Pause => annotate(name, PAUSED, Some("")),
            UserAction::Unpause => annotate(name, PAUSED, None),
            UserAction::Detach => annotate(name, DETACHED, Some(dice.pick(["", "", "true"]))),
            UserAction::Force => annotate(name, DETACHED, Some(r#"{"force":true}"#)),
            UserAction::DelayDeletion => {
                let values =
                    [r#"{"deleteAction":"delay"}"#, r#"{"deleteAction":"delay","force":true}"#];
                annotate(name, DETACHED, Some(dice.pick(values)))
            }
            UserAction::Attach => annotate(name, DETACHED, None),
            UserAction::Delete => deletion,
            UserAction::ForceDelete => {
                return vec![annotate(name, FORCE_DELETE, Some("")), deletion];
            }
            UserAction::Reboot => {
                annotate(name, REBOOT, Some(dice.pick(["", r#"{"mode":"hard"}"#])))
            }
            UserAction::ForceReboot => annotate(name, REBOOT, Some(r#"{"force":true}"#)),
            UserAction::HoldOff => {
                let values = ["", r#"{"mode":"hard"}"#, r#"{"force":true}"#];
                annotate(name, HOLD_OFF, Some(dice.pick(values)))
            }
            UserAction::LetOn => annotate(name, HOLD_OFF, None),
            UserAction::Retry => annotate(name, RETRY, Some("")),
            UserAction::Reinspect => annotate(name, INSPECT, Some("")),
            UserAction::Garble => {
                let names = [DETACHED, REBOOT, INSPECT, "inspect.metal3.io/hardwaredetails"];
                annotate(name, dice.pick(names), Some(dice.pick(["{force: true", "[1]"])))
            }
            UserAction::SetRaid | UserAction::ClearRaid => {
                patch(name, json!({"raid": self.raid(action)}))
            }
            UserAction::BootIso => {
                let url = "http://images.test/live.iso";
                patch(name, json!({"image": {"url": url, "format": "live-iso", "checksum": null}}))
            }
            UserAction::DeployCustom => {
                let method = dice.pick(["install", "install_other"]);
                patch(name, json!({"customDeploy": {"method": method}, "image": null}))
            }
            UserAction::CopyMac => {
                let mac = host["spec"]["bootMACAddress"].clone();
                let spec = [("bootMACAddress".to_owned(), mac)].into_iter().collect();
                let name = HostName(format!("copy-of-{}", name.0));
                Step::Host(NewHost { name, image: Image::Any(true), spec, ..NewHost::default() })
            }
            UserAction::BreakBmc | UserAction::MendBmc => {
                set_bmc(name, action == UserAction::MendBmc)
            }
            _ if action >= UserAction::BackUp => {
                return self.steps_in_wider_world(action, name, host);
            }
            _ => return self.steps_on_objects(action, name),
        };
        vec![step]
    }

    /// The actions that leave the host itself as it is.
    fn steps_on_objects(&mut self, action: UserAction, name: &HostName) -> Vec<Step> {
        let dice = &mut *self.dice;
        let (kind, spec) = match action {
            UserAction::SetBios => {
                let setting =
                    dice.weighted([(4, "LogicalProc"), (3, "SriovGlobalEnable"), (1, "Unheard")]);
                let value = dice.pick(["Enabled", "Disabled"]);
                (Kind::FIRMWARE_SETTINGS, json!({"settings": {setting: value}}))
            }
            UserAction::UpdateFirmware => {
                let url = format!("http://images.test/firmware-{}.bin", dice.pick([2, 3]));
                let update = json!({"component": dice.pick(["bios", "bmc"]), "url": url});
                (Kind::FIRMWARE_COMPONENTS, json!({"updates": [update]}))
            }
            UserAction::WithdrawFirmware => {
                return vec![
                    self.set_resource(Kind::FIRMWARE_SETTINGS, name, json!({"settings": {}})),
                    self.set_resource(Kind::FIRMWARE_COMPONENTS, name, json!({"updates": []})),
                ];
            }
            UserAction::SetPolicy => {
                let mut when = || dice.weighted([(5, "onReboot"), (1, "onPreparing")]);
                (
                    Kind::UPDATE_POLICY,
                    json!({"firmwareSettings": when(), "firmwareUpdates": when()}),
                )
            }
            UserAction::SetDataImage => {
                let url = format!("http://images.test/data-{}.iso", dice.pick([1, 2]));
                (Kind::DATA_IMAGE, json!({"url": url}))
            }
            UserAction::DeleteDataImage => return vec![delete(Kind::DATA_IMAGE, name.0.clone())],
            UserAction::DeleteAgentImage => return vec![delete(Kind::AGENT_IMAGE, name.0.clone())],
            UserAction::Unsubscribe => {
                return vec![delete(Kind::SUBSCRIPTION, format!("alerts-{}", self.subscriptions))];
            }
            _ => {
                self.subscriptions += 1;
                let own = format!("alerts-{}", self.subscriptions);
                let spec =
                    json!({"hostName": name, "destination": format!("https://events.test/{own}")});
                let kind = Kind::SUBSCRIPTION.name;
                return vec![Step::Apply(
                    json!({"kind": kind, "metadata": {"name": own}, "spec": spec}),
                )];
            }
        };
        vec![self.set_resource(kind, name, spec)]
    }

    /// Gives a resource this spec and no other, as an editor would: its owners stay.
    fn set_resource(&self, kind: Kind, name: &HostName, mut spec: Value) -> Step {
        let current = self.run.player.system().cluster.get(kind, &name.key());
        let old = current.and_then(|it| it["spec"]["settings"].as_object());
        if let Some(settings) = spec.get_mut("settings").and_then(Value::as_object_mut) {
            for (setting, _) in old.into_iter().flatten() {
                settings.entry(setting).or_insert(Value::Null);
            }
        }
        let manifest = json!({"kind": kind.name, "metadata": {"name": name}, "spec": spec});
        if current.is_some() {
            Step::Patch(Patch::of(None, manifest))
        } else {
            Step::Apply(manifest)
        }
    }

    /// A run keeps to one sort of RAID, since a server cannot have both.
    fn raid(&mut self, action: UserAction) -> Value {
        let software = self.run.scenario.seed % 3 == 1;
        let volumes = match action {
            UserAction::ClearRaid => json!([]),
            _ if self.dice.percent(60) => json!([{"level": "1"}]),
            _ => json!([{"level": "1", "sizeGibibytes": 100}, {"level": "0"}]),
        };
        json!({if software { "softwareRAIDVolumes" } else { "hardwareRAIDVolumes" }: volumes})
    }
}
