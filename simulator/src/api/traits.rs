//! The traits of nodes and runbooks.

use std::collections::BTreeSet;

use pyrite_api_spec::Gather;
use pyrite_api_spec::fields::{Collection, NodeField, RunbookField};
use pyrite_api_spec::routes::Change;
use serde_json::json;

use super::records::Served;
use super::{Call, Reply};
use crate::refusal::{Refusable, Refusal};
use crate::resource::{Id, Resource, is_given};
use crate::world::{MOST_TRAITS, World};

pub fn serve(world: &mut World, call: &Call, of: Collection, change: Change) -> Refusable<Reply> {
    if of == Collection::Runbooks {
        return serve_field(world, call, RunbookField::Traits, change, |_, _, _| Ok(()));
    }
    serve_field(world, call, NodeField::Traits, change, |world, id, traits| {
        world.lock_briefly(id)?;
        let node = &world.nodes[id];
        match call.args.text("trait") {
            Some(name) if change == Change::Remove && !node.has_trait(name) => {
                Err(Refusal::not_found(&format!("On node {}, the trait", node.uuid), name))
            }
            _ if traits.len() > MOST_TRAITS => {
                Err(Refusal::invalid(format!("A node has at most {MOST_TRAITS} traits.")))
            }
            _ => Ok(()),
        }
    })
}

/// `check` sees the traits as they are about to be.
fn serve_field<F: Served>(
    world: &mut World,
    call: &Call,
    field: F,
    change: Change,
    check: impl FnOnce(&mut World, Id, &BTreeSet<String>) -> Refusable,
) -> Refusable<Reply> {
    let id = F::find(world, call, call.ident())?;
    let record = F::table(world)[id].record();
    let (old, named) =
        (record.words(field).map(str::to_owned).collect::<Vec<_>>(), call.args.text("trait"));
    let old = old.iter().map(String::as_str);
    let traits: BTreeSet<&str> = match (change, named) {
        (Change::None, _) => return Reply::ok(&json!({"traits": record[field]})),
        (Change::Remove, _) => old.filter(|&own| named.is_some_and(|name| name != own)).gather(),
        (Change::Put, Some(name)) if !is_given(call.request.body()?) => old.chain([name]).collect(),
        (Change::Put, _) => {
            let all = call.request.body()?["traits"].as_array().filter(|_| named.is_none());
            let sentence = "Name one trait in the path, or all of them under `traits` in the body.";
            let all = all.ok_or_else(|| Refusal::invalid(sentence))?;
            all.iter().filter_map(|name| name.as_str()).gather()
        }
    };
    let traits = traits.into_iter().map(str::to_owned).collect();
    check(world, id, &traits)?;
    F::table_mut(world)[id].record_mut().set(field, Vec::from_iter(traits));
    let added = named.filter(|_| change == Change::Put);
    let (path, ident, reply) = (F::HABITS.path, call.ident(), call.done()?);
    Ok(match added {
        Some(name) => reply.located(call.url(format_args!("{path}/{ident}/traits/{name}"))),
        None => reply,
    })
}
