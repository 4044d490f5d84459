//! The types of the table of routes.

use super::Operation;
use crate::Microversion;
use crate::fields::{Collection, Spec};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Method {
    Delete,
    Get,
    Patch,
    Post,
    Put,
}

/// A path with the routes at it and just below it.
///
/// Ironic picks a route of the longest mount that matches by the method alone, and hands it the
/// remaining segments as its first arguments. That decides what a wrong path gets.
#[derive(Clone, Debug)]
pub struct Mount {
    /// Below `/v1`. It has at most one `{parameter}`, which is its second segment.
    pub path: &'static str,
    pub since: Microversion,
    pub early: Early,
    /// Whether a malformed second segment is refused before a route is chosen.
    pub screened: bool,
    pub routes: Vec<Route>,
}

/// What a request for a mount gets before its version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Early {
    /// 404.
    Absent,
    /// 404 for `GET`, and 405 for the other methods.
    Closed,
    /// The enclosing mount gets the request.
    Skipped,
    /// Ironic fails.
    Crash,
}

#[derive(Clone, Debug)]
pub struct Route {
    pub method: Method,
    /// The rest of the path: an optional `{parameter}`, then an optional action's name.
    pub tail: &'static str,
    pub operation: Operation,
    pub summary: &'static str,
    pub since: Microversion,
    pub too_early: u16,
    /// Whether the versions of the route and its parameters count only once its resource is found.
    pub finds_first: bool,
    /// The status for segments beyond the path, unless they are taken for arguments.
    pub surplus: Option<u16>,
    /// In Ironic's order. Those not in the path may be in the query or, but for `GET`, in the body.
    pub params: Vec<Param>,
    /// Whether parameters that it does not know are let through.
    pub lenient: bool,
    /// What the body is as a whole, if it is not made of `params`.
    pub body: Option<Content>,
    pub status: u16,
    pub reply: Option<Content>,
    /// False for a route that only ever refuses, or that is a second spelling.
    pub documented: bool,
}

pub type Param = (&'static str, Spec);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    One(Collection),
    New(Collection),
    Page(Collection),
    /// A schema in [`crate::shapes`].
    Shape(&'static str),
}

impl Mount {
    pub(super) fn at(path: &'static str, routes: impl IntoIterator<Item = Route>) -> Self {
        let (since, routes) = (Microversion::OLDEST, routes.into_iter().collect());
        Self { path, since, early: Early::Absent, screened: false, routes }
    }

    pub(super) fn since(self, since: Microversion, early: Early) -> Self {
        Self { since, early, ..self }
    }

    pub(super) fn screened(self) -> Self {
        Self { screened: true, ..self }
    }
}

impl Route {
    pub(super) fn new(method: Method, operation: Operation, summary: &'static str) -> Self {
        Self {
            method,
            tail: "",
            operation,
            summary,
            since: Microversion::OLDEST,
            too_early: 404,
            finds_first: false,
            surplus: None,
            params: Vec::new(),
            lenient: false,
            body: None,
            status: if method == Method::Get { 200 } else { 204 },
            reply: None,
            documented: true,
        }
    }

    /// The name of the parameter in its tail.
    pub fn path_param(&self) -> Option<&'static str> {
        Some(self.tail.strip_prefix('{')?.split_once('}')?.0)
    }

    pub fn action(&self) -> Option<&'static str> {
        self.tail.rsplit('/').next().filter(|last| !last.is_empty() && !last.starts_with('{'))
    }

    pub(super) fn at(self, tail: &'static str) -> Self {
        Self { tail, ..self }
    }

    pub(super) fn since(self, since: Microversion, too_early: u16) -> Self {
        Self { since, too_early, ..self }
    }

    pub(super) fn finds_first(self) -> Self {
        Self { finds_first: true, ..self }
    }

    pub(super) fn surplus(self, status: u16) -> Self {
        Self { surplus: Some(status), ..self }
    }

    pub(super) fn takes(mut self, params: &[Param]) -> Self {
        self.params.extend(params);
        self
    }

    pub(super) fn lenient(self) -> Self {
        Self { lenient: true, ..self }
    }

    pub(super) fn body(self, shape: &'static str) -> Self {
        Self { body: Some(Content::Shape(shape)), ..self }
    }

    pub(super) fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub(super) fn gives(self, shape: &'static str) -> Self {
        Self { reply: Some(Content::Shape(shape)), ..self }
    }

    pub(super) fn undocumented(self) -> Self {
        Self { documented: false, ..self }
    }
}
