//! Editing a status as raw JSON, which keeps what others have put there.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde_json::{Map, Value, json};

use super::{Flow, View, write};
use crate::seam::{Kind, Request};

/// Far below what a condition can store.
const LONGEST_MESSAGE: usize = 2000;

#[derive(Clone, Copy, strum::IntoStaticStr)]
pub enum Truth {
    True,
    False,
    Unknown,
}

pub struct Status<'a> {
    object: &'a Value,
    now: Time,
    fields: Map<String, Value>,
}

impl<'a> Status<'a> {
    pub fn of(object: &'a Value, view: &View) -> Self {
        let fields = object["status"].as_object().cloned().unwrap_or_default();
        Self { object, now: Time(view.now), fields }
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

    pub fn condition(self, name: &str, truth: Truth, reason: &str, message: &str) -> Self {
        let truth: &str = truth.into();
        let since = find(self.object, name).filter(|old| old["status"] == truth);
        let condition = json!({
            "type": name,
            "status": truth,
            "reason": reason,
            "message": format!("{message:.LONGEST_MESSAGE$}"),
            "observedGeneration": self.object["metadata"]["generation"],
            "lastTransitionTime":
                since.map_or_else(|| json!(self.now), |old| old["lastTransitionTime"].clone()),
        });
        let stored = self.fields.get("conditions").and_then(Value::as_array);
        let mut conditions = stored.cloned().unwrap_or_default();
        match conditions.iter_mut().find(|old| old["type"] == name) {
            Some(old) => *old = condition,
            None => conditions.push(condition),
        }
        self.with("conditions", conditions.into())
    }

    /// Goes on once the stored status is this one.
    pub fn store(self, kind: Kind) -> Flow<()> {
        if self.object["status"].as_object() == Some(&self.fields) {
            return Ok(());
        }
        let mut object = self.object.clone();
        object["status"] = self.fields.into();
        write(Request::UpdateStatus(kind, object))
    }
}

pub fn is_true(object: &Value, name: &str) -> bool {
    find(object, name).is_some_and(|condition| condition["status"] == "True")
}

fn find<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    object["status"]["conditions"].as_array()?.iter().find(|condition| condition["type"] == name)
}
