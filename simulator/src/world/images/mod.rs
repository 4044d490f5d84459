//! What Ironic finds at an image's URL. Nothing is fetched: the settings say.

mod spelling;

use pyrite_api_spec::admin::Settings;

use self::spelling::normalised;
use crate::Error;
use crate::secrets::redact_url;

/// As many as Ironic's HTTP client follows.
const MOST_REDIRECTS: usize = 30;
/// Ironic looks for these images too, but never by a request that could be redirected.
const OTHER_SCHEMES: [&str; 2] = ["file://", "oci://"];

/// Where Ironic's request for `url` ends, and so what a server shows once that image is written.
///
/// # Errors
/// With the cause, if `settings` leave no image there.
pub fn locate_image(settings: &Settings, url: &str) -> Result<String, String> {
    let failure = |cause| Err(format!("the image {} {cause}", redact_url(url)));
    let mut place = spelt(url);
    for _ in 0..=MOST_REDIRECTS {
        let (resource, fragment) = split_fragment(&place);
        let is_here = |listed: &str| split_fragment(&spelt(listed)).0 == resource;
        if settings.missing_images.iter().any(|listed| is_here(listed)) {
            return failure("was not found (404)");
        }
        let Some(redirect) = settings.image_redirects.iter().find(|it| is_here(&it.from)) else {
            return Ok(place);
        };
        let target = spelt(&redirect.to);
        place = if target.contains('#') { target } else { target + fragment };
    }
    failure("redirects too often")
}

fn spelt(url: &str) -> String {
    normalised(url).unwrap_or_else(|| url.to_owned())
}

/// A web server never sees the second part.
fn split_fragment(url: &str) -> (&str, &str) {
    url.split_at(url.find('#').unwrap_or(url.len()))
}

/// Refuses an entry that no image could ever meet.
pub(super) fn check(settings: &Settings) -> Result<(), Error> {
    for (index, url) in settings.missing_images.iter().enumerate() {
        if normalised(url).is_none() && !OTHER_SCHEMES.iter().any(|it| url.starts_with(it)) {
            let problem = "must be an http, https, file or oci URL";
            return Err(Error::field(&format!("missing_images[{index}]"), problem));
        }
    }
    for (index, redirect) in settings.image_redirects.iter().enumerate() {
        for (key, url) in [("from", &redirect.from), ("to", &redirect.to)] {
            if normalised(url).is_none() {
                let field = format!("image_redirects[{index}].{key}");
                return Err(Error::field(&field, "must be an http or https URL"));
            }
        }
    }
    Ok(())
}
