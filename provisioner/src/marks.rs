//! What pyrite writes on a node, so as to know its own work again. Ironic rewrites or masks the
//! fields that it uses itself, so those prove nothing.

use aws_lc_rs::digest::SHA256;
use pyrite_api_spec::wire::Node;

/// In `extra`: the UID of the host that the node was made for.
pub(crate) const HOST: &str = "pyrite_host_uid";
/// In `extra`: a digest of the settings that Ironic shows only masked.
pub(crate) const MASKED: &str = "pyrite_masked_settings";
/// In `extra`: which version of the credentials the node has. It says nothing of them.
pub(crate) const LOGIN: &str = "pyrite_login";
/// In `instance_info`, which Ironic empties whenever anyone undeploys the node.
pub(crate) const DEPLOYMENT: &str = "pyrite_deployment";

/// The host that pyrite created this node for, if it did.
pub fn host_uid(node: &Node) -> Option<&str> {
    node.extra.get(HOST)?.as_str()
}

/// The [`Deployment::mark`](crate::Deployment::mark) of what the node holds, if pyrite put it there.
pub fn deployment(node: &Node) -> Option<&str> {
    node.instance_info.get(DEPLOYMENT)?.as_str()
}

/// Eight hex digits that tell whether a text has changed, and are too few to give it away.
pub fn digest(text: &str) -> String {
    let hash = aws_lc_rs::digest::digest(&SHA256, text.as_bytes());
    let word = hash.as_ref().iter().take(4).fold(0, |word, byte| word << 8 | u32::from(*byte));
    format!("{word:08x}")
}
