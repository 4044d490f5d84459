//! Finds the route for a request, and refuses wrong paths and methods as Ironic's framework does.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use http::StatusCode;
use pyrite_api_spec::routes::{Early, MOUNTS, Method, Mount, Route};
use pyrite_api_spec::{Gather, Microversion};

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
                let methods = plain.map(|route| route.method).gather::<BTreeSet<_>>();
                Self::from(unrouted(StatusCode::METHOD_NOT_ALLOWED)).allowing(listed(methods))
            }
        }
    }
}

fn unrouted(status: StatusCode) -> Refusal {
    Refusal::unrouted(status, "Ironic has no such route.")
}

/// Each mount with the segments of its path, by the first of them, and then the longest first.
type Index = BTreeMap<&'static str, Vec<(Vec<&'static str>, &'static Mount)>>;

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index::new();
    for mount in MOUNTS.iter() {
        let pattern = segments(mount.path);
        index
            .entry(pattern.first().copied().unwrap_or_default())
            .or_default()
            .push((pattern, mount));
    }
    index.values_mut().for_each(|mounts| mounts.sort_by_key(|(own, _)| Reverse(own.len())));
    index
});

fn segments(path: &str) -> Vec<&str> {
    path.split('/').filter(|segment| !segment.is_empty()).collect()
}

/// The longest mount that the path starts with, and its length.
fn mount_of(path: &[&str], version: Microversion) -> Option<(usize, &'static Mount)> {
    let leads = |(pattern, mount): &&(Vec<&str>, &Mount)| {
        pattern.len() <= path.len()
            && pattern.iter().zip(path).all(|(own, given)| own == given || own.starts_with('{'))
            && (mount.early != Early::Skipped || mount.since <= version)
    };
    let (pattern, mount) =
        INDEX.get(path.first().copied().unwrap_or_default())?.iter().find(leads)?;
    Some((pattern.len(), mount))
}

/// The mount directly below a node that has this name, such as `states`.
fn part_of_node(name: &str) -> Option<&'static Mount> {
    let mut mounts = INDEX.get("nodes")?.iter();
    let named = mounts.find(|(pattern, _)| matches!(pattern[..], [_, _, own] if own == name));
    named.map(|(_, mount)| *mount)
}

/// `newest` is the last version that this Ironic has.
pub fn find(
    request: &Request,
    version: Microversion,
    newest: Microversion,
) -> Result<Found<'_>, Miss> {
    // Ironic overlooks an empty segment only right after the collection.
    let is_stray = |(place, segment): (usize, &str)| segment.is_empty() && place != 1;
    let resource = request.resource();
    if !resource.is_empty()
        && (request.path.ends_with("//") || resource.split('/').enumerate().any(is_stray))
    {
        return Err(Miss::Refused(Refusal::invalid("The path has an empty segment.")));
    }
    let mut path = segments(resource);
    // Some parts of a node may come before it, as in `nodes/states/console/{ident}`, which is
    // how Ironic's own test suite asks.
    let node_last =
        matches!(path[..], ["nodes", part, ..] if part_of_node(part).is_some_and(|m| !m.screened));
    if !node_last {
        return find_at(request, version, newest, &path);
    }
    path.insert(1, "");
    let Found { route, mut positional, .. } = find_at(request, version, newest, &path)?;
    if positional.is_empty() {
        return Err(Miss::Refused(Refusal::invalid("The path names no node.")));
    }
    Ok(Found { route, parent: Some(("nodes", positional.remove(0))), positional })
}

fn find_at<'a>(
    request: &Request,
    version: Microversion,
    newest: Microversion,
    segments: &[&'a str],
) -> Result<Found<'a>, Miss> {
    let absent = || Miss::Refused(unrouted(StatusCode::NOT_FOUND));
    let exists = |(_, it): &(usize, &Mount)| {
        it.since <= newest
            && (it.routes.is_empty() || it.routes.iter().any(|it| it.since <= newest))
    };
    let (length, mount) = mount_of(segments, version).filter(exists).ok_or_else(absent)?;
    let (own, rest) = segments.split_at(length);
    let parent = match own {
        [collection, ident, ..] if mount.path.contains('{') => Some((*collection, *ident)),
        _ => None,
    };
    let method = match request.method.as_str() {
        "GET" | "HEAD" if own.is_empty() => Some(Method::Get),
        _ if request.is_for_root() => Some(Method::Get),
        _ if own.is_empty() => return Err(Miss::Refused(Refusal::coded(405, "/v1 is only read."))),
        // Vendor methods are looked up whatever the HTTP method is.
        "HEAD" if mount.path.ends_with("vendor_passthru") => Some(Method::Put),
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
        .or_else(|| Some((plain(mount, method?, rest).filter(|it| it.since <= newest)?, rest)))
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
    if collection == "nodes" && part_of_node(ident).is_some() {
        return Err(unrouted(StatusCode::NOT_FOUND));
    }
    if is_logical_name(ident) || parse_uuid(ident).is_some() {
        return Ok(());
    }
    Err(Refusal::unrouted(StatusCode::BAD_REQUEST, format!("Expected UUID or name: {ident}")))
}
