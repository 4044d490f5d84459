//! Editing a status as raw JSON, which keeps what others have put there.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Flow, Step, View};
use crate::object::conditions::{self, Verdict};
use crate::object::{Event, meta};
use crate::seam::{Kind, Request};

/// Far below what a condition can store.
const LONGEST_MESSAGE: usize = 2000;

pub struct Status<'a> {
    object: &'a Value,
    now: Time,
    fields: Map<String, Value>,
    event: Option<Event>,
}

impl<'a> Status<'a> {
    pub fn of(object: &'a Value, view: &View) -> Self {
        let fields = object["status"].as_object().cloned().unwrap_or_default();
        Self { object, now: Time(view.now), fields, event: None }
    }

    /// Says that this status is about the object's present generation.
    pub fn observed(self) -> Self {
        let generation = self.object["metadata"]["generation"].clone();
        self.with("observedGeneration", generation)
    }

    /// Publishes the event with this status, unless that condition had its reason before.
    pub fn announcing(self, name: &str, event: Event) -> Self {
        let is_news = condition(self.object, name)["reason"] != event.reason;
        Self { event: is_news.then_some(event), ..self }
    }

    /// Null or an empty text removes the field.
    pub fn with(mut self, field: &str, value: Value) -> Self {
        if value.is_null() || value == "" {
            self.fields.remove(field);
        } else {
            self.fields.insert(field.into(), value);
        }
        self
    }

    pub fn condition(self, name: &str, verdict: Verdict, message: &str) -> Self {
        let mut all = conditions_in(self.fields.get("conditions"));
        let message = format!("{message:.LONGEST_MESSAGE$}");
        let generation = meta::generation(self.object);
        conditions::set(&mut all, (name, verdict, message), generation, &self.now);
        self.with("conditions", json!(all))
    }

    /// Goes on once the stored status is this one.
    pub fn store(self, kind: Kind) -> Flow<()> {
        if self.object["status"].as_object() == Some(&self.fields) {
            return Ok(());
        }
        let mut object = self.object.clone();
        object["status"] = self.fields.into();
        let event = self.event.map(|event| event.request(self.object, self.now.0));
        Err(Step::Write(Request::UpdateStatus(kind, object).into(), Vec::from_iter(event)))
    }
}

pub fn is_true(object: &Value, name: &str) -> bool {
    condition(object, name)["status"] == "True"
}

/// Null if the object has none of this type.
pub fn condition<'a>(object: &'a Value, name: &str) -> &'a Value {
    let mut all = object["status"]["conditions"].as_array().into_iter().flatten();
    all.find(|condition| condition["type"] == name).unwrap_or(&Value::Null)
}

fn conditions_in(list: Option<&Value>) -> Vec<Condition> {
    list.and_then(|list| Vec::deserialize(list).ok()).unwrap_or_default()
}
