//! The last replies to reads of whole records. Clients poll, and mostly find nothing changed.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use bytes::Bytes;
use pyrite_api_spec::Microversion;

use super::{Audience, Id};

/// About a megabyte of nodes.
const MOST: usize = 256;

#[derive(Clone)]
pub struct Rendered<R>(BTreeMap<Id, Rendering<R>>);

#[derive(Clone)]
struct Rendering<R> {
    /// `Arc::make_mut` moves a row away from its weak pointers, so any change shows here.
    row: Weak<R>,
    version: Microversion,
    base: String,
    body: Bytes,
}

impl<R> Default for Rendered<R> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<R> Rendered<R> {
    pub fn get(&self, id: Id, row: &Arc<R>, audience: Audience) -> Option<Bytes> {
        let kept = self.0.get(&id).filter(|it| it.row.as_ptr() == Arc::as_ptr(row))?;
        (kept.version == audience.version && kept.base == audience.base).then(|| kept.body.clone())
    }

    pub fn keep(&mut self, id: Id, row: &Arc<R>, audience: Audience, body: Bytes) {
        if self.0.len() >= MOST {
            self.0.clear();
        }
        let (row, version, base) = (Arc::downgrade(row), audience.version, audience.base.into());
        self.0.insert(id, Rendering { row, version, base, body });
    }
}

#[test]
fn a_reply_is_kept_only_for_the_same_row_and_audience() {
    let (mut rendered, mut row) = (Rendered::default(), Arc::new(1));
    let audience = Audience { version: Microversion::NEWEST, base: "http://a" };
    rendered.keep(7, &row, audience, "1".into());
    assert_eq!(rendered.get(7, &row, audience), Some("1".into()));
    assert_eq!(rendered.get(7, &row, Audience { base: "http://b", ..audience }), None);
    assert_eq!(rendered.get(7, &row, Audience { version: Microversion::OLDEST, ..audience }), None);
    *Arc::make_mut(&mut row) = 2;
    assert_eq!(rendered.get(7, &row, audience), None);
}
