//! Pins the awkward habits that the fakes copy from the real services.

mod calendar_and_drive;
mod faults;
mod github;
mod gmail;
mod google_sign_in;
mod linear;
mod program;

use reqwest::{Method, RequestBuilder};
use serde_json::Value;
use vestibule_sandbox::Sandbox;

const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str =
    "code_challenge=E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM&code_challenge_method=S256";

fn request(sandbox: &Sandbox, method: Method, address: &str) -> RequestBuilder {
    let client = reqwest::Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .redirect(reqwest::redirect::Policy::none());
    client
        .user_agent("habits")
        .build()
        .unwrap()
        .request(method, sandbox.rewrite(address))
}

fn get(sandbox: &Sandbox, address: &str) -> RequestBuilder {
    request(sandbox, Method::GET, address)
}

fn post(sandbox: &Sandbox, address: &str) -> RequestBuilder {
    request(sandbox, Method::POST, address)
}

/// The status and the JSON body, or null.
async fn send(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    (
        response.status().as_u16(),
        response.json().await.unwrap_or_default(),
    )
}

fn text<'a>(value: &'a Value, name: &str) -> &'a str {
    value[name]
        .as_str()
        .unwrap_or_else(|| panic!("no {name} in {value}"))
}
