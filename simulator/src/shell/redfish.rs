//! The one request that baremetal-operator's end-to-end suite sends to a BMC itself.

use axum::Json;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use http::header::HOST;
use http::{Method, StatusCode};
use serde_json::json;

use super::Hosted;
use crate::Error;

/// sushy-tools spells it the first way, and most hardware the second.
const ACTIONS: [&str; 2] = ["/BIOS/Actions/Bios.ResetBios", "/Bios/Actions/Bios.ResetBios"];

pub fn serve(world: &Hosted, request: &Request) -> Response {
    let path = request.uri().path();
    let Some(system) = ACTIONS.iter().find_map(|action| path.strip_suffix(action)) else {
        let served = format!("of Redfish, only /redfish/v1/Systems/ID{} is served", ACTIONS[0]);
        return problem(StatusCode::NOT_FOUND, &served);
    };
    if request.method() != Method::POST {
        return problem(StatusCode::METHOD_NOT_ALLOWED, "an action takes POST");
    }
    let host = request.headers().get(HOST).and_then(|host| host.to_str().ok());
    let host = host.unwrap_or_default().to_ascii_lowercase();
    match world.with(|world| world.reset_bios(&host, system.trim_start_matches('/'))) {
        Ok(()) => StatusCode::NO_CONTENT.into_response(),
        Err(Error::NotFound(why)) => problem(StatusCode::NOT_FOUND, &why),
        Err(other) => problem(StatusCode::SERVICE_UNAVAILABLE, &other.to_string()),
    }
}

fn problem(status: StatusCode, message: &str) -> Response {
    let error = json!({"code": "Base.1.0.GeneralError", "message": message});
    (status, Json(json!({"error": error}))).into_response()
}
