//! The Secrets that these controllers read and write.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::{Flow, View, write};
use crate::meta::{self, SECRET_LABEL};
use crate::seam::{Key, Kind, Object, Request};

/// The Secret, once it has the label that gets it watched.
pub fn watched<'a>(view: &View<'a>, key: &Key) -> Flow<Option<&'a Object>> {
    let secret = view.get_or_read(Kind::SECRET, key)?;
    let (label, value) = SECRET_LABEL;
    if let Some(unlabelled) = secret.filter(|it| it["metadata"]["labels"][label] != value) {
        let mut labelled = Value::clone(unlabelled);
        labelled["metadata"]["labels"][label] = value.into();
        return write(Request::Update(Kind::SECRET, labelled));
    }
    Ok(secret)
}

/// The Secret beside `owner`, once it is watched and will be deleted with its last owner.
pub fn owned<'a>(
    view: &View<'a>,
    kind: Kind,
    owner: &Value,
    name: &str,
) -> Flow<Option<&'a Object>> {
    let owner_key = Key::of(owner);
    let secret = watched(view, &Key::new(&owner_key.namespace, name))?;
    if let Some(unowned) = secret.filter(|it| !meta::is_owned_by(it, owner))
        && !meta::is_terminating(owner)
    {
        // The reference may be missing because the owner has just gone and is to leave it behind.
        view.read(kind, &owner_key)?;
        let mut adopted = Value::clone(unowned);
        meta::push(&mut adopted, "ownerReferences", meta::reference_to(owner));
        return write(Request::Update(Kind::SECRET, adopted));
    }
    Ok(secret)
}

pub fn bytes(secret: &Value, key: &str) -> Option<Vec<u8>> {
    STANDARD.decode(secret["data"][key].as_str()?).ok()
}

pub fn encoded(bytes: impl AsRef<[u8]>) -> Value {
    STANDARD.encode(bytes).into()
}
