//! Requests written one to a line: `METHOD PATH [@VERSION] | BODY | STATUS [EXPECTED]`.
//!
//! `EXPECTED` is a fragment of the error, or JSON that the reply must contain. `#7` stands for a
//! UUID that ends in 7, and `<POINTER>` for a value of the reply before. The body `(last)` is all
//! of that reply.

use std::fmt;

use serde_json::Value;

use crate::lab::Lab;

/// A visit to every route of Ironic's, on a simulator with one ready node.
pub const TOUR: &str = include_str!("tours/ironic.txt");

pub struct Line {
    pub method: String,
    pub path: String,
    pub body: Value,
    version: Option<String>,
    expected: String,
}

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.method, self.path)
    }
}

pub fn lines(script: &str) -> impl Iterator<Item = &str> {
    script.lines().map(str::trim).filter(|line| !line.is_empty())
}

impl Line {
    pub fn parse(text: &str, last: &Value) -> Self {
        let mut text = text.replace('#', "00000000-0000-4000-8000-00000000000");
        if let Some((before, (pointer, after))) =
            text.split_once('<').and_then(|(a, b)| Some((a, b.split_once('>')?)))
        {
            let found = last.pointer(pointer).and_then(Value::as_str).unwrap_or("missing");
            text = format!("{before}{}{after}", found.trim_start_matches("http://ironic.test"));
        }
        let mut parts = text.split('|').map(str::trim);
        let mut head = parts.next().unwrap().split(' ').map(str::to_owned);
        let body = parts.next().filter(|body| !body.is_empty()).unwrap_or("null");
        Self {
            method: head.next().unwrap(),
            path: head.next().unwrap(),
            version: head.next().map(|version| version.replace('@', "")),
            body: if body == "(last)" { last.clone() } else { serde_json::from_str(body).unwrap() },
            expected: parts.next().unwrap_or_default().to_owned(),
        }
    }
}

/// Objects may have more keys than expected; lists must have the same length.
fn contains(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) if !expected.is_empty() => {
            expected.iter().all(|(key, value)| match actual.get(key) {
                Some(own) => contains(own, value),
                None => value == "(absent)",
            })
        }
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len()
                && actual.iter().zip(expected).all(|(a, b)| contains(a, b))
        }
        _ => actual == expected,
    }
}

/// Plays a script on a new Ironic with the profile `fake`, at the newest version unless told.
#[track_caller]
pub fn play(script: &str) {
    let (mut lab, mut last) = (Lab::new("{profile: fake, timing: instant}"), Value::Null);
    for text in lines(script) {
        let line = Line::parse(text, &last);
        println!("{line}");
        lab.version = line.version.clone().map_or("latest", |version| version.leak());
        let reply = lab.call(&line.method, &line.path, line.body);
        let (status, expected) = line.expected.split_once(' ').unwrap_or((&line.expected, ""));
        let status = status.parse().unwrap();
        if status >= 400 {
            reply.refused(status, expected);
            continue;
        }
        last = reply.expect(status);
        if !expected.is_empty() {
            assert!(
                contains(&last, &serde_json::from_str(expected).unwrap()),
                "{last} lacks {expected}"
            );
        }
    }
}
