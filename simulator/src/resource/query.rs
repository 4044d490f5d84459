//! Query strings.

use std::borrow::Cow;

use pyrite_api_spec::Microversion;
use pyrite_api_spec::fields::Field;
use uuid::Uuid;

use super::{edit, require};
use crate::refusal::{Refusable, Refusal};

/// The name of a parameter, and the microversion that introduced it.
pub type Param = (&'static str, Microversion);

pub struct Query<'a>(Vec<(Cow<'a, str>, Cow<'a, str>)>);

impl<'a> Query<'a> {
    pub fn parse(text: &'a str) -> Self {
        Self(form_urlencoded::parse(text.as_bytes()).collect())
    }

    /// Refuses every parameter that is not `known`, or is too new.
    pub fn allow(
        &self,
        known: impl Iterator<Item = Param> + Clone,
        version: Microversion,
    ) -> Refusable {
        self.0.iter().try_for_each(|(name, _)| {
            match known.clone().find(|(known, _)| known == name) {
                Some((_, since)) => require(version, since, name),
                None => Err(Refusal::invalid(format!("Unexpected arguments: {name}"))),
            }
        })
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.as_ref())
    }

    /// The value of `name` after `parse`, which gives `None` if it is not what was `expected`.
    pub fn parsed<T>(
        &self,
        name: &str,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Refusable<Option<T>> {
        let wrong = |text| Refusal::invalid(format!("Expected {expected} for {name}: {text}"));
        self.text(name).map(|text| parse(text).ok_or_else(|| wrong(text))).transpose()
    }

    pub fn flag(&self, name: &str) -> Refusable<Option<bool>> {
        self.parsed(name, "a boolean", edit::truth)
    }

    pub fn uuid(&self, name: &str) -> Refusable<Option<Uuid>> {
        self.parsed(name, "a UUID", |text| Uuid::try_parse(text).ok())
    }

    /// The items of a comma-separated value.
    pub fn list(&self, name: &str) -> Option<impl Iterator<Item = &str> + Clone> {
        Some(self.text(name)?.split(',').map(str::trim).filter(|item| !item.is_empty()))
    }

    /// The fields that `?fields=` selects, in the order of their table.
    pub fn fields<F: Field>(&self, version: Microversion) -> Refusable<Option<Vec<F>>> {
        let Some(names) = self.list("fields") else { return Ok(None) };
        let select = |name: &str| {
            let unknown = || Refusal::invalid(format!("A {} has no field {name}.", F::RESOURCE));
            let field: F = name.parse().map_err(|_| unknown())?;
            require(version, field.spec().since, name).map(|()| field)
        };
        let names = names.filter(|&name| name != "links");
        let mut fields = names.map(select).collect::<Refusable<Vec<F>>>()?;
        fields.sort_by_key(|field| field.index());
        fields.dedup();
        Ok(Some(fields))
    }
}
