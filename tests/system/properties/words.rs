//! Versions, durations, clocks, BMC addresses and selectors.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use proptest::prelude::*;
use pyrite_api_spec::Microversion;
use pyrite_api_spec::admin::{ClockMode, Span};
use pyrite_operator::Shard;
use pyrite_provisioner::Bmc;

use super::{config, edited};

const ADDRESSES: [&str; 5] = [
    "192.0.2.1:623",
    "ipmi:bmc.test",
    "libvirt://bmc.test:6233/?privilegelevel=OPERATOR",
    "redfish-virtualmedia+http://[2001:db8::1]:8000/redfish/v1/Systems/1",
    "idrac-redfish://bmc.test/redfish/v1/Systems/System.Embedded.1#x",
];

/// What is read is written as text that reads the same, and a refusal quotes what was given.
fn check_reading<T: FromStr<Err: Display> + Display + PartialEq + Debug>(text: &str) {
    match text.parse::<T>() {
        Ok(value) => assert_eq!(value.to_string().parse::<T>().ok(), Some(value)),
        Err(error) => assert!(error.to_string().contains(&format!("{text:?}")), "{error}"),
    }
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn versions(text in edited(["1.1", "1.110"])) {
        check_reading::<Microversion>(&text);
    }

    #[test]
    fn durations(text in edited(["250ms", "1h 30m", "1.5 s", "99 years 11 months 3 ns"])) {
        check_reading::<Span>(&text);
    }

    #[test]
    fn clocks(text in edited(["real", "manual", "60x"])) {
        check_reading::<ClockMode>(&text);
    }

    #[test]
    fn a_bmc_address_means_the_same_with_spaces_around_it(text in edited(ADDRESSES)) {
        prop_assert_eq!(text.parse::<Bmc>(), format!(" {text}\n").parse());
    }

    #[test]
    fn a_selector_is_sound_twice_if_it_is_sound_once(
        text in edited(["rack=a,!spare", "example.com/zone in (a, b),size!=large"]),
    ) {
        prop_assume!(!text.trim().is_empty());
        let is_sound = |text: &str| Shard::new("a", text).is_ok();
        prop_assert!(!is_sound(&text) || is_sound(&[&*text, &text].join(",")));
    }
}
