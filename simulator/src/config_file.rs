//! Reading a `--config` file.

use pyrite_api_spec::admin::Config;

use crate::Error;

/// Reads a configuration in YAML or JSON, with any line ends and an optional byte-order mark.
///
/// Only its form is checked here; [`Simulator::new`](crate::Simulator::new) checks its meaning.
pub fn parse_config(text: &str) -> Result<Config, Error> {
    // A snippet of the file could show a password. `on` and `off` are power states.
    let options = serde_saphyr::options! { with_snippet: false, strict_booleans: true };
    let mut track = serde_path_to_error::Track::new();
    let text = text.trim_start_matches('\u{feff}');
    let config = serde_saphyr::with_deserializer_from_str_with_options(text, options, |input| {
        let input = serde_path_to_error::Deserializer::new(input, &mut track);
        <Option<Config> as serde::Deserialize>::deserialize(input)
    });
    let located = |error| Error::at_path(serde_path_to_error::Error::new(track.path(), error));
    config.map(Option::unwrap_or_default).map_err(located)
}
