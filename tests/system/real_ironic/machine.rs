//! An emulated machine: its BMC, and the stub that plays its agent and records what it undergoes.

use std::sync::atomic::{AtomicUsize, Ordering};

use reqwest::Method;
use serde_json::Value;

use super::rig;
use crate::support::*;

pub struct Machine {
    pub facts: &'static Value,
}

impl Machine {
    pub fn unused() -> Self {
        static TAKEN: AtomicUsize = AtomicUsize::new(0);
        let facts = rig()["machines"].get(TAKEN.fetch_add(1, Ordering::Relaxed));
        Self { facts: facts.expect("the rig needs more machines") }
    }

    async fn control(&self, method: Method, route: &str) -> Value {
        let url = format!("{}{route}", text(&self.facts["control_url"]));
        json_if_found(http_client().request(method, url)).await.unwrap()
    }

    /// `powered`, `agent_up`, `disk` and `events`.
    pub async fn status(&self) -> Value {
        self.control(Method::GET, "").await
    }

    pub async fn wait_for(&self, part: Value) {
        let holds = async || contains(&self.status().await, &part).then_some(());
        eventually(&format!("a machine with {part}"), holds).await;
    }

    /// Each change of power, boot and step, in order.
    pub async fn events(&self) -> Vec<String> {
        items(&self.status().await["events"]).iter().map(|event| text(&event[1]).into()).collect()
    }

    /// The steps that its agents have begun.
    pub async fn steps(&self) -> Vec<String> {
        let events = self.events().await;
        events.iter().filter_map(|event| event.strip_prefix("start ")).map(String::from).collect()
    }

    pub async fn wait_for_step(&self, step: &str) {
        let begun = async || self.steps().await.iter().any(|it| it == step).then_some(());
        eventually(&format!("the step {step}"), begun).await;
    }

    /// The step does not end until it is released. For `boot`, the agent does not come up.
    pub async fn hold(&self, step: &str) {
        self.control(Method::PUT, &format!("/hold/{step}")).await;
    }

    pub async fn release(&self, step: &str) {
        self.control(Method::DELETE, &format!("/hold/{step}")).await;
    }

    pub async fn fail(&self, step: &str) {
        self.control(Method::PUT, &format!("/fail/{step}")).await;
    }

    pub async fn mend(&self, step: &str) {
        self.control(Method::DELETE, &format!("/fail/{step}")).await;
    }

    /// Reads a Redfish resource below the machine's system.
    pub async fn bmc(&self, route: &str) -> Value {
        self.ask_bmc(Method::GET, route).await
    }

    /// The URL in its virtual CD drive, which is that of Ironic's own copy of the image.
    pub async fn disc(&self) -> Option<String> {
        let drive = self.bmc("/VirtualMedia/Cd").await;
        drive["Inserted"].as_bool().unwrap().then(|| text(&drive["Image"]).into())
    }

    /// `Hdd`, `Cd` or `Pxe`.
    pub async fn boot_device(&self) -> String {
        text(&self.bmc("").await["Boot"]["BootSourceOverrideTarget"]).into()
    }

    /// A machine that has BIOS settings and a BIOS version.
    pub async fn equipped() -> Self {
        let machine = Self::unused();
        machine.ask_bmc(Method::POST, "/Equip").await;
        machine
    }

    async fn ask_bmc(&self, method: Method, route: &str) -> Value {
        let system = text(&self.facts["redfish_url"]);
        let url = reqwest::Url::parse(&format!("{system}{route}")).unwrap();
        let request = http_client().request(method, url);
        let (user, password) = (text(&self.facts["username"]), text(&self.facts["password"]));
        json_if_found(request.basic_auth(user, Some(password))).await.unwrap()
    }
}
