//! The TLS versions, cipher suites and curves of our listeners, under Go's names.

use std::sync::Arc;

use rustls::crypto::SupportedKxGroup;
use rustls::crypto::aws_lc_rs::{default_provider, kx_group};
use rustls::{ConfigBuilder, ServerConfig, SupportedCipherSuite, WantsVerifier, version};

use super::Unusable;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString)]
#[strum(serialize_all = "UPPERCASE")]
pub enum TlsVersion {
    Tls12,
    Tls13,
}

/// What pyrite's TLS library lacks is left out with a warning, which never weakens a policy.
#[derive(Clone)]
pub struct TlsPolicy(pub(super) ConfigBuilder<ServerConfig, WantsVerifier>);

impl TlsPolicy {
    /// The lists are separated by commas. An empty one means the defaults.
    pub fn new(
        oldest: TlsVersion,
        newest: TlsVersion,
        suites: &str,
        curves: &str,
    ) -> Result<Self, Unusable> {
        if oldest > newest {
            return Err(Unusable("--tls-min-version is above --tls-max-version".into()));
        }
        let mut provider = default_provider();
        if let Some(chosen) = choose("--tls-cipher-suites", suites, suite)? {
            if oldest == TlsVersion::Tls13 {
                tracing::warn!("--tls-cipher-suites has no effect on TLS 1.3");
            }
            provider.cipher_suites.retain(|it| it.tls13().is_some() || chosen.contains(it));
        }
        if let Some(chosen) = choose("--tls-curve-preferences", curves, curve)? {
            provider.kx_groups = chosen;
        }
        let versions = [(TlsVersion::Tls12, &version::TLS12), (TlsVersion::Tls13, &version::TLS13)];
        let allowed = versions.into_iter().filter(|(it, _)| (oldest..=newest).contains(it));
        let allowed: Vec<_> = allowed.map(|(_, version)| version).collect();
        let builder = ServerConfig::builder_with_provider(Arc::new(provider));
        let nothing_left =
            |why| Unusable(format!("the --tls-* flags leave nothing to use ({why})"));
        builder.with_protocol_versions(&allowed).map(Self).map_err(nothing_left)
    }
}

enum Named<T> {
    Supported(T),
    /// Go has it, and rustls does not.
    Lacking,
    Unknown,
}

fn choose<T>(
    flag: &str,
    list: &str,
    find: fn(&str) -> Named<T>,
) -> Result<Option<Vec<T>>, Unusable> {
    if list.trim().is_empty() {
        return Ok(None);
    }
    let mut chosen = Vec::new();
    for name in list.split(',').map(str::trim) {
        match find(name) {
            Named::Supported(found) => chosen.push(found),
            Named::Lacking => tracing::warn!("{flag}: pyrite does not offer {name}"),
            Named::Unknown => return Err(Unusable(format!("{flag}: {name:?} is not known"))),
        }
    }
    Ok(Some(chosen))
}

fn suite(name: &str) -> Named<SupportedCipherSuite> {
    let is_it = |suite: &SupportedCipherSuite| {
        let standard = suite.suite().as_str().unwrap_or_default().replace("TLS13_", "TLS_");
        // Go also has the ChaCha suites under names without their hash.
        standard == name || (name.ends_with("POLY1305") && standard == format!("{name}_SHA256"))
    };
    let is_old = ["TLS_RSA_WITH_", "_CBC_SHA", "_RC4_128_"].iter().any(|mark| name.contains(mark));
    match default_provider().cipher_suites.into_iter().find(is_it) {
        Some(suite) => Named::Supported(suite),
        None if is_old => Named::Lacking,
        None => Named::Unknown,
    }
}

fn curve(name: &str) -> Named<&'static dyn SupportedKxGroup> {
    Named::Supported(match name {
        "X25519" => kx_group::X25519,
        "CurveP256" => kx_group::SECP256R1,
        "CurveP384" => kx_group::SECP384R1,
        "X25519MLKEM768" => kx_group::X25519MLKEM768,
        "SecP256r1MLKEM768" => kx_group::SECP256R1MLKEM768,
        "SecP384r1MLKEM1024" => kx_group::SECP384R1MLKEM1024,
        "CurveP521" => return Named::Lacking,
        _ => return Named::Unknown,
    })
}

#[cfg(test)]
mod tests {
    use super::TlsVersion::{Tls12, Tls13};
    use super::*;

    #[test]
    fn a_list_of_suites_narrows_tls_12_and_leaves_tls_13() {
        let list = "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305, TLS_AES_128_GCM_SHA256,\
            TLS_RSA_WITH_AES_128_CBC_SHA";
        let policy = TlsPolicy::new(Tls12, Tls13, list, "CurveP521,CurveP384").unwrap();
        let provider = policy.0.crypto_provider();
        let (new, old): (Vec<&SupportedCipherSuite>, Vec<_>) =
            provider.cipher_suites.iter().partition(|suite| suite.tls13().is_some());
        let old: Vec<_> = old.iter().filter_map(|suite| suite.suite().as_str()).collect();
        assert_eq!((new.len(), old), (3, vec!["TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256"]));
        let curves: Vec<_> = provider.kx_groups.iter().map(|group| group.name()).collect();
        assert_eq!(curves, [rustls::NamedGroup::secp384r1]);
    }

    #[test]
    fn a_policy_that_is_misspelt_or_leaves_nothing_is_refused() {
        for (oldest, newest, suites, curves, mention) in [
            (Tls13, Tls12, "", "", "above"),
            (Tls12, Tls13, "TLS_BEST", "", "TLS_BEST"),
            (Tls12, Tls13, "", "P-256", "P-256"),
            (Tls12, Tls13, "", "CurveP521", "nothing"),
            (Tls12, Tls12, "TLS_RSA_WITH_RC4_128_SHA", "", "nothing"),
        ] {
            let Unusable(why) = TlsPolicy::new(oldest, newest, suites, curves).err().unwrap();
            assert!(why.contains(mention), "{why}");
        }
    }
}
