use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::*;

fn rewritten<T: DeserializeOwned + serde::Serialize>(value: &Value) -> Value {
    serde_json::to_value(serde_json::from_value::<T>(value.clone()).unwrap()).unwrap()
}

#[test]
fn the_yaml_reads_back_as_the_same_definitions() {
    let read: Vec<CustomResourceDefinition> =
        serde_saphyr::from_multiple(&definitions_yaml()).unwrap();
    assert_eq!(read, definitions());
}

#[test]
fn an_empty_status_has_just_the_required_fields() {
    let expected = json!({
        "errorCount": 0,
        "errorMessage": "",
        "operationalStatus": "",
        "poweredOn": false,
        "provisioning": {"ID": "", "state": ""},
        "provisioningFailCount": 0,
    });
    assert_eq!(rewritten::<BareMetalHostStatus>(&json!({})), expected);
}

#[test]
fn the_go_operators_placeholders_read_as_absent() {
    let host: BareMetalHost = parse(&json!({
        "metadata": {"creationTimestamp": null},
        "spec": {"online": false, "bmc": {"address": "", "credentialsName": ""}},
        "status": {
            "goodCredentials": {},
            "operationHistory": {"register": {"start": null, "end": null}},
            "provisioning": {"ID": "", "state": "", "image": {"url": ""}},
        },
    }))
    .unwrap();
    assert_eq!(host.spec, BareMetalHostSpec::default());
    assert_eq!(host.status, Some(BareMetalHostStatus::default()));
}

#[test]
fn missing_null_and_empty_raid_lists_stay_apart() {
    let cases = [
        (json!({}), None),
        (json!({"hardwareRAIDVolumes": null}), None),
        (json!({"hardwareRAIDVolumes": []}), Some(0)),
        (json!({"hardwareRAIDVolumes": [{"level": "1+0"}]}), Some(1)),
    ];
    for (raid, count) in cases {
        assert_eq!(rewritten::<RaidConfig>(&raid), raid);
        let read: RaidConfig = serde_json::from_value(raid).unwrap();
        assert_eq!(read.hardware_volumes.listed().map(<[_]>::len), count);
    }
}

#[test]
fn a_host_may_lack_a_spec() {
    let host: BareMetalHost = parse(&json!({"metadata": {"name": "bare"}})).unwrap();
    assert_eq!(host, BareMetalHost::new("bare", BareMetalHostSpec::default()));
}

#[test]
fn a_bad_value_is_reported_with_its_path() {
    let host = json!({"metadata": {}, "status": {"provisioning": {"state": "dancing"}}});
    let error = parse::<BareMetalHost>(&host).unwrap_err();
    assert_eq!(error.path().to_string(), "status.provisioning.state");
}
