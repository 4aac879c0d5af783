//! The bearer API, for the CLI and scripts on this machine.

use crate::roster::Caller;
use crate::routes::{self, Routes};
use axum::extract::Request as HttpRequest;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use axum::{Json, Router};
use serde_json::{Value, json};
use std::net::SocketAddr;
use std::sync::Arc;
use vestibule_envelope::MAX_REQUEST_BYTES;
use vestibule_home::{BearerFile, PROOF_PATH};
use vestibule_protocol::{Code, Entered, ImportGoogleClient, Provider, ROUTES, Request, Result};
use vestibule_support::ids;

pub fn router(routes: Arc<Routes>, address: SocketAddr, file: BearerFile) -> Router {
    Router::new().fallback(async move |request: HttpRequest| {
        let answer = async {
            check_origin(request.headers(), address)?;
            if request.uri().path() == PROOF_PATH {
                return prove(&file, request.uri().query());
            }
            check_bearer(request.headers(), &file.bearer)?;
            routes
                .handle(Caller::Operator, read(request).await?, Box::new(|_| ()))
                .await
        };
        let private = [(header::CACHE_CONTROL, "no-store")];
        match answer.await {
            Ok(reply) => (private, Json(reply)).into_response(),
            Err(problem) => {
                let status = StatusCode::from_u16(problem.error.http_status())
                    .unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
                (status, private, Json(problem)).into_response()
            }
        }
    })
}

fn text(headers: &HeaderMap, name: header::HeaderName) -> &str {
    headers
        .get(name)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default()
}

fn prove(file: &BearerFile, query: Option<&str>) -> Result<Value> {
    let challenge = query.and_then(|query| query.strip_prefix("challenge="));
    let challenge = challenge
        .ok_or_else(|| Code::BadRequest.saying("Add ?challenge= and some random letters."))?;
    Ok(json!({"proof": file.proof(challenge)}))
}

fn check_origin(headers: &HeaderMap, address: SocketAddr) -> Result<()> {
    // A page that rebinds its name to loopback shows in Host, and any other page in Origin.
    let own_hosts = [address.to_string(), format!("localhost:{}", address.port())];
    if !own_hosts
        .iter()
        .any(|host| host == text(headers, header::HOST))
        || headers.contains_key(header::ORIGIN)
    {
        return Err(Code::Forbidden.saying(
            "This API serves programs on this machine, and no web page. Use the url in body.json.",
        ));
    }
    Ok(())
}

fn check_bearer(headers: &HeaderMap, bearer: &Entered) -> Result<()> {
    match text(headers, header::AUTHORIZATION).split_once(' ') {
        Some((scheme, given))
            if scheme.eq_ignore_ascii_case("bearer")
                && ids::same_secret(given, bearer.expose()) =>
        {
            Ok(())
        }
        _ => Err(Code::Unauthorized.into()),
    }
}

async fn read(request: HttpRequest) -> Result<Request> {
    let (head, body) = request.into_parts();
    let (path, provider) = without_provider(head.uri.path());
    let route = ROUTES
        .iter()
        .find(|route| route.method == head.method && route.path == path)
        .ok_or(Code::UnknownRoute)?;
    let bytes = axum::body::to_bytes(body, MAX_REQUEST_BYTES)
        .await
        .map_err(|_| Code::TooLarge)?;
    if route.call == "ImportGoogleClient" {
        return Ok(ImportGoogleClient {
            file: Entered::new(bytes.into()),
        }
        .into());
    }
    let mut fields: Value = match bytes.trim_ascii() {
        [] => json!({}),
        text => serde_json::from_slice(text).map_err(|_| {
            Code::BadRequest.saying("The request's body is not JSON. Send a JSON object.")
        })?,
    };
    if let Some((fields, provider)) = fields.as_object_mut().zip(provider) {
        fields.insert("provider".to_owned(), json!(provider));
    }
    routes::parse(json!({"call": route.call, "with": fields}))
}

/// `/v1/accounts/PROVIDER/start` and `complete` stand for the common routes, unless that provider
/// has routes of its own.
fn without_provider(path: &str) -> (String, Option<Provider>) {
    let named = path
        .strip_prefix("/v1/accounts/")
        .and_then(|rest| rest.split_once('/'));
    match named.map(|(name, step)| (name.parse(), step)) {
        Some((Ok(provider), step @ ("start" | "complete")))
            if ROUTES.iter().all(|route| route.path != path) =>
        {
            (format!("/v1/accounts/sign-in/{step}"), Some(provider))
        }
        _ => (path.to_owned(), None),
    }
}
