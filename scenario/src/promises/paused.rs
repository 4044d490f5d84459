//! P5: a paused host causes no write.

use super::Promise::P5;
use super::records::{Label, Records};
use super::terms::Terms;

pub fn host_changed(records: &Records, terms: Terms) {
    if terms.paused {
        records.verdict.test(P5);
    }
}

pub fn write_arrives(records: &Records, write: &Label, terms: Terms) {
    if terms.paused {
        records.sent(P5, write, None, "the host is paused");
    }
}
