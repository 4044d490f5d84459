//! The named arguments of a request, from its path, its query and its body.

use pyrite_api_spec::Microversion;
use pyrite_api_spec::fields::{Kind, uses};
use pyrite_api_spec::routes::Route;
use serde_json::Value;

use super::guard;
use super::value::accept;
use crate::refusal::{Refusable, Refusal};

/// The arguments that were given and are not null, each of its parameter's kind.
pub struct Args {
    route: &'static Route,
    values: Vec<(&'static str, Value)>,
}

impl Args {
    /// `positional` are segments of the path. A name given twice has a list for its value.
    pub fn new(
        route: &'static Route,
        positional: &[&str],
        named: impl IntoIterator<Item = (String, Value)>,
    ) -> Refusable<Self> {
        if let Some(surplus) = positional.get(route.params.len()) {
            return Err(Refusal::invalid(format!("The path cannot go on with {surplus}.")));
        }
        let mut given = vec![Vec::new(); route.params.len()];
        given.iter_mut().zip(positional).for_each(|(values, &text)| values.push(text.into()));
        for (name, value) in named {
            match route.params.iter().position(|(known, _)| *known == name) {
                Some(position) => given[position].push(value),
                None if route.lenient => {}
                None => return Err(Refusal::invalid(format!("Unexpected arguments: {name}"))),
            }
        }
        let mut values = Vec::new();
        for ((name, spec), mut given) in route.params.iter().zip(given) {
            if spec.required && given.is_empty() {
                return Err(Refusal::invalid(format!("Missing mandatory parameter: {name}")));
            }
            let value =
                if given.len() > 1 { given.into() } else { given.pop().unwrap_or_default() };
            let value = match value {
                Value::Null => continue,
                Value::Number(number) if spec.kind == Kind::Flag => number.to_string().into(),
                other => other,
            };
            values.push((*name, accept(name, spec, value)?));
        }
        Ok(Self { route, values })
    }

    /// Refuses the arguments that are too new.
    pub fn guard(&self, version: Microversion) -> Refusable {
        let mut given = self.route.params.iter().filter(|(name, _)| !self.value(name).is_null());
        given.try_for_each(|(name, spec)| guard(version, name, spec, uses::ALL))
    }

    pub fn value(&self, name: &str) -> &Value {
        self.values.iter().find(|(key, _)| *key == name).map_or(&Value::Null, |(_, value)| value)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.value(name).as_str()
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.value(name).as_bool()
    }

    pub fn integer(&self, name: &str) -> Option<i64> {
        self.value(name).as_i64()
    }

    pub fn words(&self, name: &str) -> Option<Vec<&str>> {
        Some(self.value(name).as_array()?.iter().filter_map(Value::as_str).collect())
    }
}
