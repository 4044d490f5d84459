//! A write to the cluster, and what the object is afterwards. Every controller writes this way.

use serde_json::Value;

use super::Context;
use crate::object::meta;
use crate::seam::{Failure, Kind, Object, Request};

pub struct Written {
    /// False if the object was not as the decision saw it.
    pub is_accepted: bool,
    /// From the reply, or from a read where that cannot tell.
    pub current: Result<Option<Object>, Failure>,
}

impl Context {
    /// Sends the write once. After a conflict, the decision is taken again on what is there now.
    pub(super) async fn write(&self, request: Request) -> Result<Written, Failure> {
        let (kind, key) = request.target();
        let is_new = matches!(request, Request::Create(..));
        let sent = match &request {
            Request::UpdateStatus(_, object) => Some(("status", object["status"].clone())),
            Request::Create(_, object) | Request::Update(_, object) => {
                Some(("spec", object["spec"].clone()))
            }
            Request::Get(..) | Request::Delete(..) => None,
        };
        let is_accepted = match self.cluster.call(request).await {
            // A deleted host is written to all through its deprovisioning.
            Ok(reply) if meta::is_final(&reply) || kind == Kind::HOST => {
                let current = Ok(Some(as_if_kept(kind, reply, sent)?));
                return Ok(Written { is_accepted: true, current });
            }
            Ok(_) => true,
            Err(Failure::NotFound) if is_new => {
                return Err(Failure::Refused("the cluster lacks its CRD or namespace".into()));
            }
            Err(Failure::Conflict | Failure::AlreadyExists | Failure::NotFound) => false,
            Err(failure) => return Err(failure),
        };
        Ok(Written { is_accepted, current: self.get(kind, key).await })
    }
}

/// An older CRD prunes the fields that it lacks. Taken for missing, they would be written for ever.
fn as_if_kept(kind: Kind, reply: Object, sent: Option<(&str, Value)>) -> Result<Object, Failure> {
    let Some((section, sent)) =
        sent.filter(|(section, sent)| reply[section] != *sent && lacks(&reply[section], sent))
    else {
        return Ok(reply);
    };
    // What a host's spec says decides over its server, so there is no making believe.
    if kind == Kind::HOST && section == "spec" {
        return Err(Failure::Refused("the API server dropped a field of the spec".into()));
    }
    let mut object = Value::clone(&reply);
    fill(&mut object[section], sent);
    Ok(Object::new(object))
}

fn lacks(kept: &Value, sent: &Value) -> bool {
    match sent {
        Value::Null => false,
        _ if kept.is_null() => true,
        Value::Object(fields) => fields.iter().any(|(key, value)| lacks(&kept[key], value)),
        Value::Array(items) => {
            kept.as_array().into_iter().flatten().zip(items).any(|(a, b)| lacks(a, b))
        }
        _ => false,
    }
}

fn fill(kept: &mut Value, sent: Value) {
    match (kept, sent) {
        (Value::Object(kept), Value::Object(fields)) => {
            for (key, value) in fields.into_iter().filter(|(_, value)| !value.is_null()) {
                fill(kept.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(kept), Value::Array(items)) => {
            kept.iter_mut().zip(items).for_each(|(kept, item)| fill(kept, item));
        }
        (kept @ Value::Null, sent) => *kept = sent,
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_pruned_field_counts_as_written_except_in_the_spec_of_a_host() {
        let kept = json!({"a": 1, "defaulted": 2, "list": [{"b": 3}]});
        let sent = json!({"a": 1, "none": null, "newer": 4, "list": [{"b": 3, "newer": 5}]});
        let reply = || Object::new(json!({"spec": kept, "status": kept}));
        let seen = as_if_kept(Kind::HOST, reply(), Some(("status", sent.clone()))).unwrap();
        let whole = json!({"a": 1, "defaulted": 2, "newer": 4, "list": [{"b": 3, "newer": 5}]});
        assert_eq!(seen["status"], whole);
        assert!(as_if_kept(Kind::HOST, reply(), Some(("spec", sent))).is_err());
        assert!(as_if_kept(Kind::HOST, reply(), Some(("spec", json!({"a": 1})))).is_ok());
    }
}
