//! How Ironic's replies for each kind of resource depart from the tables, oddities included.

use pyrite_api_spec::fields::*;
use pyrite_api_spec::{Microversion as V, ProvisionState};
use serde_json::{Map, Value, json};

use super::{Record, Shown, View, is_given};

impl Shown for AllocationField {}
impl Shown for ConductorField {}
impl Shown for TemplateField {}

impl Shown for ConnectorField {
    const SORT_KEY_FIRST: bool = false;
}

impl Shown for PortgroupField {
    const SORT_KEY_FIRST: bool = false;
}

impl Shown for TargetField {
    const SORT_KEY_FIRST: bool = false;
}

impl Shown for NodeField {
    const SELECTS_LINKS: bool = false;

    fn instead(view: &View<Self>, field: Self) -> Option<Value> {
        let version = view.audience.version;
        if field != Self::ProvisionState || version >= V::INSPECT_WAIT_STATE {
            return None;
        }
        match view.record.parsed(field)? {
            ProvisionState::InspectWait => Some(ProvisionState::Inspecting.to_string().into()),
            ProvisionState::Available if version < V::AVAILABLE_STATE => Some(Value::Null),
            _ => None,
        }
    }

    fn also_masked(self) -> &'static [&'static str] {
        match self {
            Self::DriverInfo => &["snmp_auth_key", "snmp_priv_key"],
            Self::InstanceInfo => &["configdrive", "image_url"],
            _ => &[],
        }
    }
}

impl Shown for PortField {
    const SORT_KEY_FIRST: bool = false;
    const CHECKS_SELECTION_LATE: bool = true;

    fn instead(view: &View<Self>, field: Self) -> Option<Value> {
        let names_vtep = || view.record[field].get("vtep-logical-switch").is_some();
        let unknown = !(V::VTEP..V::NO_VTEP).contains(&view.audience.version);
        (field == Self::LocalLinkConnection && unknown && names_vtep()).then(|| json!({}))
    }
}

impl Shown for ChassisField {
    const SORT_KEY_FIRST: bool = false;
    fn instead(view: &View<Self>, field: Self) -> Option<Value> {
        let uuid = view.record.uuid();
        let links = || json!([view.audience.links(&format!("chassis/{uuid}/nodes"))]);
        (field == Self::Nodes).then(links)
    }
}

impl Shown for RunbookField {
    const CHECKS_SELECTION_LATE: bool = true;
}

impl Shown for RuleField {
    const CHECKS_SELECTION_LATE: bool = true;
    /// Ironic's links lead nowhere.
    const LINK_PATH: &str = "inspection";

    fn instead(view: &View<Self>, field: Self) -> Option<Value> {
        let clause = |clause: &Value| {
            let mut shown = Map::new();
            let looped = is_given(&clause["loop"]);
            for key in ["op", "args"].into_iter().chain(looped.then_some("loop")) {
                shown.insert(key.to_owned(), clause[key].clone());
            }
            if looped && field == Self::Conditions {
                shown
                    .insert("multiple".into(), clause["multiple"].as_str().unwrap_or("any").into());
            }
            shown
        };
        let clauses = view.record[field].as_array()?;
        let hidden = view.record.flag(Self::Sensitive);
        Some(if hidden { Value::Null } else { clauses.iter().map(clause).collect() })
    }
}

impl Shown for HistoryField {
    const HAS_BOOKMARK: bool = false;

    fn own_path(record: &Record<Self>) -> String {
        let node = record.text(Self::NodeUuid).unwrap_or_default();
        format!("nodes/{node}/history/{}", record.uuid())
    }

    fn instead(view: &View<Self>, field: Self) -> Option<Value> {
        let event = view.record.text(field).filter(|_| field == Self::Event)?;
        let cut = view.fields == Self::BRIEF && event.chars().count() > 255;
        cut.then(|| format!("{event:.251}...").into())
    }
}
