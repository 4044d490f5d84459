//! A resource as one client sees it.

use std::fmt::{self, Display};

use pyrite_api_spec::Microversion;
use pyrite_api_spec::fields::{Field, Kind};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::Resource;
use crate::secrets::Masked;

/// Who a reply is for.
#[derive(Clone, Copy)]
pub struct Audience<'a> {
    pub version: Microversion,
    /// What links start with; it has no trailing slash.
    pub base: &'a str,
}

impl Audience<'_> {
    /// The `self` and `bookmark` links to `path`.
    pub fn links(self, path: impl Display + Copy) -> impl Serialize {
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

pub struct View<'a, R: Resource> {
    pub resource: &'a R,
    /// Those that are too new for the audience are left out.
    pub fields: &'a [R::Field],
    pub audience: Audience<'a>,
}

impl<'a, R: Resource> View<'a, R> {
    pub fn full(resource: &'a R, audience: Audience<'a>) -> Self {
        Self { resource, fields: R::Field::ALL, audience }
    }
}

impl<R: Resource> Serialize for View<'_, R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { resource, fields, audience } = *self;
        let uuid = resource.record().uuid();
        let own = &fmt::from_fn(|f| write!(f, "{}/{uuid}", R::Field::COLLECTION));
        let mut map = serializer.serialize_map(None)?;
        for &field in fields {
            let (name, spec): (&str, _) = (field.into(), field.spec());
            match spec.kind {
                _ if spec.since > audience.version => {}
                Kind::Links => {
                    map.serialize_entry(name, &audience.links(format_args!("{own}/{name}")))?;
                }
                Kind::Secrets => map.serialize_entry(name, &Masked(&resource.record()[field]))?,
                _ => map.serialize_entry(name, &resource.shown(field, audience.version))?,
            }
        }
        map.serialize_entry("links", &audience.links(own))?;
        map.end()
    }
}
