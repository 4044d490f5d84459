//! What an older Ironic has never heard of. With a lower `max_version` the simulator stands for the
//! release of that time, to which a later name is a mistake, and not a matter of versions.

use pyrite_api_spec::fields::Field;
use pyrite_api_spec::routes::{Action, Operation};
use pyrite_api_spec::{Microversion, for_collection};
use serde_json::Value;

use super::Call;
use crate::refusal::{Refusable, Refusal};
use crate::world::drivers;

pub fn check(call: &Call, newest: Microversion) -> Refusable {
    if newest == Microversion::NEWEST {
        return Ok(());
    }
    let body = call.request.body().unwrap_or(&Value::Null);
    let mut given = call.route.params.iter().filter(|(name, _)| !call.args.value(name).is_null());
    given.try_for_each(|(name, spec)| require(newest, spec.since, name))?;
    match call.route.operation {
        Operation::Records(collection, action) => {
            let named = named_fields(call, action, body);
            for_collection!(collection, F => check_fields::<F>(&named, newest))
        }
        Operation::Provision if body.get("runbook").is_some() => {
            require(newest, Microversion::RUNBOOKS, "runbook")
        }
        Operation::Provision => {
            let lists = ["clean_steps", "service_steps"].map(|name| body[name].as_array());
            let mut ordered =
                lists.into_iter().flatten().flatten().filter_map(|it| it.get("order"));
            ordered.try_for_each(|_| require(newest, Microversion::RUNBOOKS, "a step's order"))
        }
        _ => Ok(()),
    }
}

/// Each with the value that it is to get, or null.
fn named_fields<'a>(call: &'a Call, action: Action, body: &'a Value) -> Vec<(&'a str, &'a Value)> {
    let of_operation =
        |it: &'a Value| Some((it["path"].as_str()?.split('/').nth(1)?, &it["value"]));
    match (action, body) {
        (Action::Create, Value::Object(fields)) => {
            fields.iter().map(|(name, value)| (name.as_str(), value)).collect()
        }
        (Action::Patch, Value::Array(operations)) => {
            operations.iter().filter_map(of_operation).collect()
        }
        _ => {
            let asked = call.args.words("fields").into_iter().flatten();
            asked.chain(call.args.text("sort_key")).map(|name| (name, &Value::Null)).collect()
        }
    }
}

fn check_fields<F: Field>(named: &[(&str, &Value)], newest: Microversion) -> Refusable {
    named.iter().try_for_each(|&(name, value)| {
        name.parse().map_or(Ok(()), |field: F| require(newest, field.spec().since, name))?;
        let interface = value.as_str().filter(|_| name == "deploy_interface");
        interface.map_or(Ok(()), |it| require(newest, drivers::deploy_interface_since(it), it))
    })
}

fn require(newest: Microversion, since: Microversion, name: &str) -> Refusable {
    let sentence = || format!("This Ironic ends at API {newest}, and {name} came with {since}.");
    (since <= newest).then_some(()).ok_or_else(|| Refusal::invalid(sentence()))
}
