//! BareMetalSwitches, written into two Secrets that Ironic's networking service mounts.
//!
//! One controller keeps each switch's credentials and status, and the other each namespace's file.

mod section;
#[cfg(test)]
mod tests;

use serde_json::Value;

use self::section::{Flaw, Section, credentials_of, render};
use super::status::{self, Status};
use super::{Controller, Flow, View, rest, secrets, soon, write};
use crate::cache::Cache;
use crate::crd::ConditionType::Valid;
use crate::crd::{BareMetalSwitch, SwitchReason};
use crate::object::links;
use crate::object::secret::{self, Data};
use crate::object::stored::Stored;
use crate::seam::{Key, Kind, Request};
use crate::{Settings, SwitchSecrets};

pub const EACH: Controller = Controller {
    name: "baremetalswitch",
    kind: Kind::SWITCH,
    is_enabled: |settings| settings.switches.is_some(),
    watches: &[Kind::SWITCH, Kind::SECRET],
    woken_by: switches_woken_by,
    decide: sync_switch,
};

pub const FILE: Controller =
    Controller { name: "switchconfig", woken_by: file_woken_by, decide: write_file, ..EACH };

const FILE_NAME: &str = "switch-configs.conf";
/// Part of the format: BMO's end-to-end suite compares it.
const HEADER: &str = "# This file is managed by the Baremetal Operator\n\n";
/// Enough to know a file that an operator wrote. Our first release ended the line otherwise.
const MARK: &str = "# This file is managed by ";

fn is_output(settings: &Settings, secret: &str) -> bool {
    settings.switches.iter().any(|it| it.configs == secret || it.credentials == secret)
}

fn switches_woken_by(cache: &Cache, settings: &Settings, kind: Kind, object: &Value) -> Vec<Key> {
    let key = Key::of(object);
    if kind == Kind::SWITCH {
        return vec![key];
    }
    let uses = |switch: &Value| links::login_of(switch) == Some(&key.name);
    let switches = cache.list(Kind::SWITCH, Some(&key.namespace));
    let concerned = switches.filter(|(_, switch)| is_output(settings, &key.name) || uses(switch));
    concerned.map(|(switch, _)| switch.clone()).collect()
}

fn file_woken_by(cache: &Cache, settings: &Settings, kind: Kind, object: &Value) -> Vec<Key> {
    let key = Key::of(object);
    let concerned = is_output(settings, &key.name)
        || !switches_woken_by(cache, settings, kind, object).is_empty();
    let outputs = settings.switches.iter().filter(|_| concerned);
    outputs.map(|outputs| Key::new(&key.namespace, &outputs.configs)).collect()
}

fn sync_switch(view: &View, key: &Key) -> Flow {
    let switch = view.stored::<BareMetalSwitch>(key);
    let (Some(switch), Some(outputs)) = (&switch, &view.settings.switches) else { return rest() };
    let report = |reason, message: &str| {
        let is_valid = reason == SwitchReason::Reconciled;
        Status::of(switch, view).condition(Valid, is_valid, reason, message).store()
    };
    let refuse = |flaw: Flaw| report(flaw.reason, &flaw.message);
    let missing = |name: &str| format!("The Secret {name} does not exist");

    let credentials = match credentials_of(switch, outputs) {
        Ok(credentials) => credentials.name,
        Err(flaw) => return refuse(flaw).and(rest()),
    };
    let Some(secret) = secrets::owned(view, switch, &credentials)? else {
        let why = format!("spec.credentials: {}", missing(&credentials));
        return refuse(Flaw::in_credentials(why)).and(soon());
    };
    let Section { text, key_file } = match render(view, switch, secret, outputs) {
        Ok(section) => section,
        Err(flaw) => return refuse(flaw).and(rest()),
    };
    let output = |name: &String| match secrets::watched(view, &Key::new(&key.namespace, name))? {
        Some(secret) => Ok(secret),
        None => {
            let why = format!("{}, and the operator may not create it", missing(name));
            refuse(Flaw::in_configuration(why)).and(soon())
        }
    };
    let (configs, keys) = (output(&outputs.configs)?, output(&outputs.credentials)?);
    if file_in(configs).contains(&text)
        && key_file.is_none_or(|(name, key)| secret::bytes(keys, &name) == Some(key))
    {
        report(SwitchReason::Reconciled, "The switch is in the configuration file")?;
    }
    rest()
}

/// `key` is that of the Secret with the file.
fn write_file(view: &View, key: &Key) -> Flow {
    let Some(outputs) = &view.settings.switches else { return rest() };
    let is_managed = view.get(Kind::SECRET, key).is_some_and(|it| file_in(it).starts_with(MARK));
    if !is_managed && view.cache.list(Kind::SWITCH, Some(&key.namespace)).next().is_none() {
        return rest();
    }
    let keys = secrets::watched(view, &Key::new(&key.namespace, &outputs.credentials))?;
    // Each switch reports a missing one, and looks out for it.
    let (Some(keys), Some(configs)) = (keys, secrets::watched(view, key)?) else { return rest() };

    let (mut text, mut key_files) = (String::new(), Data::new());
    for section in sections(view, &key.namespace, outputs)? {
        text += &section.text;
        key_files.extend(section.key_file);
    }
    // The keys go first, so that the file never names one that is yet to come.
    if !secret::has_data(keys, &key_files) {
        return replace_data(keys, &key_files);
    }
    // A new first line alone is no reason to make Ironic load the file again.
    let stored = file_in(configs);
    if !is_managed || stored.split_once("\n\n").map(|(_, sections)| sections) != Some(&text) {
        let file = format!("{HEADER}{text}");
        return replace_data(configs, &Data::from([(FILE_NAME.into(), file.into())]));
    }
    rest()
}

/// Those of the sound switches, by name.
fn sections(view: &View, namespace: &str, outputs: &SwitchSecrets) -> Flow<Vec<Section>> {
    let mut sections = Vec::new();
    for (_, switch) in view.cache.list(Kind::SWITCH, Some(namespace)) {
        let switch = &Stored::of(switch);
        let Ok(credentials) = credentials_of(switch, outputs) else { continue };
        // A Secret that has only lost its label must not take a working switch out of the file.
        let secret = if status::is_true(switch, Valid) {
            view.get_or_read(Kind::SECRET, &credentials)?
        } else {
            view.get(Kind::SECRET, &credentials)
        };
        sections.extend(secret.and_then(|secret| render(view, switch, secret, outputs).ok()));
    }
    Ok(sections)
}

fn file_in(configs: &Value) -> String {
    String::from_utf8(secret::bytes(configs, FILE_NAME).unwrap_or_default()).unwrap_or_default()
}

fn replace_data(secret: &Value, data: &Data) -> Flow {
    write(Request::Update(Kind::SECRET, secret::with_data(secret, data)))
}
