//! The operator's way to the API server: grants, proxies and tokens.

mod grants;
mod oidc;
mod proxies;
