//! Durations and clocks.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A duration written like `250ms`, `2s` or `5m`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, JsonSchema)]
pub struct Span(#[schemars(with = "String")] pub Duration);

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const CENTURY: Duration = Duration::from_hours(100 * 366 * 24);
        match sum_of_terms(text) {
            Ok(duration) if duration <= CENTURY => Ok(Self(duration)),
            Ok(_) => Err(format!("{text:?} is longer than the limit of 100 years")),
            Err(_) => Err(format!("{text:?} is not a duration; write it like 250ms, 2s or 5m")),
        }
    }
}

/// Reads `1h 30m` a term at a time, since humantime panics when it adds up certain huge ones.
fn sum_of_terms(mut text: &str) -> Result<Duration, humantime::DurationError> {
    let mut sum = Duration::ZERO;
    loop {
        let unit = text.find(char::is_alphabetic).unwrap_or(text.len());
        let end = text[unit..].find(|c: char| c.is_ascii_digit()).map_or(text.len(), |n| unit + n);
        sum = sum.saturating_add(humantime::parse_duration(&text[..end])?);
        text = &text[end..];
        if text.is_empty() {
            return Ok(sum);
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.0).fmt(f)
    }
}

serde_as_text!(Span);

/// What moves simulated time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, JsonSchema)]
#[schemars(with = "String")]
pub enum ClockMode {
    /// The wall clock.
    #[default]
    Real,
    /// Only requests to advance it.
    Manual,
    /// As `Manual`, and it jumps to the next deadline after each Ironic reply.
    Auto,
    /// The wall clock, this many times as fast.
    Times(u32),
}

impl ClockMode {
    /// Simulated seconds in one second of wall time, if the clock runs by itself.
    pub fn speed(self) -> Option<u32> {
        match self {
            Self::Real => Some(1),
            Self::Times(factor) => Some(factor.max(1)),
            Self::Manual | Self::Auto => None,
        }
    }
}

impl FromStr for ClockMode {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let factor = text.strip_suffix('x').and_then(|factor| factor.parse().ok());
        match (text, factor) {
            ("real", _) => Ok(Self::Real),
            ("manual", _) => Ok(Self::Manual),
            ("auto", _) => Ok(Self::Auto),
            (_, Some(factor @ 1..=1_000_000)) => Ok(Self::Times(factor)),
            _ => Err(format!("unknown clock {text:?}; use real, manual, auto or a speed like 60x")),
        }
    }
}

impl fmt::Display for ClockMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Real => f.write_str("real"),
            Self::Manual => f.write_str("manual"),
            Self::Auto => f.write_str("auto"),
            Self::Times(factor) => write!(f, "{factor}x"),
        }
    }
}

serde_as_text!(ClockMode);

/// The reply of `/admin/clock`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Clock {
    pub mode: ClockMode,
    #[schemars(with = "String")]
    pub now: Timestamp,
    /// When work in progress next moves.
    #[schemars(with = "Option<String>")]
    pub next: Option<Timestamp>,
}

/// The body of `/admin/clock/advance`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Advance {
    By(Span),
    Until(Until),
}

spelled! {
    /// How far to advance the clock.
    Until {
        Next = "next",
        Idle = "idle",
    }
}
