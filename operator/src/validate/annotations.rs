//! The rules for a host's annotations. The value of `detached` is free: any value detaches.

use serde_json::Value;

use super::{Fault, unreadable};
use crate::crd::Readable;
use crate::crd::{BareMetalHostStatus, HardwareDetails};
use crate::object::annotations::{
    HARDWARE_DETAILS, INSPECT, RESOLVE, Reboot, RebootFlaw, Resolution, STATUS,
    inspection_is_disabled,
};
use crate::object::meta;

pub fn annotation_faults(host: &Value) -> Vec<Fault> {
    let inspects = matches!(host["spec"]["inspectionMode"].as_str(), Some("agent" | "fast"));
    let mut faults = checking_each(host, |name, value| match name {
        STATUS => unlike::<BareMetalHostStatus>(value),
        HARDWARE_DETAILS if inspection_is_disabled(host) => unlike::<HardwareDetails>(value),
        HARDWARE_DETAILS => Some("needs inspection to be disabled".into()),
        INSPECT if value != "disabled" => Some("must be empty or disabled".into()),
        INSPECT if inspects => Some("contradicts spec.inspectionMode".into()),
        _ => None,
    });
    if meta::annotation(host, RESOLVE).is_some_and(|it| it.parse::<Resolution>().is_err()) {
        faults.push(Fault::in_annotation(RESOLVE, "must be keep or erase"));
    }
    faults.extend(reboot_faults(host));
    faults
}

pub fn reboot_faults(object: &Value) -> Vec<Fault> {
    let fault = |reboot: Reboot| {
        let why = match reboot.flaw? {
            RebootFlaw::Syntax(error) => unreadable(error),
            RebootFlaw::Mode => "has a mode that is neither hard nor soft".into(),
            RebootFlaw::Force => "has a force that is neither true nor false".into(),
        };
        Some(Fault::in_annotation(reboot.annotation, why))
    };
    Reboot::all_of(object).filter_map(fault).collect()
}

/// An empty value is always sound.
fn checking_each(object: &Value, why: impl Fn(&str, &str) -> Option<String>) -> Vec<Fault> {
    let check = |(name, value): (&String, &Value)| {
        let value = value.as_str().filter(|value| !value.is_empty())?;
        Some(Fault::in_annotation(name, why(name, value)?))
    };
    object["metadata"]["annotations"].as_object().into_iter().flatten().filter_map(check).collect()
}

/// Why the text is not JSON for a `T` and nothing more.
fn unlike<T: Readable>(text: &str) -> Option<String> {
    match crate::crd::read_text::<T>(text) {
        Ok((_, unknown)) => unknown.map(|key| unreadable(format!("{key} is not a known field"))),
        Err(error) => Some(unreadable(error)),
    }
}
