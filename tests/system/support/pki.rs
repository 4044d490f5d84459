//! Certificates and other files that change the way a mounted Secret does.

use std::path::Path;

use tempfile::NamedTempFile;

use super::Issued;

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
