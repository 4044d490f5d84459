//! Sharing a fleet among operators, each with an Ironic of its own.

use kube::core::{Selector, SelectorExt};
use serde_json::Value;

use crate::object::meta;
use crate::validate;

/// On a host: the one shard that may act on it.
pub const OWNER: &str = "pyrite.dev/owner";
/// Its lease's name must fit a label, like any other.
const LONGEST_NAME: usize = 44;

/// The part of a fleet that one operator manages.
#[derive(Clone, Debug)]
pub struct Shard {
    name: String,
    selector: Selector,
}

impl Shard {
    /// `selector` is written as for `kubectl --selector`. An empty one matches every host.
    pub fn new(name: &str, selector: &str) -> Result<Self, String> {
        if name.len() > LONGEST_NAME
            || name.contains('.')
            || name.ends_with('-')
            || !meta::is_object_name(name)
        {
            return Err(format!(
                "a shard's name has up to {LONGEST_NAME} lower-case letters and digits, with dashes between them"
            ));
        }
        if selector.contains(OWNER) {
            return Err(format!("the selector cannot test {OWNER}, which follows from it"));
        }
        Ok(Self { name: name.into(), selector: validate::written_selector(selector)? })
    }

    pub fn name(&self) -> &str {
        &self.name
    }
}

/// What a host is to this operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ownership {
    Ours,
    /// Ours until its node is gone.
    Leaving,
    /// Nobody's, and it matches.
    Claimable,
    Foreign,
}

impl Ownership {
    pub fn of(host: &Value, shard: Option<&Shard>) -> Self {
        let Some(shard) = shard else {
            return if owner(host).is_none() { Self::Ours } else { Self::Foreign };
        };
        let matches = || shard.selector.matches(&meta::labels(host));
        match owner(host) {
            None if matches() => Self::Claimable,
            // A deletion ends where it began.
            Some(name) if name == shard.name && (meta::is_terminating(host) || matches()) => {
                Self::Ours
            }
            Some(name) if name == shard.name => Self::Leaving,
            _ => Self::Foreign,
        }
    }

    pub fn is_held(self) -> bool {
        matches!(self, Self::Ours | Self::Leaving)
    }
}

pub fn owner(host: &Value) -> Option<&str> {
    host["metadata"]["labels"][OWNER].as_str().filter(|name| !name.is_empty())
}

pub fn with_owner(host: &Value, shard: Option<&Shard>) -> Value {
    let mut labels = meta::labels(host);
    labels.remove(OWNER);
    labels.extend(shard.map(|shard| (OWNER.into(), shard.name.clone())));
    let mut edited = host.clone();
    edited["metadata"]["labels"] = serde_json::json!(labels);
    edited
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_owner_label_decides_who_acts_and_the_selector_who_claims() {
        let shard = Shard::new("east", "rack in (1, 2), !spare").unwrap();
        for (labels, expected) in [
            (json!({"rack": "1"}), [Ownership::Claimable, Ownership::Ours]),
            (json!({"rack": "1", "spare": ""}), [Ownership::Foreign, Ownership::Ours]),
            (json!({"rack": "2", OWNER: "east"}), [Ownership::Ours, Ownership::Foreign]),
            (json!({"rack": "3", OWNER: "east"}), [Ownership::Leaving, Ownership::Foreign]),
            (json!({"rack": "1", OWNER: "west"}), [Ownership::Foreign, Ownership::Foreign]),
        ] {
            let host = json!({"metadata": {"labels": labels}});
            assert_eq!(
                [Some(&shard), None].map(|it| Ownership::of(&host, it)),
                expected,
                "{labels}"
            );
        }
        let deleted = json!({"metadata": {"labels": {OWNER: "east"}, "deletionTimestamp": "now"}});
        assert_eq!(Ownership::of(&deleted, Some(&shard)), Ownership::Ours);
    }

    #[test]
    fn a_name_or_selector_that_cannot_work_is_refused() {
        for name in ["", "East", "a.b", "a-", &"n".repeat(45)] {
            assert!(Shard::new(name, "").is_err(), "{name}");
        }
        for selector in
            ["a=b,", "a in (b", "a in ()", "a b", "a=b=c", "a in (b) c", "é", "a>1", OWNER]
        {
            assert!(Shard::new("a", selector).is_err(), "{selector}");
        }
        let read = Shard::new("a", " a == b ,c!=d,e notin(f,g), h ,! i,j=").unwrap().selector;
        assert_eq!(read.to_string(), "a=b,c!=d,e notin (f,g),h,!i,j=");
    }
}
