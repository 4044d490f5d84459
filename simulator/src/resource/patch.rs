//! JSON Patch, by Ironic's rules.

use pyrite_api_spec::Microversion;
use pyrite_api_spec::fields::{Field, Kind, Null, PatchGuard, Spec, uses};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::value::{accept, missing, usable};
use super::{Record, guard};
use crate::refusal::{Refusable, Refusal};

/// A patch that has the right shape, and touches only fields that the client may change.
pub struct Patch<'a, F> {
    operations: Vec<Operation<'a, F>>,
    corrections: Vec<(F, Value)>,
}

struct Operation<'a, F> {
    json: &'a Value,
    field: F,
    path: &'a str,
    /// Whether the path is that of the field, not of something in it.
    whole: bool,
    removes: bool,
}

impl<'a, F: Field> Patch<'a, F> {
    pub fn read(body: &'a Value, version: Microversion) -> Refusable<Self> {
        let read = |json: &'a Value| {
            let path = json["path"].as_str().unwrap_or_default();
            let mut segments = path.split('/').skip(1);
            let field = usable(segments.next().unwrap_or_default(), uses::PATCH)?;
            let (whole, removes) = (segments.next().is_none(), json["op"] == "remove");
            if !removes && json.get("value").is_none() {
                return Err(Refusal::invalid(format!("Cannot patch {path} without a value.")));
            }
            Ok(Operation { json, field, path, whole, removes })
        };
        let operations = body.as_array().into_iter().flatten().map(read);
        let operations: Vec<Operation<F>> = operations.collect::<Refusable<_>>()?;
        let guarded = |operation: &&Operation<F>| match F::HABITS.patch_guard {
            PatchGuard::Setting => operation.whole && !operation.removes,
            PatchGuard::SettingOrRemoving => operation.whole || operation.removes,
            PatchGuard::All => true,
        };
        for &Operation { field, .. } in operations.iter().filter(guarded) {
            guard(version, field.into(), field.spec(), uses::PATCH)?;
        }
        Ok(Self { operations, corrections: Vec::new() })
    }

    /// The values that the whole field is set to, in order.
    pub fn values(&self, field: F) -> impl Iterator<Item = &'a Value> {
        let sets = move |op: &&Operation<F>| op.field == field && op.whole && !op.removes;
        self.operations.iter().filter(sets).map(|operation| &operation.json["value"])
    }

    pub fn sets(&self, field: F) -> bool {
        self.values(field).next().is_some()
    }

    pub fn removes(&self, field: F) -> bool {
        let last = self.operations.iter().rfind(|op| op.field == field && op.whole);
        last.is_some_and(|operation| operation.removes)
    }

    /// Some of Ironic's checks look at the first operation alone.
    pub fn begins_with(&self, field: F) -> bool {
        self.operations.first().is_some_and(|operation| operation.field == field)
    }

    pub fn only_removes(&self, field: F) -> bool {
        self.operations.len() == 1 && self.removes(field)
    }

    /// Has the field end up with this value, whatever the operations do to it.
    pub fn correct(&mut self, field: F, value: impl Into<Value>) {
        self.corrections.push((field, value.into()));
    }

    /// A copy of the record after the patch. `tidy` sees each new value before it is checked.
    pub fn apply(&self, old: &Record<F>, tidy: fn(F, &mut Value)) -> Refusable<Record<F>> {
        let mut touched = Vec::new();
        let mut document = Value::Object(Map::new());
        for &Operation { json, field, path, .. } in &self.operations {
            if !touched.contains(&field) {
                touched.push(field);
                document[field.into()] = old[field].clone();
            }
            operate(&mut document, json, field.spec(), path)?;
        }
        let mut record = old.clone();
        touched.retain(|field| self.corrections.iter().all(|(corrected, _)| corrected != field));
        for field in touched {
            let name: &str = field.into();
            let mut value = document.get_mut(name).map(Value::take);
            value.iter_mut().filter(|it| !it.is_null()).for_each(|it| tidy(field, it));
            record.set(field, settled(F::HABITS.noun, name, field.spec(), value)?);
        }
        self.corrections.iter().for_each(|(field, value)| record.set(*field, value.clone()));
        if record[F::KEY] != old[F::KEY] {
            return Err(Refusal::invalid(format!("{} cannot change.", F::KEY)));
        }
        Ok(record)
    }
}

fn operate(document: &mut Value, json: &Value, field: &Spec, path: &str) -> Refusable {
    let failed = |why: &str| Refusal::invalid(format!("Cannot patch {path}: {why}."));
    // Ironic lets a patch name a field that it only ever takes at creation, and then fails.
    if !field.allows(uses::SHOW) {
        return Err(failed("it is not kept"));
    }
    let operation = json_patch::PatchOperation::deserialize(json)
        .map_err(|_| failed("the path is malformed"))?;
    json_patch::patch_unsafe(document, &[operation])
        .map_err(|_| failed("there is nothing at that path, or at its parent"))
}

/// What is stored of a field's patched value. `None` is one that was removed.
fn settled(noun: &str, name: &str, spec: &Spec, value: Option<Value>) -> Refusable<Value> {
    match (value, spec.null) {
        (None | Some(Value::Null), Null::Refused) | (Some(Value::Null), Null::OnlyRemoval) => {
            Err(missing(noun, name))
        }
        (None | Some(Value::Null), Null::Stays)
            if !matches!(spec.kind, Kind::Object | Kind::List) =>
        {
            Ok(Value::Null)
        }
        (None | Some(Value::Null), _) => Ok(spec.unset()),
        (Some(value), _) => accept(name, spec, value),
    }
}
