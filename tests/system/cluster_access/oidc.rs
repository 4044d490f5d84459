//! A kubeconfig whose token has to be renewed at an OIDC issuer.

use std::sync::{Arc, Mutex};

use axum::routing::{get, post};
use axum::{Json, Router};
use rustls::ServerConfig;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::support::*;

/// A token with only the claim `{"exp":1}`.
const EXPIRED: &str = "e30.eyJleHAiOjF9.e30";

/// Hands out `token`, and returns its URL and the forms that it is sent.
async fn issuer(authority: &Authority, token: String) -> (String, Arc<Mutex<Vec<String>>>) {
    let tcp = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (url, forms) = (format!("https://{}", tcp.local_addr().unwrap()), Arc::default());
    let metadata = json!({"token_endpoint": format!("{url}/token")});
    let noted: Arc<Mutex<Vec<String>>> = Arc::clone(&forms);
    let renew = async move |form: String| {
        noted.lock().unwrap().push(form);
        Json(json!({"id_token": token}))
    };
    let routes = Router::new()
        .route("/.well-known/openid-configuration", get(async move || Json(metadata)))
        .route("/token", post(renew));

    let Issued { certificate, key } = authority.issue("127.0.0.1");
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate.der().clone()], key.serialize_der().try_into().unwrap());
    let tls = Arc::new(config.unwrap()).into();
    tokio::spawn(axum::serve(Secured { tcp, tls }, routes).into_future());
    (url, forms)
}

/// The issuer hands out a service account's token, which is a JWT that the API server accepts.
async fn assert_renews(mut config: Value) {
    let (namespace, simulator) = Lab::parts().await;
    let (authority, folder) = (Authority::new(), tempfile::tempdir().unwrap());
    let roots = folder.path().join("roots.pem");
    replace_file(&roots, &authority.certificate().pem());
    let (url, forms) = issuer(&authority, Account::create(&namespace, &[]).await.token).await;
    let shared = json!({"idp-issuer-url": url, "client-id": "pyrite", "refresh-token": "again"});
    json_patch::merge(&mut config, &shared);
    let user = json!({"token": null, "auth-provider": {"name": "oidc", "config": config}});
    let kubeconfig = kubeconfig_with(json!({}), user);
    let mut command = Operator::command(&namespace.name, &simulator.url);
    command.env("KUBECONFIG", kubeconfig.path()).env("SSL_CERT_FILE", roots);
    let lab = Lab { operator: Operator::spawn(command), simulator, namespace };

    lab.operator.wait_for_log("watching hosts").await;
    lab.host("worker", json!({})).await.wait_for_state("available").await;
    assert_eq!(*forms.lock().unwrap(), ["grant_type=refresh_token&refresh_token=again"]);
}

#[tokio::test]
async fn an_expired_token_is_renewed_once() {
    assert_renews(json!({"id-token": EXPIRED, "client-secret": "hush"})).await;
}

#[tokio::test]
async fn a_public_client_with_only_a_refresh_token_gets_a_token() {
    assert_renews(json!({})).await;
}
