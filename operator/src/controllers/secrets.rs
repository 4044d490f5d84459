//! The Secrets that these controllers claim.

use super::{Flow, View, write};
use crate::object::meta;
use crate::object::secret::Claim;
use crate::object::stored::{Stored, Typed};
use crate::seam::{Key, Kind, Object};

/// The Secret, once it has the label that gets it watched.
pub fn watched<'a>(view: &View<'a>, key: &Key) -> Flow<Option<&'a Object>> {
    let secret = view.get_or_read(Kind::SECRET, key)?;
    secret.and_then(|it| Claim::on(it).into_request()).map_or(Ok(secret), write)
}

/// The Secret beside `owner`, once it is watched and will be deleted with its last owner.
pub fn owned<'a, K: Typed>(
    view: &View<'a>,
    owner: &Stored<K>,
    name: &str,
) -> Flow<Option<&'a Object>> {
    let owner_key = owner.key();
    let secret = watched(view, &Key::new(&owner_key.namespace, name))?;
    if !meta::is_terminating(owner)
        && let Some(adoption) = secret.and_then(|it| Claim::on(it).owned_by(owner).into_request())
    {
        // The reference may be missing because the owner has just gone and is to leave it behind.
        view.read(K::KIND, &owner_key)?;
        return write(adoption);
    }
    Ok(secret)
}
