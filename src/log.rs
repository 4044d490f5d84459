//! The log, on stderr.

use std::io::IsTerminal;

use pyrite_scenario::printable;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::field::MakeExt;
use tracing_subscriber::fmt::format::debug_fn;

#[derive(Clone, Copy)]
pub struct Log {
    /// It holds unless `RUST_LOG` is set.
    filter: &'static str,
    is_json: bool,
}

impl Log {
    pub fn text(filter: &'static str) -> Self {
        Self { filter, is_json: false }
    }

    /// JSON for a collector, and text for a person at a terminal.
    pub fn json_unless_watched(filter: &'static str) -> Self {
        Self { filter, is_json: !std::io::stderr().is_terminal() }
    }

    pub fn start(self) {
        let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| self.filter.into());
        let log = tracing_subscriber::fmt()
            .with_env_filter(filter)
            .with_target(false)
            .with_writer(std::io::stderr);
        if self.is_json {
            return log.json().flatten_event(true).with_span_list(false).init();
        }
        // Text from elsewhere must neither begin a line of its own nor steer the terminal.
        let fields = debug_fn(|line, field, value| {
            let value = printable(&format!("{value:?}"));
            match field.name() {
                "message" => line.write_str(&value),
                name => write!(line, "{name}={value}"),
            }
        });
        log.with_ansi(std::io::stderr().is_terminal()).fmt_fields(fields.delimited(" ")).init();
    }
}
