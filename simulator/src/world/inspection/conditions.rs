//! The operators of a rule's conditions.

use std::cmp::Ordering;
use std::net::{IpAddr, Ipv4Addr};

use fancy_regex::RegexBuilder;
use ipnet::IpNet;
use serde_json::Value;

use super::budget::Budget;
use super::clauses::Operator;
use super::python;
use crate::resource::is_given;

const MOST_BACKTRACKS: usize = 20_000;
/// The sizes in bytes that a regular expression is compiled with, in turn. Few need the second.
const REGEX_SIZES: [usize; 2] = [64 << 10, 4 << 20];

impl Operator {
    /// `in_loop`, Ironic compares all values as text.
    pub fn holds(self, args: &Value, in_loop: bool, budget: &mut Budget) -> Result<bool, String> {
        let value = &args["value"];
        let is_word = |words: [&str; 2], truth| match value {
            Value::String(text) => words.contains(&&*text.to_lowercase()),
            Value::Array(_) | Value::Object(_) => false,
            scalar => is_given(scalar) == truth,
        };
        let as_text = in_loop || is_given(&args["force_strings"]);
        Ok(match self {
            Self::Eq => in_order(&args["values"], Ordering::Equal, as_text)?,
            Self::Lt => in_order(&args["values"], Ordering::Less, as_text)?,
            Self::Gt => in_order(&args["values"], Ordering::Greater, as_text)?,
            Self::IsEmpty => ["", "None", "[]", "{}"].contains(&&*python::text(value)),
            Self::IsNone => value.is_null(),
            Self::IsTrue => is_word(["yes", "true"], true),
            Self::IsFalse => is_word(["no", "false"], false),
            Self::InNet => {
                let subnet = args["subnet"].as_str().and_then(subnet);
                let subnet = subnet.ok_or("subnet is not a network")?;
                subnet.contains(&address(&args["address"]).ok_or("address is not an IP address")?)
            }
            Self::OneOf => match (args.get("values"), value) {
                (None, _) => false,
                (Some(Value::Array(items)), _) => {
                    items.iter().any(|item| python::equal(item, value))
                }
                (Some(Value::String(text)), Value::String(part)) => text.contains(part),
                (Some(Value::Object(entries)), _) if !value.is_array() && !value.is_object() => {
                    value.as_str().is_some_and(|key| entries.contains_key(key))
                }
                _ => return Err("value cannot be looked for in values".into()),
            },
            Self::Contains | Self::Matches => {
                let regex = args["regex"].as_str().ok_or("regex is not a string")?;
                self.finds(regex, &python::text(value), budget)?
            }
        })
    }

    fn finds(self, regex: &str, text: &str, budget: &mut Budget) -> Result<bool, String> {
        budget.spend(regex.len().saturating_mul(text.len() + 32))?;
        let mut compile = |regex: &str| {
            for size in REGEX_SIZES {
                budget.spend(size / 8)?;
                let mut builder = RegexBuilder::new(regex);
                builder.backtrack_limit(MOST_BACKTRACKS).delegate_size_limit(size);
                if let Ok(compiled) = builder.build() {
                    return Ok(compiled);
                }
            }
            Err("regex is malformed, or too large for pyrite".to_owned())
        };
        let mut compiled = compile(regex)?;
        if self == Self::Matches {
            // Ironic appends the `$`, so it binds only the last alternative.
            let end =
                if regex.chars().last().ok_or("regex is empty")? == '$' { "" } else { r"\n?$" };
            compiled = compile(&format!(r"\A(?:{regex}{end})"))?;
        }
        compiled.is_match(text).map_err(|_| "regex backtracks more than pyrite allows".into())
    }
}

/// Whether each value stands to the next as `wanted`.
fn in_order(values: &Value, wanted: Ordering, as_text: bool) -> Result<bool, String> {
    let values = values.as_array().ok_or("values is not a list")?;
    for (a, b) in values.iter().zip(values.iter().skip(1)) {
        let fits = match wanted {
            _ if as_text => python::text(a).cmp(&python::text(b)) == wanted,
            Ordering::Equal => python::equal(a, b),
            _ => python::order(a, b).ok_or("values of these types have no order")? == wanted,
        };
        if !fits {
            return Ok(false);
        }
    }
    Ok(true)
}

fn address(given: &Value) -> Option<IpAddr> {
    let number = || Some(Ipv4Addr::from(u32::try_from(given.as_u64()?).ok()?).into());
    given.as_str().map_or_else(number, |text| text.parse().ok())
}

/// An address with a prefix length, with a mask, or alone.
fn subnet(text: &str) -> Option<IpNet> {
    let Some((base, mask)) = text.split_once('/') else {
        return text.parse::<IpAddr>().ok().map(IpNet::from);
    };
    text.parse().ok().or_else(|| IpNet::with_netmask(base.parse().ok()?, mask.parse().ok()?).ok())
}
