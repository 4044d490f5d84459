//! Certificates for loopback, and files that change the way a mounted Secret does.

use std::path::Path;

use rcgen::{
    BasicConstraints, Certificate, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair,
};
use tempfile::NamedTempFile;

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

pub struct Issued {
    pub certificate: Certificate,
    pub key: KeyPair,
}

impl Authority {
    pub fn new() -> Self {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "test authority");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self(CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap())
    }

    pub fn certificate(&self) -> &Certificate {
        self.0.as_ref()
    }

    pub fn issue(&self, name: &str) -> Issued {
        let key = KeyPair::generate().unwrap();
        let params = CertificateParams::new([name.to_owned()]).unwrap();
        Issued { certificate: params.signed_by(&key, &self.0).unwrap(), key }
    }
}

impl Issued {
    /// As `tls.crt` and `tls.key`.
    pub fn write_to(&self, folder: &Path) {
        replace_file(&folder.join("tls.crt"), &self.certificate.pem());
        replace_file(&folder.join("tls.key"), &self.key.serialize_pem());
    }
}

pub fn replace_file(path: &Path, contents: &str) {
    let folder = path.parent().unwrap();
    std::fs::create_dir_all(folder).unwrap();
    let new = NamedTempFile::new_in(folder).unwrap();
    std::fs::write(&new, contents).unwrap();
    new.persist(path).unwrap();
}
