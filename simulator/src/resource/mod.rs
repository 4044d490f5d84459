//! What all of Ironic's resources share: storage, creation, JSON Patch, lists and rendering.
//!
//! A resource is a [`Record`] of the fields in its table in `api-spec`, plus whatever the
//! simulator keeps out of sight.

mod appearance;
mod args;
mod list;
mod mask;
mod patch;
mod postings;
mod record;
mod rendered;
mod selection;
mod shape;
mod table;
mod value;
mod view;

use http::StatusCode;
use pyrite_api_spec::Microversion;
use pyrite_api_spec::fields::{Field, Spec};

pub use args::Args;
pub use list::{Listing, spelled};
pub use patch::Patch;
pub use record::{Record, timestamp};
pub use selection::Selection;
pub use shape::check_shape;
pub use table::{Id, Table};
pub use value::{
    is_given, is_logical_name, is_name_at, mac, parse_integer, parse_numeral, parse_uuid, truth,
};
pub use view::{Audience, Shown, View};

use crate::refusal::{Refusable, Refusal};

/// An index that grows with the fleet. Its order differs from run to run, and must never show.
#[expect(clippy::disallowed_types, reason = "a tree of so many texts is several times as slow")]
pub type Lookup<K, V> = std::collections::HashMap<K, V, ahash::RandomState>;

pub trait Resource: Clone + Send + Sync + 'static {
    type Field: Field;

    fn record(&self) -> &Record<Self::Field>;
    fn record_mut(&mut self) -> &mut Record<Self::Field>;
}

impl<F: Field> Resource for Record<F> {
    type Field = F;

    fn record(&self) -> &Self {
        self
    }

    fn record_mut(&mut self) -> &mut Self {
        self
    }
}

/// Refuses with 406 what `version` is too old for.
pub fn require(version: Microversion, since: Microversion, what: &str) -> Refusable {
    if version >= since {
        return Ok(());
    }
    let sentence = format!("Request not acceptable: {what} needs API version {since}.");
    Err(Refusal::new(StatusCode::NOT_ACCEPTABLE, sentence))
}

/// Refuses one use of a field or parameter that `version` is too old for, if Ironic does.
fn guard(version: Microversion, name: &str, spec: &Spec, usage: u8) -> Refusable {
    match require(version, spec.since, name) {
        Err(_) if spec.unguarded & usage != 0 => Ok(()),
        Err(refusal) if spec.unknown & usage != 0 => {
            Err(refusal.with_status(StatusCode::BAD_REQUEST))
        }
        outcome => outcome,
    }
}
