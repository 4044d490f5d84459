//! P1: the server of a host that was detached at rest is left alone.

use pyrite_api_spec::admin::ServerEvent;
use pyrite_operator::seam::Key;

use super::Promise::P1;
use super::records::{Label, Records};
use super::terms::{Detach, Terms};
use crate::file::RequestKind as Is;
use crate::timeline::describe_effect;

pub fn covers(terms: Terms) -> bool {
    terms.detach == Some(Detach::AtRest)
}

pub fn forbids(request: Is) -> bool {
    use Is::{Abort, Active, Clean, Deleted, Inspect, Media, OtherVerb, Power, Provide, Service};
    matches!(
        request,
        Inspect | Provide | Clean | Active | Deleted | Service | OtherVerb | Abort | Power | Media
    )
}

pub fn host_changed(records: &Records, terms: Terms) {
    if covers(terms) {
        records.verdict.test(P1);
    }
}

pub fn write_arrives(records: &Records, write: &Label, terms: Terms) {
    if covers(terms) && forbids(write.kind) {
        records.sent(P1, write, None, "the host is detached");
    }
}

pub fn server_acts(records: &Records, host: &Key, event: &ServerEvent) {
    let is_ours = records.server_of(host).is_none_or(|it| !it.obeys_another);
    if is_ours && records.hosts.get(host).is_some_and(|it| covers(it.acting_on)) {
        let effect = describe_effect(event);
        records.verdict.fail(
            P1,
            host,
            format_args!("the host is detached, yet its server {effect}"),
        );
    }
}
