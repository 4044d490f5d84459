//! The rules for the small kinds that accompany a host.

use serde_json::Value;

use super::{Fault, Rules, checking_spec, spec_of, those_that_hold, url, url_fault};
use crate::crd::{BMCEventSubscriptionSpec, DataImageSpec, HostFirmwareComponentsSpec};
use crate::seam::Key;

pub const SUBSCRIPTION: Rules = Rules { object: subscription_faults, change: subscription_change };
pub const DATA_IMAGE: Rules = Rules::freely_changed(data_image_faults);
pub const FIRMWARE_COMPONENTS: Rules = Rules::freely_changed(firmware_components_faults);

pub fn subscription_faults(subscription: &Value) -> Vec<Fault> {
    checking_spec(subscription, |spec: BMCEventSubscriptionSpec| {
        let namespace = Key::of(subscription).namespace;
        let has_host = url(&spec.destination).is_some_and(|url| url.has_host());
        // The parser supplies a missing path, and a BMC would not.
        let after_scheme = spec.destination.split_once("://").unwrap_or_default().1;
        let has_path = after_scheme.matches(['/', '?', '#']).next() == Some("/");
        those_that_hold([
            (spec.host_name.is_empty(), "spec.hostName", "is required"),
            (!has_host, "spec.destination", "must be a URL"),
            (has_host && !has_path, "spec.destination", "needs a path, if only /"),
            (
                spec.http_headers_ref.is_some_and(|secret| secret.namespace != namespace),
                "spec.httpHeadersRef.namespace",
                "must name the subscription's own namespace",
            ),
        ])
    })
}

fn subscription_change(old: &Value, new: &Value) -> Vec<Fault> {
    let [old, new] = [old, new].map(spec_of::<BMCEventSubscriptionSpec>);
    those_that_hold([(old != new, "spec", "cannot change; make a new subscription")])
}

pub fn data_image_faults(image: &Value) -> Vec<Fault> {
    checking_spec(image, |spec: DataImageSpec| Vec::from_iter(url_fault("spec.url", &spec.url)))
}

pub fn firmware_components_faults(components: &Value) -> Vec<Fault> {
    checking_spec(components, |spec: HostFirmwareComponentsSpec| {
        let urls = spec.updates.iter().map(|update| &update.url).enumerate();
        urls.filter_map(|(index, url)| url_fault(&format!("spec.updates[{index}].url"), url))
            .collect()
    })
}
