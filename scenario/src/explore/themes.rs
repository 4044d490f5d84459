//! The features that a run may use on top of a host's plain life.
//!
//! Most runs have two at most, so that the actions of a theme meet each other.

use pyrite_api_spec::ProvisionState as State;
use strum::VariantArray;

use super::dice::Dice;
use super::user_actions::UserAction;
use crate::file::RequestKind as Is;

#[derive(Clone, Copy, PartialEq, Eq, VariantArray)]
pub enum Theme {
    Reboots,
    Raid,
    Firmware,
    Servicing,
    DataImages,
    Subscriptions,
    AgentImages,
    OtherImages,
    Mistakes,
    DeadBmcs,
    Restores,
    IronicRestores,
    Returns,
    OtherClients,
    Clocks,
    OldCrds,
    Addresses,
    Secrets,
    Flags,
    Disks,
    Shards,
    Claims,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Density {
    Sparse,
    /// Three themes and more rounds, for the faults that take several mishaps at once.
    Dense,
}

impl Theme {
    pub fn draw(dice: &mut Dice, density: Density) -> Vec<Self> {
        let count = match density {
            Density::Sparse => dice.weighted([(5, 0), (10, 1), (5, 2)]),
            Density::Dense => 3,
        };
        (0..count).filter_map(|_| dice.among(Self::VARIANTS).copied()).collect()
    }

    /// What is done to a host as soon as it is created.
    pub fn opening(self) -> &'static [UserAction] {
        match self {
            Self::Raid => &[UserAction::SetRaid],
            Self::Firmware => &[UserAction::SetBios, UserAction::UpdateFirmware],
            Self::Servicing => &[UserAction::SetPolicy],
            Self::DataImages => &[UserAction::SetDataImage],
            Self::Subscriptions => &[UserAction::Subscribe],
            Self::OldCrds => &[UserAction::Prune],
            Self::Secrets => &[UserAction::SetUserData],
            Self::Disks => &[UserAction::SetHints],
            _ => &[],
        }
    }

    /// Each choice is a few actions that reach the operator together.
    pub fn actions(self) -> &'static [&'static [UserAction]] {
        use UserAction::*;
        match self {
            Self::Reboots => &[&[Reboot], &[Reboot], &[ForceReboot], &[HoldOff], &[LetOn]],
            Self::Raid => {
                &[&[SetRaid], &[SetRaid, ClearImage], &[ClearRaid], &[ClearRaid, ClearImage]]
            }
            Self::Firmware => &[
                &[SetBios],
                &[UpdateFirmware],
                &[SetBios, UpdateFirmware, ClearImage],
                &[WithdrawFirmware],
                &[Reboot],
            ],
            Self::Servicing => &[
                &[SetBios, Reboot],
                &[UpdateFirmware, Reboot],
                &[SetBios, UpdateFirmware, Reboot],
                &[WithdrawFirmware],
                &[SetPolicy],
                &[Reboot],
            ],
            Self::DataImages => &[
                &[SetDataImage, Reboot],
                &[DeleteDataImage, Reboot],
                &[DeleteDataImage],
                &[Reboot],
            ],
            Self::Subscriptions => &[&[Subscribe], &[Unsubscribe]],
            Self::AgentImages => &[&[DeleteAgentImage], &[ClearImage], &[Reinspect, ClearImage]],
            Self::OtherImages => {
                &[&[BootIso], &[DeployCustom], &[Reinspect], &[Reinspect, ClearImage]]
            }
            Self::Mistakes => &[&[CopyMac], &[Garble], &[ForceDelete], &[Retry]],
            Self::DeadBmcs => &[&[BreakBmc], &[BreakBmc, Power], &[MendBmc], &[ForceDelete]],
            _ => self.wider_actions(),
        }
    }

    fn wider_actions(self) -> &'static [&'static [UserAction]] {
        use UserAction::*;
        match self {
            Self::Restores => &[
                &[BackUp, RunOn, Restore],
                &[BackUp, SetImage, Settle, Restore],
                &[BackUp, ClearImage, RunOn, Restore],
                &[SetImage, RunOn, BackUp, Settle, Restore],
                &[BackUp, SetImage, Settle, Restore, RunOn, Keep],
                &[BackUp, SetImage, Settle, Restore, RunOn, Erase],
                &[BackUp, SetImage, Settle, LoseDatabase, RunOn, Restore],
            ],
            Self::IronicRestores => &[
                &[BackUpIronic, RunOn, RestoreIronic],
                &[BackUpIronic, SetImage, Settle, RestoreIronic],
                &[BackUpIronic, ClearImage, RunOn, RestoreIronic],
                &[BackUpIronic, SetImage, Settle, RestoreIronic, RunOn, Erase],
                &[Keep],
            ],
            Self::Returns => &[
                &[PutBack],
                &[PutBack, RunOn, Keep],
                &[PutBack, RunOn, Erase],
                &[Move],
                &[Move, LoseDatabase],
                &[Replace],
            ],
            Self::OtherClients => &[
                &[SendVerb],
                &[SendVerb, RunOn, Erase],
                &[SendVerb, RunOn, Keep],
                &[Rename],
                &[StartMaintenance],
                &[StartMaintenance, SetImage, RunOn, EndMaintenance],
                &[PressButton],
            ],
            Self::Clocks => &[&[SkewClock]],
            Self::OldCrds => &[&[Prune], &[SetImage]],
            Self::Addresses => {
                &[&[CopyBmc], &[EditBmc], &[CopyBmc, RunOn, Delete], &[CopyBmc, RunOn, EditBmc]]
            }
            Self::Secrets => &[
                &[RotatePassword],
                &[RotatePassword, Power],
                &[SetUserData],
                &[SetUserData, SetImage],
                &[DeleteSecret],
                &[DeleteSecret, Delete],
            ],
            Self::Flags => &[
                &[ToggleExternal],
                &[ToggleExternal, RunOn, Delete],
                &[TogglePowerOff],
                &[TogglePowerOff, Reboot],
                &[TogglePowerOff, HoldOff],
                &[ToggleCleaning],
                &[ToggleCleaning, ClearImage],
                &[ToggleCleaning, Delete],
            ],
            Self::Disks => {
                &[&[SetHints], &[SetHints, SetImage], &[SetDetails], &[SetDetails, SetImage]]
            }
            Self::Shards => &[&[ChangeShard], &[ChangeShard, RunOn, ChangeShard]],
            Self::Claims => &[&[Claim], &[ClearImage, Claim], &[Unclaim]],
            _ => &[],
        }
    }

    /// The requests that it brings about, for traps to wait for.
    pub fn requests(self) -> &'static [Is] {
        match self {
            Self::Reboots => &[Is::Power, Is::Power, Is::EditHost, Is::Abort],
            Self::Raid => &[Is::Clean, Is::Clean, Is::PatchNode, Is::StoreStatus],
            Self::Firmware => &[Is::Clean, Is::WriteObject],
            Self::Servicing => &[Is::Service, Is::Service, Is::WriteObject, Is::Abort],
            Self::DataImages => &[Is::Media, Is::WriteObject],
            Self::Subscriptions => &[Is::Subscription, Is::WriteObject],
            Self::AgentImages => &[Is::WriteObject, Is::PatchNode],
            Self::OtherImages => &[Is::Inspect, Is::EditHost, Is::WriteHardwareData, Is::Active],
            Self::Mistakes | Self::DeadBmcs => &[Is::Abort, Is::Maintenance, Is::DeleteNode],
            Self::Flags => &[Is::PatchNode, Is::Power, Is::Deleted],
            Self::Secrets => &[Is::PatchNode, Is::WriteSecret],
            _ => &[],
        }
    }

    /// The states that it takes a node through, for a run to stop in or fail in.
    pub fn states(self) -> &'static [State] {
        match self {
            Self::Raid | Self::Firmware => &[State::Cleaning, State::CleanWait],
            Self::Servicing => &[State::Servicing, State::ServiceWait],
            _ => &[],
        }
    }
}
