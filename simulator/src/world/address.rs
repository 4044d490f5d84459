//! The URL that a world's links begin with.

use crate::Error;

/// How clients reach a world. It belongs to the process, and so stays when a snapshot is restored.
#[derive(Clone)]
pub struct Address {
    public_url: Option<String>,
    /// The path below which a sandbox is served.
    prefix: String,
}

impl Address {
    pub fn new(public_url: Option<&str>, prefix: &str) -> Result<Self, Error> {
        Ok(Self { public_url: public_url.map(base_url).transpose()?, prefix: prefix.to_owned() })
    }

    /// What links begin with, for a client that came to `origin`.
    pub fn base(&self, origin: &str) -> String {
        [self.public_url.as_deref().unwrap_or(origin), &self.prefix].concat()
    }
}

fn base_url(text: &str) -> Result<String, Error> {
    let plain = |url: &url::Url| url.query().is_none() && url.fragment().is_none();
    let url = url::Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    let url = url.filter(plain).ok_or_else(|| {
        Error::field(
            "public_url",
            format_args!("{text:?} is not a URL like http://ironic.test:6385"),
        )
    })?;
    Ok(url.as_str().trim_end_matches('/').trim_end_matches("/v1").to_owned())
}
