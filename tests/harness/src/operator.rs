//! The bearer API, as a script on the body's machine uses it.

use crate::Machine;
use reqwest::RequestBuilder;
use serde_json::Value;
use vestibule_protocol::{Call, Code, Problem, Request, Result};

#[derive(Debug)]
pub struct HttpReply {
    pub status: u16,
    pub headers: reqwest::header::HeaderMap,
    pub text: String,
}

impl HttpReply {
    /// Checks that an error has its code's status.
    #[track_caller]
    pub fn result(&self) -> Result<Value> {
        let unreadable = |error| -> ! { panic!("{error}: {self:?}") };
        if (200..300).contains(&self.status) {
            return Ok(serde_json::from_str(&self.text).unwrap_or_else(|error| unreadable(error)));
        }
        let problem: Problem =
            serde_json::from_str(&self.text).unwrap_or_else(|error| unreadable(error));
        assert_eq!(self.status, problem.error.http_status(), "{problem:?}");
        Err(problem)
    }
}

/// What a request's route takes.
pub fn http_body(request: &Request) -> Vec<u8> {
    match request {
        _ if request.route().method == "GET" => Vec::new(),
        Request::ImportGoogleClient(import) => import.file.expose().clone(),
        _ => serde_json::json!(request)["with"].to_string().into_bytes(),
    }
}

impl Machine {
    /// Fails with `not_running` when no body answers.
    pub async fn call<C: Call>(&self, call: C) -> Result<C::Reply> {
        Ok(serde_json::from_value(self.request(&call.into()).await?).expect("the call's reply"))
    }

    pub async fn request(&self, request: &Request) -> Result<Value> {
        let route = request.route();
        self.send(
            self.authorized(route.method, route.path)?
                .body(http_body(request)),
        )
        .await?
        .result()
    }

    /// Posts any JSON with the bearer.
    pub async fn post(&self, path: &str, json: Value) -> Result<Value> {
        self.send(self.authorized("POST", path)?.body(json.to_string()))
            .await?
            .result()
    }

    /// A request to the bearer API, to add to and then [`send`](Self::send).
    pub fn authorized(&self, method: &str, path: &str) -> Result<RequestBuilder> {
        let file = self.home().read_bearer_file()?;
        let request = self.http(method, &format!("{}{path}", file.url.trim_end_matches('/')));
        Ok(request
            .bearer_auth(file.bearer.expose())
            .header("content-type", "application/json"))
    }

    /// A request with no header of ours.
    pub fn http(&self, method: &str, url: &str) -> RequestBuilder {
        self.http
            .request(method.parse().expect("an HTTP method"), url)
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<HttpReply> {
        let response = request.send().await.map_err(|_| Code::NotRunning)?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let text = response.text().await.map_err(|_| Code::NotRunning)?;
        self.transcript
            .record("HTTP replies", format!("{headers:?}\n{text}\n"));
        Ok(HttpReply {
            status,
            headers,
            text,
        })
    }
}
