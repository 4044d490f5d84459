//! Flags, booleans and durations as Go reads them.

use std::ffi::OsString;
use std::time::Duration;

/// Go takes one dash as well as two, and an empty variable for one that is not set.
pub fn adapt(command: clap::Command, arguments: &mut [OsString]) -> clap::Command {
    for argument in arguments {
        let Some(flag) = argument.to_str().and_then(|text| text.strip_prefix('-')) else {
            continue;
        };
        let name = flag.split_once('=').map_or(flag, |(name, _)| name);
        if name == "help" || command.get_arguments().any(|known| known.get_long() == Some(name)) {
            *argument = format!("--{flag}").into();
        }
    }
    command.args_override_self(true).mut_args(|flag| {
        match flag.get_env().and_then(std::env::var_os) {
            Some(value) if value.is_empty() => flag.env(None),
            _ => flag,
        }
    })
}

/// Makes a flag one that stands alone, or takes its value after `=`.
pub trait Switch {
    fn switch(self, _: ()) -> Self;
}

impl Switch for clap::Arg {
    fn switch(self, (): ()) -> Self {
        self.action(clap::ArgAction::Set)
            .required(false)
            .num_args(0..=1)
            .require_equals(true)
            .default_value("false")
            .default_missing_value("true")
            .hide_default_value(true)
            .hide_possible_values(true)
            .value_name("BOOL")
    }
}

pub fn boolean(text: &str) -> Result<bool, &'static str> {
    match text {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Ok(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Ok(false),
        _ => Err("give true or false"),
    }
}

const NANOSECONDS: [(&str, f64); 8] = [
    ("ns", 1.0),
    ("us", 1e3),
    ("\u{b5}s", 1e3),
    ("\u{3bc}s", 1e3),
    ("ms", 1e6),
    ("s", 1e9),
    ("m", 60e9),
    ("h", 3600e9),
];

/// Numbers with units, such as `1h30m` or `.5s`. Nothing here has a use for a negative one.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    const HINT: &str = "write a duration like 300ms, 1.5s or 1m30s, of at most 290 years";
    let in_number = |c: char| c.is_ascii_digit() || c == '.';
    let mut rest = text.strip_prefix('+').unwrap_or(text);
    if rest == "0" {
        return Ok(Duration::ZERO);
    }
    let mut nanoseconds = 0.0;
    loop {
        let (number, tail) = rest.split_at(rest.find(|c| !in_number(c)).ok_or(HINT)?);
        let (unit, tail) = tail.split_at(tail.find(in_number).unwrap_or(tail.len()));
        let (_, scale) = NANOSECONDS.into_iter().find(|(name, _)| *name == unit).ok_or(HINT)?;
        nanoseconds += number.parse::<f64>().map_err(|_| HINT)? * scale;
        rest = tail;
        if rest.is_empty() {
            let fits = nanoseconds < i64::MAX as f64;
            return fits.then(|| Duration::from_nanos(nanoseconds.round() as u64)).ok_or(HINT);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_as_go_reads_them() {
        for (text, microseconds) in [
            ("0", 0),
            ("30s", 30_000_000),
            ("+1.5h", 5_400_000_000),
            ("1m30s500ms", 90_500_000),
            (".5s", 500_000),
            ("2.s", 2_000_000),
            ("7\u{b5}s1000ns", 8),
        ] {
            assert_eq!(duration(text).map(|it| it.as_micros()), Ok(microseconds), "{text}");
        }
        for text in ["", "30", "s", ".s", "1d", "1 s", "1m30", "-1s", "1e3s", "1..2s", "3000000h"] {
            assert!(duration(text).is_err(), "{text}");
        }
    }
}
