//! Settings, and the durations that follow from them.

use std::time::Duration;

use pyrite_api_spec::Microversion;
use pyrite_api_spec::admin::{
    AddPorts, Hook, KeepPorts, Profile, Settings, SettingsPatch, Span, Timing,
};
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::chance::Chance;
use super::steps::{self, Effect, Place, Step};
use super::{World, images, inspection};
use crate::Error;

/// A stretch of time with a name in `durations`. Each step has one of its own as well.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, VariantArray, Serialize, Deserialize,
)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Conductor,
    Unlock,
    Verify,
    Power,
    AgentBoot,
    Inspect,
    Heartbeat,
    Abort,
    PowerSync,
    PowerRecovery,
    StaleError,
}

impl Phase {
    /// Milliseconds in instant, fast and realistic timing.
    fn millis(self) -> [u64; 3] {
        match self {
            Self::Conductor => [0, 50, 2_000],
            Self::Unlock => [0, 0, 200],
            Self::Verify => [0, 100, 3_000],
            Self::Power => [0, 50, 5_000],
            Self::AgentBoot => [0, 200, 180_000],
            Self::Inspect => [0, 150, 30_000],
            Self::Heartbeat => [0, 100, 5_000],
            Self::Abort => [0, 50, 4_000],
            Self::PowerSync => [1_000, 1_000, 120_000],
            Self::PowerRecovery => [1_000, 1_000, 300_000],
            Self::StaleError => [120_000; 3],
        }
    }

    pub fn duration(self, settings: &Settings, chance: &mut Chance) -> Duration {
        let [instant, fast, realistic] = self.millis().map(Duration::from_millis);
        let exact = matches!(self, Self::PowerSync | Self::PowerRecovery | Self::StaleError);
        match (settings.durations.get(<&str>::from(self)), settings.timing) {
            (Some(span), _) => span.0,
            (None, Timing::Instant) => instant,
            (None, Timing::Fast) => fast,
            (None, _) if exact => realistic,
            (None, _) => jittered(realistic, chance),
        }
    }
}

impl Step {
    pub fn duration(&self, settings: &Settings, chance: &mut Chance) -> Duration {
        let named = |name: &str| settings.durations.get(name);
        match (named(&self.full_name()).or_else(|| named(&self.name)), settings.timing) {
            (Some(span), _) => span.0,
            (None, Timing::Instant) => Duration::ZERO,
            (None, Timing::Fast) => {
                Duration::from_millis(match (self.spec.effect, self.spec.place) {
                    (Effect::Write, _) => 300,
                    (_, Place::Conductor) => 40,
                    _ => 200,
                })
            }
            (None, _) => jittered(Duration::from_secs(self.spec.seconds), chance),
        }
    }
}

/// Within a fifth of `usual`, in whole milliseconds.
fn jittered(usual: Duration, chance: &mut Chance) -> Duration {
    Duration::from_millis((usual.as_millis() as f64 * (0.8 + 0.4 * chance.fraction())) as u64)
}

pub fn defaults(profile: Profile) -> Settings {
    let is_metal3 = profile == Profile::Metal3;
    let minutes = |count: u64| Span(Duration::from_secs(count * 60));
    Settings {
        max_version: Microversion::NEWEST,
        timing: Timing::Fast,
        fast_track: is_metal3,
        node_history: !is_metal3,
        agent_rescue: false,
        force_power_state_during_sync: !is_metal3,
        clean_callback_timeout: minutes(30),
        deploy_callback_timeout: minutes(if is_metal3 { 80 } else { 30 }),
        inspect_wait_timeout: minutes(30),
        rescue_callback_timeout: minutes(30),
        service_callback_timeout: minutes(30),
        max_concurrent_deploy: 0,
        max_concurrent_clean: 0,
        automated_clean: true,
        default_agent_image: true,
        add_ports: if is_metal3 { AddPorts::All } else { AddPorts::Pxe },
        keep_ports: if is_metal3 { KeepPorts::Present } else { KeepPorts::All },
        inspection_hooks: match is_metal3 {
            true => vec![Hook::Defaults, Hook::Accelerators, Hook::ParseLldp],
            false => vec![Hook::Defaults],
        },
        agent_require_tls: profile == Profile::Fake,
        increment_firmware: false,
        max_limit: 1000,
        custom_steps: vec!["install_coreos".into(), "start_assisted_install".into()],
        image_redirects: Vec::new(),
        missing_images: Vec::new(),
        durations: Default::default(),
    }
}

pub(super) fn check_ranges(settings: &Settings) -> Result<(), Error> {
    let (oldest, newest) = (Microversion::OLDEST, Microversion::NEWEST);
    if !(oldest..=newest).contains(&settings.max_version) {
        let problem = format!("{} is not from {oldest} to {newest}", settings.max_version);
        return Err(Error::field("max_version", problem));
    }
    if settings.max_limit == 0 {
        return Err(Error::field("max_limit", "must be at least 1"));
    }
    inspection::check_order(&settings.inspection_hooks)?;
    images::check(settings)
}

impl World {
    /// Work that has begun a phase keeps that phase's duration.
    pub fn configure(&mut self, patch: SettingsPatch) -> Result<&Settings, Error> {
        let named: Vec<String> = patch.durations.keys().cloned().collect();
        let settings = self.settings.clone().patched(patch);
        check_ranges(&settings)?;
        let phases = Phase::VARIANTS.iter().map(|&phase| <&str>::from(phase).to_owned());
        let choices = || phases.clone().chain(steps::known(&settings.custom_steps));
        if let Some(name) = named.iter().find(|n| !choices().any(|known| steps::names(n, &known))) {
            return Err(Error::unknown("durations", name, choices()));
        }
        self.settings = settings;
        self.revision += 1;
        Ok(&self.settings)
    }

    pub fn step_names(&self) -> Vec<String> {
        let names: std::collections::BTreeSet<_> =
            steps::known(&self.settings.custom_steps).collect();
        names.into_iter().collect()
    }

    /// Refuses the name of a step that no node will ever be in.
    pub(super) fn check_step(&self, field: &str, given: &str) -> Result<(), Error> {
        let known = || steps::known(&self.settings.custom_steps);
        if known().any(|full_name| steps::names(given, &full_name)) {
            return Ok(());
        }
        Err(Error::unknown(field, given, known().chain(["any in `custom_steps`".to_owned()])))
    }
}
