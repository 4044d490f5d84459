//! The conditions and actions that a rule can have, and the arguments of each.

use pyrite_api_spec::fields::RuleField;
use serde_json::{Map, Value, json};

use super::template::Scope;
use crate::refusal::{Refusable, Refusal, listed};
use crate::resource::Record;

/// Ironic passes this to some actions by adding it to their arguments, where clients then see it.
const PLUGIN_DATA: &str = "plugin_data";

pub struct Signature {
    /// In their order in a list.
    names: &'static [&'static str],
    /// How many of the first must be given.
    required: usize,
    /// Those whose text is a template. In a loop, all are.
    templates: &'static [&'static str],
}

macro_rules! clauses {
    ($kind:ident: $($name:ident [$($needed:literal),*] [$($optional:literal),*] $templates:tt,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
        #[strum(serialize_all = "kebab-case")]
        pub enum $kind { $($name,)* }

        impl $kind {
            pub fn signature(self) -> Signature {
                match self {
                    $(Self::$name => Signature {
                        names: &[$($needed,)* $($optional,)*],
                        required: [$($needed),*].len(),
                        templates: &$templates,
                    },)*
                }
            }
        }
    };
}

// The columns are the required arguments, the optional ones, and those that are templates.
clauses! { Operator:
    Contains ["value", "regex"] [] ["value"],
    Eq ["values"] ["force_strings"] ["values"],
    Gt ["values"] ["force_strings"] ["values"],
    InNet ["address", "subnet"] [] ["address", "subnet"],
    IsEmpty ["value"] [] ["value"],
    IsFalse ["value"] [] ["value"],
    IsNone ["value"] [] ["value"],
    IsTrue ["value"] [] ["value"],
    Lt ["values"] ["force_strings"] ["values"],
    Matches ["value", "regex"] [] ["value"],
    OneOf ["value"] ["values"] ["value"],
}

clauses! { Action:
    AddTrait ["name"] [] [],
    ApiCall ["url"] ["headers", "proxies", "timeout", "retries", "backoff_factor"] ["url"],
    DelAttribute ["path"] [] [],
    DelPortAttribute ["port_id", "path"] [] [],
    ExtendAttribute ["path", "value"] ["unique"] ["value"],
    ExtendPluginData ["path", "value", "plugin_data"] ["unique"] ["value"],
    ExtendPortAttribute ["port_id", "path", "value"] ["unique"] ["value"],
    Fail ["msg"] [] [],
    Log ["msg"] ["level"] ["msg"],
    RemoveTrait ["name"] [] [],
    SetAttribute ["path", "value"] [] ["value"],
    SetCapability ["name", "value"] [] ["value"],
    SetPluginData ["path", "value", "plugin_data"] [] ["value"],
    SetPortAttribute ["port_id", "path", "value"] [] ["value"],
    UnsetCapability ["name"] [] [],
    UnsetPluginData ["path", "plugin_data"] [] [],
}

/// A condition's operator, and whether it is inverted.
pub fn operator_of(condition: &Value) -> Option<(Operator, bool)> {
    let op = condition["op"].as_str()?;
    Some((op.trim_start_matches('!').parse().ok()?, op.starts_with('!')))
}

pub fn action_of(action: &Value) -> Option<Action> {
    action["op"].as_str()?.parse().ok()
}

impl Signature {
    /// A list may be longer than the signature.
    fn check(&self, args: &mut Value) -> Result<(), String> {
        match args {
            _ if !self.names.contains(&PLUGIN_DATA) => {}
            Value::Array(items) => items.push(json!({})),
            Value::Object(entries) => drop(entries.insert(PLUGIN_DATA.into(), json!({}))),
            _ => {}
        }
        let mut required = self.names.iter().enumerate().take(self.required);
        if let Some((_, name)) = required.find(|&(at, name)| given(args, at, name).is_none()) {
            return Err(format!("lacks an argument; it needs {name}"));
        }
        let mut named = args.as_object().into_iter().flat_map(Map::keys);
        match named.find(|name| !self.names.contains(&name.as_str())) {
            Some(name) => Err(format!("takes {}, and not {name:.80}", listed(self.names))),
            None => Ok(()),
        }
    }

    /// The arguments by name, with their templates filled in.
    pub fn arguments(&self, args: &Value, scope: &mut Scope) -> Result<Value, String> {
        scope.budget.spend_on(args)?;
        let names = self.names.iter().enumerate();
        let named = names.filter_map(|(at, &name)| Some((name, given(args, at, name)?)));
        named
            .map(|(name, value)| match scope.item.is_some() || self.templates.contains(&name) {
                true => Ok((name, scope.fill(value)?)),
                false => Ok((name, value.clone())),
            })
            .collect()
    }
}

fn given<'a>(args: &'a Value, place: usize, name: &str) -> Option<&'a Value> {
    args.get(place).or_else(|| args.get(name))
}

/// Checks the names and the number of a rule's arguments. Their values count only when it runs.
pub fn settle_arguments(rule: &mut Record<RuleField>) -> Refusable {
    for field in [RuleField::Conditions, RuleField::Actions] {
        for (number, clause) in rule[field].as_array_mut().into_iter().flatten().enumerate() {
            let signature = operator_of(clause).map(|(operator, _)| operator.signature());
            let signature = signature.or_else(|| action_of(clause).map(Action::signature));
            let op = clause["op"].to_string();
            let checked = signature.zip(clause.get_mut("args")).map(|(own, args)| own.check(args));
            let refusal = |problem| Refusal::invalid(format!("{field}/{number}: {op} {problem}."));
            checked.transpose().map_err(refusal)?;
        }
    }
    Ok(())
}
