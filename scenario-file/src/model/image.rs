//! The short form of an image.

use serde_json::{Value, json};

/// The image at this URL, with the checksum file beside it. An OCI image brings its own digest.
pub fn image_at(url: &str) -> Value {
    let stem =
        url.rsplit_once('.').filter(|(_, end)| !end.contains('/')).map_or(url, |(stem, _)| stem);
    json!({"url": url, "checksum": (!url.starts_with("oci://")).then(|| format!("{stem}.sha256"))})
}

/// In a host's spec, a URL may stand for the image.
pub fn spell_out_image(spec: &mut Value) {
    if let Some(url) = spec["image"].as_str() {
        spec["image"] = image_at(url);
    }
}
