//! The actions of a rule.

use pyrite_api_spec::fields::{Field, NodeField as F, PortField};
use serde_json::Value;

use super::attributes::{Edit, as_word};
use super::clauses::Action;
use super::python;
use super::rules::Run;
use super::template::SECRET_KEYS;
use crate::resource::is_given;
use crate::world::node::MOST_TRAITS;
use crate::world::{Stored, check_sizes};

const LOG_LEVELS: [&str; 5] = ["debug", "info", "warning", "error", "critical"];
/// What saving a port costs beside its values.
const PORT_COST: usize = 4 << 10;

impl Run<'_> {
    pub fn act(&mut self, action: Action, args: &Value) -> Result<(), String> {
        use Action::*;
        let (path, value) = (&args["path"], &args["value"]);
        let edit = match action {
            ExtendAttribute | ExtendPortAttribute | ExtendPluginData => {
                Edit::Extend { value, unique: is_given(&args["unique"]) }
            }
            DelAttribute | DelPortAttribute => Edit::Delete,
            _ => Edit::Set(value),
        };
        match action {
            SetAttribute | ExtendAttribute | DelAttribute => self.edit_node(&edit, path),
            SetPortAttribute | ExtendPortAttribute | DelPortAttribute => {
                self.edit_port(&args["port_id"], &edit, path)
            }
            SetPluginData | ExtendPluginData => self.edit_plugin_data(&edit, path),
            // Ironic 39 never finds the key, and lets that pass.
            UnsetPluginData => plugin_keys(path).map(drop),
            AddTrait => self.add_trait(as_word(&args["name"]).ok_or("name is not a string")?),
            RemoveTrait => {
                let traits = self.node[F::Traits].as_array_mut();
                traits.into_iter().for_each(|traits| traits.retain(|own| *own != args["name"]));
                Ok(())
            }
            SetCapability => {
                let pair = args["name"].as_str().zip(value.as_str());
                let (name, value) = pair.ok_or("name and value must be strings")?;
                self.edit_capabilities(|old| match old {
                    "" => format!("{name}:{value}"),
                    _ => format!("{old},{name}:{value}"),
                })
            }
            UnsetCapability => {
                let prefix = format!("{}:", python::text(&args["name"]));
                self.edit_capabilities(|old| {
                    let kept = old.split(',').filter(|pair| !pair.starts_with(&prefix));
                    kept.collect::<Vec<_>>().join(",")
                })
            }
            // The message may hold a secret, so it is not written anywhere.
            Log => match args.get("level").map(|level| level.as_str().map(str::to_lowercase)) {
                None => Ok(()),
                Some(Some(level)) if LOG_LEVELS.contains(&&*level) => Ok(()),
                _ => Err(format!("level must be one of {}", LOG_LEVELS.join(", "))),
            },
            Fail => Err(format!("{:.1000}", python::text(&args["msg"]))),
            ApiCall => Err("pyrite opens no connection, so the call was not made".into()),
        }
    }

    fn edit_node(&mut self, edit: &Edit, path: &Value) -> Result<(), String> {
        let mut node = self.node.clone();
        F::ALL.iter().try_for_each(|&field| self.budget.spend_on(&node[field]))?;
        if edit.on_record(&mut node, path, &mut self.budget)?.is_some() {
            let unique = self.world.nodes.check_unique(&node, Some(self.id));
            unique.and_then(|()| check_sizes(&node)).map_err(|refusal| refusal.sentence)?;
            self.node = node;
        }
        Ok(())
    }

    fn edit_port(&mut self, uuid: &Value, edit: &Edit, path: &Value) -> Result<(), String> {
        let ports = &self.world.tables.ports;
        let id = uuid.as_str().and_then(|uuid| ports.find(PortField::Uuid, uuid));
        let id = id.filter(|&id| ports[id][PortField::NodeUuid] == self.node[F::Uuid]);
        let id = id.ok_or("port_id is not the UUID of one of the node's ports")?;
        let mut port = ports[id].clone();
        self.budget.spend(PORT_COST)?;
        PortField::ALL.iter().try_for_each(|&field| self.budget.spend_on(&port[field]))?;
        edit.on_record(&mut port, path, &mut self.budget)?;
        PortField::replace(self.world, id, port).map_err(|refusal| refusal.sentence)
    }

    fn edit_plugin_data(&mut self, edit: &Edit, path: &Value) -> Result<(), String> {
        let keys = plugin_keys(path)?;
        let data = &mut self.findings.plugin_data;
        let old = keys.iter().try_fold(&*data, |data, key| data.get(key));
        match *edit {
            Edit::Extend { value, .. } if !old.is_some_and(is_given) => {
                Edit::Set(&Value::Array(vec![value.clone()])).within(data, &keys, &mut self.budget)
            }
            Edit::Extend { .. } if keys.iter().any(|key| SECRET_KEYS.contains(key)) => {
                Err("what is at path is hidden from rules".into())
            }
            _ => {
                self.findings.is_spoilt |= matches!(edit, Edit::Extend { .. });
                edit.within(data, &keys, &mut self.budget)
            }
        }
    }

    fn add_trait(&mut self, name: String) -> Result<(), String> {
        self.budget.spend_on(&self.node[F::Traits])?;
        let old = self.node.words(F::Traits).map(str::to_owned);
        let traits: std::collections::BTreeSet<_> = old.chain([name]).collect();
        if traits.len() > MOST_TRAITS {
            return Err(format!("a node has at most {MOST_TRAITS} traits"));
        }
        self.node.set(F::Traits, Value::from_iter(traits));
        Ok(())
    }

    fn edit_capabilities(&mut self, edit: impl FnOnce(&str) -> String) -> Result<(), String> {
        let properties = &mut self.node[F::Properties];
        let old = &properties["capabilities"];
        self.budget.spend_on(old)?;
        let old = old.as_str().or((!is_given(old)).then_some(""));
        let new = edit(old.ok_or("properties/capabilities is not a string")?);
        Edit::Set(&new.into()).within(properties, &["capabilities"], &mut self.budget)
    }
}

/// A path in the plugin data is `a.b`, or a list of keys.
fn plugin_keys(path: &Value) -> Result<Vec<&str>, String> {
    let listed = || path.as_array()?.iter().map(Value::as_str).collect::<Option<Vec<_>>>();
    let keys = path.as_str().map(|path| path.split('.').collect()).or_else(listed);
    keys.filter(|keys| !keys.is_empty()).ok_or("path is not a string or a list of strings".into())
}
