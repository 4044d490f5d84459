//! The last replies to reads of whole records. Clients poll, and mostly find nothing changed.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use bytes::Bytes;
use pyrite_api_spec::Microversion;

use super::{Audience, Id};

/// About a megabyte of nodes.
const MOST: usize = 256;

/// A row of any kind.
pub type Shared = Arc<dyn Send + Sync>;

#[derive(Clone, Default)]
pub struct Rendered(BTreeMap<Id, Rendering>);

#[derive(Clone)]
struct Rendering {
    /// `Arc::make_mut` moves a row away from its weak pointers, so any change shows here.
    row: Weak<dyn Send + Sync>,
    version: Microversion,
    base: String,
    body: Bytes,
}

impl Rendered {
    pub fn get(&self, id: Id, row: &Shared, audience: Audience) -> Option<Bytes> {
        let kept = self.0.get(&id).filter(|it| std::ptr::addr_eq(it.row.as_ptr(), &**row))?;
        (kept.version == audience.version && kept.base == audience.base).then(|| kept.body.clone())
    }

    pub fn keep(&mut self, id: Id, row: &Shared, audience: Audience, body: Bytes) {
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
    let shared = |row: &Arc<i32>| Arc::clone(row) as Shared;
    let audience = Audience { version: Microversion::NEWEST, base: "http://a" };
    rendered.keep(7, &shared(&row), audience, "1".into());
    assert_eq!(rendered.get(7, &shared(&row), audience), Some("1".into()));
    assert_eq!(rendered.get(7, &shared(&row), Audience { base: "http://b", ..audience }), None);
    assert_eq!(
        rendered.get(7, &shared(&row), Audience { version: Microversion::OLDEST, ..audience }),
        None
    );
    *Arc::make_mut(&mut row) = 2;
    assert_eq!(rendered.get(7, &shared(&row), audience), None);
}
