//! P3: a provisioned host gets no verb that erases or deploys until something else is asked of it.

use super::Promise::P3;
use super::records::{Label, Records};
use super::terms::Terms;
use crate::file::RequestKind as Is;

pub fn covers(terms: Terms) -> bool {
    terms.deployed
}

pub fn forbids(request: Is) -> bool {
    matches!(request, Is::Provide | Is::Clean | Is::Active | Is::Deleted | Is::OtherVerb)
}

pub fn host_changed(records: &Records, terms: Terms) {
    if covers(terms) {
        records.verdict.test(P3);
    }
}

pub fn write_arrives(records: &Records, write: &Label, terms: Terms) {
    let had_policy =
        || write.host.as_ref().and_then(|it| records.hosts.get(it)).is_some_and(|it| it.had_policy);
    if covers(terms) && forbids(write.kind) {
        records.sent(P3, write, None, "the host was provisioned and its image is unchanged");
    } else if write.kind == Is::Service && !had_policy() {
        records.sent(P3, write, None, "no update policy allows it");
    }
}
