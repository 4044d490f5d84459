//! The rules for a HostClaim.

use serde_json::Value;

use super::host::image_faults;
use super::{Fault, Rules, annotations, checking_spec, label_selector};
use crate::crd::HostClaimSpec;

pub const CLAIM: Rules = Rules::freely_changed(claim_faults);

pub fn claim_faults(claim: &Value) -> Vec<Fault> {
    checking_spec(claim, |spec: HostClaimSpec| {
        let mut faults = label_selector(&spec.host_selector).err().unwrap_or_default();
        faults.extend(spec.image.iter().flat_map(image_faults));
        faults.extend(annotations::reboot_faults(claim));
        faults
    })
}
