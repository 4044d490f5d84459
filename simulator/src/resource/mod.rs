//! What all of Ironic's resources share: storage, creation, JSON Patch, lists and rendering.
//!
//! A resource is a [`Record`] of the fields in its table in `api-spec`, plus whatever the
//! simulator keeps out of sight.

mod edit;
mod list;
mod query;
mod record;
mod table;
mod view;

use std::borrow::Cow;

use pyrite_api_spec::Microversion;
use pyrite_api_spec::fields::Field;
use serde_json::Value;

pub use edit::{is_logical_name, mac};
pub use list::{Filter, Listing, Test};
pub use query::{Param, Query};
pub use record::{Record, timestamp};
pub use table::{Id, Table};
pub use view::{Audience, View};

use crate::refusal::{Refusable, Refusal};

pub trait Resource {
    type Field: Field;

    fn record(&self) -> &Record<Self::Field>;
    fn record_mut(&mut self) -> &mut Record<Self::Field>;

    /// The value of a field as a client of that microversion knows it.
    fn shown(&self, field: Self::Field, _version: Microversion) -> Cow<'_, Value> {
        Cow::Borrowed(&self.record()[field])
    }
}

/// Refuses with 406 what `version` is too old for.
pub fn require(version: Microversion, since: Microversion, what: &str) -> Refusable {
    if version >= since {
        return Ok(());
    }
    let sentence = format!("Request not acceptable: {what} needs API version {since}.");
    Err(Refusal::new(http::StatusCode::NOT_ACCEPTABLE, sentence))
}
