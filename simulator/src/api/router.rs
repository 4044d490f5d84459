//! Finds the route for a request, and refuses wrong paths and methods as Ironic's framework does.

use http::StatusCode;
use pyrite_api_spec::Microversion;
use pyrite_api_spec::routes::{Early, MOUNTS, Method, Mount, Route};

use super::{Reply, Request};
use crate::refusal::{Refusal, listed};
use crate::resource::{is_logical_name, parse_uuid};

pub struct Found<'a> {
    pub route: &'static Route,
    /// The collection and the identifier that the route is below, as in `nodes/{ident}/ports`.
    pub parent: Option<(&'a str, &'a str)>,
    /// The segments of the path that are arguments.
    pub positional: Vec<&'a str>,
}

pub enum Miss {
    Refused(Refusal),
    WrongMethod(&'static Mount),
}

impl From<Miss> for Reply {
    fn from(miss: Miss) -> Self {
        match miss {
            Miss::Refused(refusal) => refusal.into(),
            Miss::WrongMethod(mount) => {
                // Below `management`, Ironic names the methods of that path itself, which has none.
                let routes = mount.routes.iter().filter(|_| !mount.path.contains("/management"));
                let plain = routes.filter(|route| route.action().is_none());
                let methods =
                    plain.map(|route| route.method).collect::<std::collections::BTreeSet<_>>();
                Self::from(unrouted(StatusCode::METHOD_NOT_ALLOWED)).allowing(listed(methods))
            }
        }
    }
}

fn unrouted(status: StatusCode) -> Refusal {
    Refusal::unrouted(status, "Ironic has no such route.")
}

fn pattern(mount: &Mount) -> impl Iterator<Item = &'static str> + Clone {
    mount.path.split('/').filter(|segment| !segment.is_empty())
}

/// How many segments the mount takes up, if the path starts with it.
fn reach(mount: &Mount, segments: &[&str]) -> Option<usize> {
    let mut given = segments.iter();
    let matches = |own: &str| given.next().is_some_and(|&s| s == own || own.starts_with('{'));
    pattern(mount).all(matches).then(|| pattern(mount).count())
}

/// The unscreened parts of a node may also come before it, as in `nodes/states/console/{ident}`,
/// which is how Ironic's own test suite asks.
fn with_node_first(segments: Vec<&str>) -> Result<Vec<&str>, Refusal> {
    let ["nodes", ref part @ .., ident] = segments[..] else { return Ok(segments) };
    let parts = || MOUNTS.iter().filter(|mount| !mount.screened && mount.path.contains('{'));
    let without_node = [&["nodes", ""], part, &[ident]].concat();
    if !part.is_empty() && parts().any(|m| reach(m, &without_node) == Some(without_node.len())) {
        return Err(Refusal::invalid("The path names no node."));
    }
    let moved = [&["nodes", ident], part].concat();
    Ok(if parts().any(|mount| reach(mount, &moved).is_some()) { moved } else { segments })
}

pub fn find(request: &Request, version: Microversion) -> Result<Found<'_>, Miss> {
    let segments = request.resource().split('/').filter(|s| !s.is_empty()).collect();
    let segments = with_node_first(segments).map_err(Miss::Refused)?;
    let open =
        MOUNTS.iter().filter(|mount| mount.early != Early::Skipped || mount.since <= version);
    let reached = open.filter_map(|mount| Some((reach(mount, &segments)?, mount)));
    let absent = || Miss::Refused(unrouted(StatusCode::NOT_FOUND));
    let (length, mount) = reached.max_by_key(|(length, _)| *length).ok_or_else(absent)?;
    let (own, rest) = segments.split_at(length);
    if own.is_empty() && !rest.is_empty() {
        return Err(absent());
    }
    let parent = match own {
        [collection, ident, ..] if mount.path.contains('{') => Some((*collection, *ident)),
        _ => None,
    };
    let method = match request.method.as_str() {
        "GET" | "HEAD" if own.is_empty() => Some(Method::Get),
        _ if request.is_for_root() => Some(Method::Get),
        _ if own.is_empty() => return Err(Miss::Refused(Refusal::coded(405, "/v1 is only read."))),
        other => other.parse().ok(),
    };
    let action = method.and_then(|method| action(mount, method, rest));
    if let [collection, ident, ..] = segments[..]
        && mount.screened
        && action.is_none_or(|(_, others)| parent.is_some() || !others.is_empty())
    {
        screen(collection, ident).map_err(Miss::Refused)?;
    }
    if version < mount.since {
        let sentence = format!("{} needs API version {}.", mount.path, mount.since);
        return Err(Miss::Refused(match mount.early {
            Early::Closed if method != Some(Method::Get) => {
                Refusal::unrouted(StatusCode::METHOD_NOT_ALLOWED, sentence)
            }
            Early::Crash => Refusal::crash(format_args!("this version: {sentence}")),
            _ => Refusal::unrouted(StatusCode::NOT_FOUND, sentence),
        }));
    }
    let (route, positional) = action
        .or_else(|| Some((plain(mount, method?, rest)?, rest)))
        .ok_or(Miss::WrongMethod(mount))?;
    match route.surplus.filter(|_| positional.len() > usize::from(route.path_param().is_some())) {
        Some(405) => Err(Miss::WrongMethod(mount)),
        Some(status) => {
            Err(Miss::Refused(Refusal::coded(status, "There is nothing at this path.")))
        }
        None => Ok(Found { route, parent, positional: positional.to_vec() }),
    }
}

/// The route that the last segment names, with the segments before it.
fn action<'s, 'a>(
    mount: &'static Mount,
    method: Method,
    rest: &'s [&'a str],
) -> Option<(&'static Route, &'s [&'a str])> {
    let (name, others) =
        if method == Method::Get { rest.split_last() } else { rest.split_first() }?;
    let named = |route: &&Route| route.method == method && route.action() == Some(name);
    Some((mount.routes.iter().find(named)?, others))
}

/// Of the routes for a method, the one whose path fits best.
fn plain(mount: &'static Mount, method: Method, rest: &[&str]) -> Option<&'static Route> {
    let routes = mount.routes.iter().filter(|r| r.method == method && r.action().is_none());
    routes.min_by_key(|route| route.path_param().is_some() == rest.is_empty())
}

/// Refuses what cannot name a node or port group.
fn screen(collection: &str, ident: &str) -> Result<(), Refusal> {
    let names_part = |mount: &Mount| {
        let mut own = pattern(mount);
        mount.screened && own.next() == Some("nodes") && own.nth(1) == Some(ident)
    };
    if collection == "nodes" && parse_uuid(ident).is_none() && MOUNTS.iter().any(names_part) {
        return Err(unrouted(StatusCode::NOT_FOUND));
    }
    if is_logical_name(ident) || parse_uuid(ident).is_some() {
        return Ok(());
    }
    Err(Refusal::unrouted(StatusCode::BAD_REQUEST, format!("Expected UUID or name: {ident}")))
}
