//! A resource as one client sees it.

use std::fmt::Display;

use pyrite_api_spec::Microversion;
use pyrite_api_spec::fields::{Field, Kind, uses};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::Record;
use super::mask::Masked;

/// Who a reply is for.
#[derive(Clone, Copy)]
pub struct Audience<'a> {
    pub version: Microversion,
    /// What links start with; it has no trailing slash.
    pub base: &'a str,
}

impl Audience<'_> {
    /// The `self` and `bookmark` links to `path`.
    pub fn links(self, path: impl Display + Copy) -> [impl Serialize; 2] {
        let link = |prefix, rel| Link { href: Href { base: self.base, prefix, path }, rel };
        [link("/v1/", "self"), link("/", "bookmark")]
    }
}

#[derive(Serialize)]
struct Link<H> {
    href: H,
    rel: &'static str,
}

struct Href<'a, P> {
    base: &'a str,
    prefix: &'static str,
    path: P,
}

impl<P: Display> Serialize for Href<'_, P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{}{}{}", self.base, self.prefix, self.path))
    }
}

/// Where the replies for a kind of resource depart from its table of fields.
pub trait Shown: Field {
    /// Whether `links` may be named among the fields.
    const SELECTS_LINKS: bool = true;
    /// Whether an unknown name among the fields passes as long as there is nothing to show.
    const CHECKS_SELECTION_LATE: bool = false;
    /// Whether a field that cannot be sorted by is reported before a missing marker.
    const SORT_KEY_FIRST: bool = true;
    const HAS_BOOKMARK: bool = true;
    /// The path in links.
    const LINK_PATH: &str = Self::HABITS.path;

    fn own_path(record: &Record<Self>) -> String {
        [Self::LINK_PATH, "/", record.uuid()].concat()
    }

    /// What the client sees in place of the stored value.
    fn instead(_view: &View<Self>, _field: Self) -> Option<Value> {
        None
    }

    /// Keys in a masked field that are secret although their names do not say so.
    fn also_masked(self) -> &'static [&'static str] {
        &[]
    }
}

pub struct View<'a, F> {
    pub record: &'a Record<F>,
    /// Those that are too new for the audience are left out.
    pub fields: &'a [F],
    pub audience: Audience<'a>,
}

impl<'a, F: Field> View<'a, F> {
    pub fn full(record: &'a Record<F>, audience: Audience<'a>) -> Self {
        Self { record, fields: F::ALL, audience }
    }
}

impl<F: Shown> Serialize for View<'_, F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { record, fields, audience } = *self;
        let own = &F::own_path(record);
        let mut map = serializer.serialize_map(None)?;
        for &field in fields {
            let (name, spec, value): (&str, _, _) = (field.into(), field.spec(), &record[field]);
            if spec.since > audience.version || !spec.allows(uses::SHOW) {
                continue;
            }
            if let Some(value) = F::instead(self, field) {
                map.serialize_entry(name, &value)?;
            } else if spec.kind == Kind::Links {
                map.serialize_entry(name, &audience.links(format_args!("{own}/{name}")))?;
            } else if spec.masked {
                map.serialize_entry(name, &Masked { value, also: field.also_masked() })?;
            } else {
                map.serialize_entry(name, value)?;
            }
        }
        map.serialize_entry("links", &audience.links(own)[..=usize::from(F::HAS_BOOKMARK)])?;
        map.end()
    }
}
