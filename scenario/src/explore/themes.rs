//! The features that a run may use on top of a host's plain life.
//!
//! Most runs have none, and the others one or two, so that the actions of a theme meet each other.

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
}

impl Theme {
    pub fn draw(dice: &mut Dice) -> Vec<Self> {
        let count = dice.weighted([(11, 0), (6, 1), (3, 2)]);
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
            Self::Mistakes => &[&[CopyMac], &[Garble], &[ForceDelete]],
            Self::DeadBmcs => &[&[BreakBmc], &[BreakBmc, Power], &[MendBmc], &[ForceDelete]],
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
