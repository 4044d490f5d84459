//! An authority for one run of pyrite, and the certificates that it signs.

use std::path::Path;

use pyrite_simulator::process::TlsFiles;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, KeyUsagePurpose,
};

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

fn named(name: &str, addresses: &[&str]) -> Result<CertificateParams, rcgen::Error> {
    let addresses: Vec<_> = addresses.iter().map(ToString::to_string).collect();
    let mut params = CertificateParams::new(addresses)?;
    params.distinguished_name.push(DnType::CommonName, name);
    params.use_authority_key_identifier_extension = true;
    Ok(params)
}

impl Authority {
    pub fn new() -> Result<Self, rcgen::Error> {
        let mut params = named("pyrite", &[])?;
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        Ok(Self(CertifiedIssuer::self_signed(params, KeyPair::generate()?)?))
    }

    pub fn pem(&self) -> String {
        self.0.pem()
    }

    /// The certificate and its key.
    fn issue(&self, params: &CertificateParams) -> Result<(String, String), rcgen::Error> {
        let key = KeyPair::generate()?;
        Ok((params.signed_by(&key, &self.0)?.pem(), key.serialize_pem()))
    }

    pub fn administrator(&self) -> Result<(String, String), rcgen::Error> {
        let mut params = named("admin", &[])?;
        params.distinguished_name.push(DnType::OrganizationName, "system:masters");
        self.issue(&params)
    }

    /// Writes NAME.crt and NAME.key for a server on loopback, and the authority's own as NAME.ca.
    pub fn write_server(&self, folder: &Path, name: &str) -> anyhow::Result<TlsFiles> {
        let (certificate, key) = self.issue(&named(name, &["127.0.0.1", "localhost"])?)?;
        let path = |extension| folder.join(name).with_extension(extension);
        for (extension, text) in [("crt", certificate), ("key", key), ("ca", self.pem())] {
            std::fs::write(path(extension), text)?;
        }
        Ok(TlsFiles { certificate: path("crt"), key: path("key"), client_ca: None })
    }
}
