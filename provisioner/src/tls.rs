//! Whom to believe when Ironic speaks TLS, and who to be.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
};

/// Which server certificates are accepted.
#[derive(Clone, Default, PartialEq, Eq)]
pub enum Trust {
    /// Those that the system's authorities have signed.
    #[default]
    System,
    /// Those in this PEM text, and those that they have signed.
    Only(Vec<u8>),
    Anyone,
}

/// A certificate chain and its private key, as PEM text.
#[derive(Clone, PartialEq, Eq)]
pub struct Identity {
    pub chain: Vec<u8>,
    pub key: Vec<u8>,
}

/// The messages never quote the text, which may hold a key.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct InvalidTls(String);

impl Identity {
    /// Parses both parts, and checks that they belong together.
    pub fn load(&self, provider: &CryptoProvider) -> Result<SingleCertAndKey, InvalidTls> {
        let chain = certificates(&self.chain, "the certificate")?;
        let key = PrivateKeyDer::from_pem_slice(&self.key)
            .map_err(|_| InvalidTls("the private key is not an unencrypted key in PEM".into()))?;
        let pair = CertifiedKey::from_der(chain, key, provider);
        pair.map(SingleCertAndKey::from).map_err(because("the key does not fit the certificate"))
    }
}

pub fn client_config(
    trust: &Trust,
    identity: Option<&Identity>,
) -> Result<ClientConfig, InvalidTls> {
    let provider = Arc::new(crypto::aws_lc_rs::default_provider());
    let config = ClientConfig::builder_with_provider(Arc::clone(&provider))
        .with_safe_default_protocol_versions()
        .map_err(because("no version of TLS is available"))?
        .dangerous()
        .with_custom_certificate_verifier(verifier(trust, &provider)?);
    Ok(match identity {
        Some(identity) => config.with_client_cert_resolver(Arc::new(identity.load(&provider)?)),
        None => config.with_no_client_auth(),
    })
}

fn verifier(
    trust: &Trust,
    provider: &Arc<CryptoProvider>,
) -> Result<Arc<dyn ServerCertVerifier>, InvalidTls> {
    let trusted = match trust {
        Trust::System => {
            let system = rustls_platform_verifier::Verifier::new(Arc::clone(provider));
            return Ok(Arc::new(
                system.map_err(because("no CA is given, and the system has none"))?,
            ));
        }
        Trust::Anyone => None,
        Trust::Only(pem) => {
            let listed = certificates(pem, "the CA")?;
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(listed.iter().cloned());
            let chains =
                WebPkiServerVerifier::builder_with_provider(roots.into(), Arc::clone(provider));
            Some(Trusted { listed, chains: chains.build().map_err(because("the CA is unusable"))? })
        }
    };
    Ok(Arc::new(Verifier { trusted, algorithms: provider.signature_verification_algorithms }))
}

fn certificates(pem: &[u8], what: &str) -> Result<Vec<CertificateDer<'static>>, InvalidTls> {
    let found = CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>().ok();
    found
        .filter(|found| !found.is_empty())
        .ok_or_else(|| InvalidTls(format!("{what} is not a certificate in PEM")))
}

fn because<E: std::fmt::Display>(what: &str) -> impl Fn(E) -> InvalidTls {
    move |error| InvalidTls(format!("{what} ({error})"))
}

#[derive(Debug)]
struct Verifier {
    /// `None` trusts anyone.
    trusted: Option<Trusted>,
    algorithms: WebPkiSupportedAlgorithms,
}

#[derive(Debug)]
struct Trusted {
    listed: Vec<CertificateDer<'static>>,
    chains: Arc<WebPkiServerVerifier>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        server: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Some(Trusted { listed, chains }) = &self.trusted else {
            return Ok(ServerCertVerified::assertion());
        };
        match chains.verify_server_cert(server, intermediates, name, ocsp, now) {
            // Metal3 commonly gives Ironic's own certificate as the CA, which Go accepts whoever
            // signed it. These errors come only after the dates have been found good.
            Err(rustls::Error::InvalidCertificate(
                CertificateError::UnknownIssuer
                | CertificateError::BadSignature
                | CertificateError::Other(_),
            )) if listed.iter().any(|trusted| trusted.as_ref() == server.as_ref()) => {
                verify_server_name(&ParsedCertificate::try_from(server)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        server: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, server, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        server: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, server, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

    use super::*;

    const NAME: &str = "ironic.test";

    fn params(subject: &str, is_ca: bool) -> CertificateParams {
        let mut params = CertificateParams::new([subject.to_owned()]).unwrap();
        params.distinguished_name.push(DnType::CommonName, subject);
        if is_ca {
            params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        }
        params
    }

    fn accepts(trusted: String, server: &CertificateDer<'_>) -> bool {
        let provider = Arc::new(crypto::aws_lc_rs::default_provider());
        let verifier = verifier(&Trust::Only(trusted.into_bytes()), &provider).unwrap();
        let now = UnixTime::since_unix_epoch(std::time::Duration::from_secs(1_800_000_000));
        verifier.verify_server_cert(server, &[], &NAME.try_into().unwrap(), &[], now).is_ok()
    }

    #[test]
    fn a_server_is_believed_if_it_or_its_issuer_is_listed_and_its_name_and_dates_are_right() {
        let [key, own_key] = [(); 2].map(|()| KeyPair::generate().unwrap());
        let authority = |name| {
            CertifiedIssuer::self_signed(params(name, true), KeyPair::generate().unwrap()).unwrap()
        };
        let (ca, stranger) = (authority("ca.test"), authority("stranger.test"));
        for is_ca in [false, true] {
            let mut expired = params(NAME, is_ca);
            expired.not_after = rcgen::date_time_ymd(2001, 1, 1);
            for (params, sound) in [
                (params(NAME, is_ca), true),
                (params("other.test", is_ca), false),
                (expired, false),
            ] {
                let (issued, own) = (params.signed_by(&key, &ca), params.self_signed(&own_key));
                let (issued, own) = (issued.unwrap(), own.unwrap());
                assert_eq!(accepts(ca.pem(), issued.der()), sound && !is_ca);
                assert_eq!(accepts(issued.pem(), issued.der()), sound);
                assert_eq!(accepts(own.pem(), own.der()), sound);
                assert!(!accepts(stranger.pem(), issued.der()));
                assert!(!accepts(issued.pem(), own.der()));
            }
        }
    }

    #[test]
    fn a_key_must_fit_its_certificate() {
        let [key, other] = [(); 2].map(|()| KeyPair::generate().unwrap());
        let chain = params(NAME, false).self_signed(&key).unwrap().pem().into_bytes();
        let load = |key: String| {
            let identity = Identity { chain: chain.clone(), key: key.into_bytes() };
            identity.load(&crypto::aws_lc_rs::default_provider()).err().map(|why| why.to_string())
        };
        assert_eq!(load(key.serialize_pem()), None);
        assert!(load(other.serialize_pem()).unwrap().contains("does not fit"));
        assert!(!load("hunter2".into()).unwrap().contains("hunter2"));
    }
}
